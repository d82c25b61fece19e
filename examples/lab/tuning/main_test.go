package main

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoRandomTrialBeatsAnOptimum(t *testing.T) {
	for _, p := range slices.Concat(problems()) {
		_, err := p.space()
		require.NoError(t, err, p.name)
		found, err := randomSearch(t.Context(), p, 1)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, slices.Min(found[:]), p.lowest, p.name)
		assert.Less(t, found[len(found)-1], math.MaxFloat64, p.name)
	}
}

func TestAShareIsAGeometricMeanOfMediansWithAFloor(t *testing.T) {
	g := group{problems: []problem{{name: "a", lowest: 1}, {name: "b"}}}
	ours := results{"a": {{2}, {9}, {100}}, "b": {{0}}}
	tpe := results{"a": {{6}}, "b": {{3}}}
	assert.InDelta(t, math.Sqrt(8.0/5*leastShare), g.share(ours, 0, tpe, 0), 1e-12)
}

func TestSavedResultsNeedNoPython(t *testing.T) {
	s := settings{python: "missing", tpe: filepath.Join(t.TempDir(), "tpe.json"), searches: []string{"random"}, seeds: 1}
	saved, err := runAll(t.Context(), randomSearch, slices.Concat(problems()), 1)
	require.NoError(t, err)
	require.NoError(t, saved.save(s.tpe))
	var out strings.Builder
	require.NoError(t, s.compare(t.Context(), &out))
	assert.Regexp(t, `held-out +1.00 +1.00 +1.00`, out.String())
}

func TestTheModelBeatsRandomSearch(t *testing.T) {
	ours, err := searches["sa8"](t.Context(), hartmann3(), 1)
	require.NoError(t, err)
	assert.InDelta(t, hartmann3().lowest, ours[1], 0.01)
}
