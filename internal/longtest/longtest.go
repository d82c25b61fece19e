// Package longtest keeps the default run of the tests quick. With METASCHED_LONG set, as in CI, the
// slowest tests run too, and random ones take more cases.
package longtest

import (
	"os"
	"testing"
)

// long reads the variable each time, since the go command's cache of results sees only what a running test reads.
func long() bool { return os.Getenv("METASCHED_LONG") != "" }

// Only skips the test in a quick run.
func Only(tb testing.TB) {
	tb.Helper()
	if !long() {
		tb.Skip("slow; set METASCHED_LONG to run it")
	}
}

// Count returns the number of cases that suits this run.
func Count(quick, full int) int {
	if long() {
		return full
	}
	return quick
}
