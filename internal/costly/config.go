// Package costly evaluates vectors whose values are slow to get. A [Cache] evaluates none twice,
// spreads calls over workers, retries failures, and keeps a journal from which a later process resumes.
//
// A vector has a fixed number of values: one cost, or one for each objective.
package costly

import (
	"context"
	"errors"
	"math"
)

// Package metasched exports these.
var (
	ErrUnavailable = errors.New("metasched: cannot evaluate")
	ErrCost        = errors.New("metasched: bad cost")
	ErrJournal     = errors.New("metasched: unusable journal")
)

// ErrNoBudget is the cause of the error for a costly search that would get the default budget of a cheap one.
var ErrNoBudget = errors.New("Options.Evaluations and Options.Time are both 0, want one of them in a costly search")

// The defaults of the fields of metasched.Costly.
const (
	DefaultBatch        = 32
	DefaultOrderedBatch = 8 // for a search that learns a model from each round
	DefaultMemory       = 1 << 30
)

// A Config describes the problem of a [Cache]. The caller has checked it.
type Config struct {
	Sizes  []int
	Shape  int // a metasched.Shape: any but 0 means permutations
	Values int // of each vector, at least 1

	// Evaluate returns the values of each of xs. It owns xs.
	Evaluate func(ctx context.Context, xs [][]int) ([][]float64, error)

	// Violation, unless it is nil, refuses the vectors for which it is not 0. They are never evaluated.
	Violation func(x []int) float64

	// Workers is the most calls that one round makes at once. 0 means 1.
	Workers int

	// These are the fields of metasched.Costly, with the same zero values.
	Journal, Name     string
	PerCall, Attempts int
	Memory            int64
	Known             []Trial
	Async, Unchecked  bool
}

func (c *Config) violation(x []int) float64 {
	if c.Violation == nil {
		return 0
	}
	return c.Violation(x)
}

// space returns the number of vectors, or +Inf if a float cannot hold it.
func (c Config) space() float64 {
	count := 1.0
	for i, size := range c.Sizes {
		if c.Shape != 0 {
			size = i + 1
		}
		count *= float64(size)
		if math.IsInf(count, 1) {
			break
		}
	}
	return count
}
