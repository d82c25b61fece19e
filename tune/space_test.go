package tune_test

import (
	"context"
	"errors"
	"flag"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/tune"
)

func settings(mostShare float64, mostThreads int) []tune.Setting {
	return []tune.Setting{
		tune.Real("share", -1.0/3, mostShare),
		tune.Log("rate", 1e-5, 0.7),
		tune.Int("threads", 1, mostThreads),
		tune.LogInt("buffer", 3, 1<<30),
		tune.Choice("codec", "none", `"z"`+"\n", ""),
	}
}

// cost is lowest at a share of 3 and 20 threads.
func cost(v tune.Values) float64 {
	return math.Abs(v.Float("share")-3) + math.Abs(math.Log10(v.Float("rate")/0.01)) + math.Abs(float64(v.Int("threads")-20)) +
		math.Abs(math.Log2(float64(v.Int("buffer"))/4096))/10 + float64(len(v.Choice("codec")))
}

func trial(_ context.Context, v tune.Values) (float64, error) { return cost(v), nil }

func newSpace(t require.TestingT, settings []tune.Setting, known ...tune.Trial) *tune.Space {
	space, err := tune.NewSpace(settings, known...)
	require.NoError(t, err)
	return space
}

func search(t *testing.T, space *tune.Space, costly metasched.Costly, trials int64) metasched.Result {
	t.Helper()
	result, err := sa.Solver{}.Solve(t.Context(), space.Problem(trial, costly), metasched.Options{Evaluations: trials})
	require.NoError(t, err)
	require.Equal(t, cost(space.Decode(result.Best)), result.Cost)
	return result
}

func readJournal(t *testing.T, path string) []tune.Trial {
	t.Helper()
	trials, err := tune.ReadJournal(path)
	require.NoError(t, err)
	for _, trial := range trials {
		require.Equal(t, cost(trial.Values), trial.Cost)
	}
	return trials
}

// steps returns all the values of a setting named "v".
func steps(t require.TestingT, setting tune.Setting) (values []float64) {
	space := newSpace(t, []tune.Setting{setting})
	for k := range space.Problem(nil, metasched.Costly{}).Sizes[0] {
		decoded := space.Decode([]int{k})
		if x, err := space.Encode(decoded); err != nil || x[0] != k {
			require.Fail(t, "no round trip", "step %d is %v, and then %v, %v", k, decoded, x, err)
		}
		values = append(values, decoded.Float("v"))
	}
	return values
}

func TestStepsAreRoundNumbers(t *testing.T) {
	assert.Equal(t, []float64{0, 0.001, 0.002, 0.003}, steps(t, tune.Real("v", 0, 1))[:4])
	assert.Equal(t, []float64{-2, -1, 0, 1}, steps(t, tune.Int("v", -2, 1)))
	assert.Equal(t, []float64{1, 1000, 2000}, steps(t, tune.Int("v", 1, 5_000_000))[:3])
	assert.Equal(t, []float64{1, 2, 3, 4, 5, 6, 7, 8}, steps(t, tune.LogInt("v", 1, 8)))
	assert.Equal(t, []float64{7}, steps(t, tune.Log("v", 7, 7)))
	logs := steps(t, tune.Log("v", 0.001, 10))
	assert.Equal(t, []float64{0.001, 0.01, 0.03162, 10}, []float64{logs[0], logs[1000], logs[1500], logs[4000]})
}

func TestStepsRunThroughAnyRange(t *testing.T) {
	proptest.Check(t, func(rt *rapid.T) {
		kind := rapid.IntRange(0, 3).Draw(rt, "kind")
		least := []float64{-1e100, 1e-100, -1e9, 1}[kind]
		ends := rapid.SliceOfN(rapid.Float64Range(least, []float64{1e100, 1e9}[kind/2]), 2, 2).Draw(rt, "ends")
		low, high := slices.Min(ends), slices.Max(ends)
		if kind >= 2 {
			low, high = math.Floor(low), math.Floor(high)
		}
		setting := []tune.Setting{
			tune.Real("v", low, high), tune.Log("v", low, high),
			tune.Int("v", int(low), int(high)), tune.LogInt("v", int(low), int(high)),
		}[kind]
		values := steps(rt, setting)
		require.True(rt, slices.IsSorted(values))
		require.True(rt, values[0] == low && values[len(values)-1] == high)
		require.Less(rt, len(values), 10_003)
	})
}

func TestAWidenedSearchStartsFromTheExactResultsOfTheLast(t *testing.T) {
	first, second := filepath.Join(t.TempDir(), "first"), filepath.Join(t.TempDir(), "second")
	narrow := search(t, newSpace(t, settings(0.777, 10)), metasched.Costly{Journal: first}, 80)
	known := readJournal(t, first)
	require.Len(t, known, 80)

	wide := newSpace(t, settings(50, 64), known...) // with coarser steps
	_, err := sa.Solver{}.Solve(t.Context(), wide.Problem(trial, metasched.Costly{Journal: first}), metasched.Options{Evaluations: 1})
	require.ErrorIs(t, err, metasched.ErrJournal)
	assert.ErrorContains(t, err, `"high":0.777}, want {"name":"share"`)

	problem := wide.Problem(trial, metasched.Costly{})
	for k, result := range problem.Costly.Known {
		assert.Equal(t, known[k].Values, wide.Decode(result.Vector))
	}
	assert.LessOrEqual(t, search(t, wide, metasched.Costly{}, 1).Cost, narrow.Cost)
	assert.Less(t, search(t, wide, metasched.Costly{Journal: second}, 48).Cost, narrow.Cost/2)
	assert.Len(t, readJournal(t, second), 48)

	fewer := newSpace(t, settings(0.777, 5), known...).Problem(trial, metasched.Costly{}).Costly.Known
	assert.Len(t, fewer, len(slices.DeleteFunc(known, func(k tune.Trial) bool { return k.Values.Int("threads") > 5 })))
}

