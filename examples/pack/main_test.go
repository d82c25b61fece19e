package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const samples = "../../schedule/place/instance/testdata/"

func output(t *testing.T, args ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, run(t.Context(), append([]string{"-time", "0"}, args...), &out, io.Discard))
	return out.Bytes()
}

func plan(t *testing.T, args ...string) (r report) {
	t.Helper()
	require.NoError(t, json.Unmarshal(output(t, append([]string{"-json"}, args...)...), &r))
	return r
}

func TestTheClusterLeavesOutJustItsGang(t *testing.T) {
	text := string(output(t))
	assert.Contains(t, text, "14 of 16 tasks on 3 nodes")
	assert.Contains(t, text, "lower bound 5, gap 0.00%")
	assert.Contains(t, text, "left out trainer-1: ")
}

func TestItemsGetTwoNodes(t *testing.T) {
	r := plan(t, samples+"items.vbp")
	assert.Equal(t, 2.0, r.Bound)
	assert.ElementsMatch(t, r.Assignment[:2], r.Assignment[2:4])
	assert.NotEqual(t, r.Assignment[0], r.Assignment[1])
}

func TestPodsGetTheirCards(t *testing.T) {
	r := plan(t, "-nodes", samples+"nodes.csv", samples+"pods.csv")
	assert.Equal(t, []int{0, 1, 1, -1}, r.Assignment)
	assert.ElementsMatch(t, [][]int{{}, {0}, {1}, {}}, r.Devices)
}

func TestTheBoundHoldsForDemandsBelowZero(t *testing.T) {
	path := filepath.Join(t.TempDir(), "items.vbp")
	require.NoError(t, os.WriteFile(path, []byte("1\n10\n2\n6 2\n-2 1\n"), 0o600))
	assert.Equal(t, 1.0, plan(t, path).Bound)
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for want, args := range map[string][]string{
		"needs -nodes":    {samples + "pods.csv"},
		"no list of pods": {"-nodes", samples + "nodes.csv"},
		"flags before it": {"items.vbp", "-json"},
	} {
		assert.ErrorContains(t, run(t.Context(), args, io.Discard, io.Discard), want)
	}
}
