package costly

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// The check of earlier results evaluates the best of them again, until the repeats agree with it.
const (
	// rounding is the relative difference that other hardware, or another order of a sum, may cause.
	rounding = 1e-9

	// deviations is how far a noisy result may lie from the mean of its repeats. It is generous, since the best of
	// many trials is a lucky one, and since a few repeats may happen to lie close together.
	deviations = 8

	equalRepeats = 3 // so many that are all the same show that the cost has no noise
	mostRepeats  = 8
)

// checkEarlier returns an error if the best of the earlier results is not what Evaluate gives now. It is the only one
// that a search could return as its answer.
func (c *Cache) checkEarlier(ctx context.Context) error {
	id, found := c.bestEarlier()
	if !found {
		return nil
	}
	earlier := c.trial(id)
	var repeats [][]float64
	var failures []error
	for len(repeats) < mostRepeats && !allEqual(repeats) {
		again, err := c.evaluateAgain(ctx, earlier.X)
		if err != nil {
			return err
		}
		if again.failure != nil {
			failures = append(failures, again.failure)
		}
		repeats = append(repeats, again.values)
		if agree(earlier.Values, repeats) {
			return nil
		}
	}
	if len(failures) == len(repeats) { // the earlier results may well be sound
		return fmt.Errorf("metasched: the best earlier trial fails each time that it is run again: %w", failures[0])
	}

	const text = "the cost has changed: %s cost %s, and now gives %s. " +
		"Start without the earlier results, or set Costly.Unchecked to use them as they are"
	now := make([]string, len(repeats))
	for k, values := range repeats {
		now[k] = describe(values)
	}
	cause := fmt.Errorf(text, name([]task{{x: earlier.X}}), describe(earlier.Values), strings.Join(now, ", "))
	if c.table.entries[id].state == known {
		return fmt.Errorf("%w in Costly.Known: %w", ErrCost, cause)
	}
	return journalError(c.config.Journal, cause)
}

func describe(values []float64) string {
	if len(values) == 1 {
		return fmt.Sprint(values[0])
	}
	return abridge(fmt.Sprint(values))
}

// bestEarlier returns the entry that has the lowest first value, and is feasible.
func (c *Cache) bestEarlier() (best int, found bool) {
	lowest := math.Inf(1)
	for id := range c.table.loaded {
		values := c.table.valuesOf(id)
		if values[0] < lowest && !slices.Contains(values, math.Inf(1)) && c.config.violation(c.trial(id).X) == 0 {
			best = id
			lowest = values[0]
		}
	}
	return best, lowest < math.Inf(1)
}

// A repeat is the outcome of evaluating a vector again.
type repeat struct {
	values  []float64
	failure error // if all its attempts failed
}

// evaluateAgain evaluates x by the rules of any other call, but neither counts nor records it.
func (c *Cache) evaluateAgain(ctx context.Context, x []int) (repeat, error) {
	config := c.config
	config.Journal = ""
	config.Known = nil
	config.Async = false
	scratch, err := Open(config)
	if err != nil {
		return repeat{}, err
	}
	values := make([]float64, config.Values)
	err = scratch.Evaluate(ctx, Round{Vectors: [][]int{x}, Values: values, Room: 1})
	if err == nil && math.IsNaN(values[0]) {
		err = ContextErr(ctx)
	}
	return repeat{values, scratch.lastFailure()}, errors.Join(err, scratch.Close())
}

func allEqual(repeats [][]float64) bool {
	differs := func(values []float64) bool { return !slices.Equal(values, repeats[0]) }
	return len(repeats) >= equalRepeats && !slices.ContainsFunc(repeats, differs)
}

// agree reports whether each earlier value is within the noise of its repeats. Repeats that failed tell nothing.
func agree(earlier []float64, repeats [][]float64) bool {
	for j, want := range earlier {
		var sample []float64
		for _, values := range repeats {
			if values[j] < math.Inf(1) {
				sample = append(sample, values[j])
			}
		}
		if len(sample) == 0 {
			return false
		}
		tolerance := rounding * math.Abs(want)
		if len(sample) > 1 {
			tolerance += deviations * stat.StdDev(sample, nil)
		}
		if math.Abs(stat.Mean(sample, nil)-want) > tolerance {
			return false
		}
	}
	return true
}
