// Package api holds the Go library to the names that it has released.
//
// Each public package has a listing under testdata, with a line for each
// constant, variable, function, type, field and method. The test fails if a
// line no longer holds, and if a name is exported but not listed. To record
// new names, which are then there for good:
//
//	go test ./tests/api -update
//
// That only adds lines. A name that users do not need belongs under internal.
package api
