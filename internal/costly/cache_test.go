package costly

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// pair is a problem with two values: the sum of a vector and its first position. One that begins with 3 fails.
func pair(journal string) Config {
	return Config{
		Sizes: []int{4, 1, 300, 9}, Values: 2, Journal: journal, Name: "sum \"é\"\nand first", Attempts: 1,
		Evaluate: func(_ context.Context, xs [][]int) (values [][]float64, _ error) {
			for _, x := range xs {
				if x[0] == 3 {
					return nil, errors.New("no threes")
				}
				values = append(values, []float64{float64(x[0] + x[2] + x[3]), float64(x[0])})
			}
			return values, nil
		},
	}
}

func open(t *testing.T, config Config) *Cache {
	t.Helper()
	e, err := Open(config)
	require.NoError(t, err)
	return e
}

func evaluate(t *testing.T, e *Cache, xs ...[]int) []float64 {
	t.Helper()
	values := make([]float64, e.config.Values*len(xs))
	require.NoError(t, e.Evaluate(context.WithoutCancel(t.Context()), Round{Vectors: xs, Values: values, Room: math.MaxInt64})) // which keeps failures in their order
	return values
}

// A key is the number whose digits are the values, so no two vectors share one.
func TestAKeyHoldsTheWholeVector(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntMin(1), 0, 40).Draw(t, "sizes")
		x, want := make([]int, len(sizes)), new(big.Int)
		for i, size := range slices.Backward(sizes) {
			x[i] = rapid.IntRange(0, size-1).Draw(t, "value")
			want.Lsh(want, uint(bits.Len(uint(size-1)))).Add(want, big.NewInt(int64(x[i])))
		}
		key := newPacking(sizes).appendKey([]byte{7}, x)[1:]
		slices.Reverse(key)
		require.Zero(t, want.Cmp(new(big.Int).SetBytes(key)))
	})
}

func TestRoomGoesToTheFirstNewVectors(t *testing.T) {
	e := open(t, pair(""))
	a, b, c := []int{1, 0, 2, 3}, []int{2, 0, 0, 0}, []int{0, 0, 0, 0}
	evaluate(t, e, a)
	values := make([]float64, 10)
	require.NoError(t, e.Evaluate(t.Context(), Round{Vectors: [][]int{a, b, c, b, a}, Values: values, Room: 1}))
	assert.True(t, math.IsNaN(values[4]) && math.IsNaN(values[5]))
	assert.Equal(t, []float64{6, 1, 2, 2, 2, 2, 6, 1}, slices.Delete(values, 4, 6))
	assert.EqualValues(t, 2, e.Counts().Evaluations)
}

func TestTheWrongNumberOfValuesIsAnError(t *testing.T) {
	config := pair("")
	config.Values = 3
	err := open(t, config).Evaluate(t.Context(), Round{Vectors: [][]int{{0, 0, 0, 0}}, Values: make([]float64, 3), Room: 1})
	assert.ErrorIs(t, err, ErrCost)
	assert.ErrorContains(t, err, "[0 0 0 0] gave 2 values, want 3")
}

func TestTheTableStaysWithinItsMemory(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const memory = 2 << 20
	before, x := heap(), make([]int, 50)
	e := open(t, Config{Sizes: slices.Repeat([]int{256}, 50), Values: 1, Memory: memory, Evaluate: func(_ context.Context, xs [][]int) ([][]float64, error) {
		return [][]float64{{float64(xs[0][0])}}, nil
	}})
	for k := range 40_000 {
		x[0], x[1] = k%256, k/256
		require.Equal(t, float64(x[0]), evaluate(t, e, x)[0])
		if k%3000 == 0 {
			require.Less(t, heap()-before, int64(memory/2), "the other half is for a journal")
		}
	}
	assert.Greater(t, capacity(DefaultMemory, 50, 1), int64(3_000_000), "as Costly.Memory says")
}
