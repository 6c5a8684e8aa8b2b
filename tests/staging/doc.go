// Package staging tests `boardsmith stage` and `boardsmith run` as programs, under the real bubblewrap.
package staging