var rewrite = flag.Bool("rewrite", false, "write the journal of the current version, if it is missing")

func TestAJournalOfVersion1KeepsItsMeaning(t *testing.T) {
	const stored = "testdata/version1.journal"
	known := tune.Trial{Values: tune.Values{"share": "0.12345", "rate": "0.01", "threads": "3", "buffer": "4096", "codec": "none"}}
	known.Cost = cost(known.Values)
	space := newSpace(t, settings(1, 100_000), known)
	if *rewrite {
		search(t, space, metasched.Costly{Journal: stored, Name: "one"}, 24)
	}
	assert.Len(t, readJournal(t, stored), 24)

	data, err := os.ReadFile(stored)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "journal")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	assert.EqualValues(t, 24, search(t, space, metasched.Costly{Journal: path, Name: "one", Async: true}, 25).Replayed)
}

func TestOtherJournalsAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"plain":      "no named settings",
		`{"tune":2}`: "a later release",
		`{"tune":1}` + "\n" + `{"name":"a","kind":"int","high":5}`: "sizes [2], but its settings have [6]",
		`{"tune":1}` + "\n" + `{"name":"a","kind":"log"}`:          "runs from 0 to 0",
	} {
		costly := metasched.Costly{Journal: filepath.Join(t.TempDir(), "journal"), Name: name}
		problem := metasched.Problem{Sizes: []int{2}, Cost: func([]int) float64 { return 0 }, Costly: &costly}
		_, err := sa.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 1})
		require.NoError(t, err)
		_, err = tune.ReadJournal(costly.Journal)
		assert.ErrorIs(t, err, metasched.ErrJournal)
		assert.ErrorContains(t, err, want)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, settings := range map[string][]tune.Setting{
		"there are no settings":         nil,
		"its name is empty":             {{}},
		`two settings are named "a"`:    {tune.Int("a", 0, 1), tune.Choice("a", "x")},
		`"a": it runs from 2 to 1`:      {tune.Real("a", 2, 1)},
		`"a": it runs from 0 to 1`:      {tune.LogInt("a", 0, 1)},
		`"a": it runs from NaN to 1`:    {tune.Log("a", math.NaN(), 1)},
		`"a": it runs from 0 to +Inf`:   {tune.Real("a", 0, math.Inf(1))},
		`"a": it has no choices`:        {tune.Choice("a")},
		`"a": its choice "x" is repeat`: {tune.Choice("a", "x", "x")},
	} {
		_, err := tune.NewSpace(settings)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func TestEncodeTakesTheNearestStepAndNamesBadValues(t *testing.T) {
	space := newSpace(t, settings(1, 8))
	values := tune.Values{"share": "0.12349", "rate": "1e-2", "threads": "8", "buffer": "3", "codec": ""}
	x, err := space.Encode(values)
	require.NoError(t, err)
	assert.Equal(t, tune.Values{"share": "0.123", "rate": "0.01", "threads": "8", "buffer": "3", "codec": ""}, space.Decode(x))

	for _, c := range []struct {
		name, value, want string
		outOfRange        bool
	}{
		{"threads", "9", "a whole number from 1 to 8", true},
		{"threads", "1.5", "a whole number from 1 to 8", true},
		{"codec", "gzip", `one of ["none"`, true},
		{"rate", "fast", "a number from 0.00001 to 0.7", false},
		{"thread", "1", `there is no setting "thread"`, false},
	} {
		bad := maps.Clone(values)
		bad[c.name] = c.value
		_, err := space.Encode(bad)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, c.want)
		_, err = tune.NewSpace(settings(1, 8), tune.Trial{Values: values}, tune.Trial{Values: bad})
		assert.Equal(t, c.outOfRange, err == nil, c.want)
	}
	_, err = space.Encode(nil)
	assert.ErrorContains(t, err, `"share" has no value`)
}

func TestMistakesAreNamed(t *testing.T) {
	values := tune.Values{"rate": "0.5"}
	assert.PanicsWithValue(t, `tune: there is no setting "rat" in map[rate:0.5]`, func() { values.Float("rat") })
	assert.PanicsWithValue(t, `tune: setting "rate" is "0.5", want a whole number`, func() { values.Int("rate") })

	space := newSpace(t, []tune.Setting{tune.Int("threads", 4, 4)})
	assert.Nil(t, space.Decode(nil))
	assert.NotEqual(t, space.Fingerprint(), newSpace(t, []tune.Setting{tune.Int("threads", 5, 5)}).Fingerprint())
	crashed := errors.New("crashed")
	problem := space.Problem(func(context.Context, tune.Values) (float64, error) { return 0, crashed }, metasched.Costly{})
	_, err := sa.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 1})
	assert.ErrorIs(t, err, crashed)
	assert.ErrorContains(t, err, "map[threads:4]")
}

func TestKnownTrialsDoNotAllVanishWithoutAWord(t *testing.T) {
	known := tune.Trial{Values: tune.Values{"codec": "lz4"}, Cost: 1}
	_, err := tune.NewSpace([]tune.Setting{tune.Choice("codec", "None", "LZ4")}, known)
	require.ErrorIs(t, err, metasched.ErrInvalid)
	assert.ErrorContains(t, err, `setting "codec" is "lz4"`)
}
