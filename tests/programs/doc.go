// Package programs runs real GPU software under `boardsmith run`. `make test-kubernetes` installs it and runs these tests.
package programs
