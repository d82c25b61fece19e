package main

import (
	"log"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/workflow"
)

func TestABrokenPackageSkipsOnlyThoseThatImportIt(t *testing.T) {
	t.Setenv("GOWORK", "off")
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"go.mod":      {Data: []byte("module m\n")},
		"base/a.go":   {Data: []byte("package base\n")},
		"good/a.go":   {Data: []byte("package good\nimport _ \"m/base\"\n")},
		"broken/a.go": {Data: []byte("package broken\nimport _ \"m/base\"\nvar _ = missing\n")},
		"top/a.go":    {Data: []byte("package top\nimport _ \"m/broken\"\n")},
	}))

	var out strings.Builder
	err := build(t.Context(), dir, []string{"./..."}, 2, log.New(&out, "", 0))
	require.ErrorIs(t, err, workflow.ErrPermanent)
	assert.ErrorContains(t, err, "undefined: missing")
	assert.ErrorContains(t, err, "skipped: m/top")
	assert.Contains(t, out.String(), "built 2 of 4")
	assert.Equal(t, 1, strings.Count(out.String(), ": m/broken"), "it is not retried")
}
