// Package pintest holds seeded results against a package's testdata/pinned.txt.
//
// A change that is meant to alter no result, such as a move of code, must leave that file as it is.
// After any other, run the test with -repin and read the difference.
package pintest

import (
	"flag"
	"fmt"
	"hash/fnv"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const path = "testdata/pinned.txt"

var repin = flag.Bool("repin", false, "rewrite "+path)

// Check compares the lines that write gives with the pinned ones.
func Check(t *testing.T, write func(lines *strings.Builder)) {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("floating-point results differ between architectures")
	}
	var got strings.Builder
	write(&got)
	if *repin {
		require.NoError(t, os.WriteFile(path, []byte(got.String()), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(want), "\r", ""), got.String())
}

// Hash returns a short digest of a text, which stands for it in a pinned line.
func Hash(text string) string {
	digest := fnv.New32a()
	fmt.Fprint(digest, text)
	return fmt.Sprintf("%08x", digest.Sum32())
}
