package costly

import (
	"cmp"
	"errors"
	"fmt"
)

// A Counter holds one run's share of a cache's counts, since the phases of a search use one cache. It changes only in
// [Counter.Update], so what a solver learns of its budget does not depend on the order in which workers finish.
type Counter struct {
	cache           *Cache
	opening, latest Counts // the cache's
	idle            int64  // proposals since the last new vector
	exhausted       bool
}

// NewCounter returns a counter that begins at 0.
func (c *Cache) NewCounter() *Counter {
	counts := c.Counts()
	return &Counter{cache: c, opening: counts, latest: counts}
}

// Update returns the run's counts. It takes the steps that the solver has made without the cache, each of which
// counts as the proposal of a known vector.
func (c *Counter) Update(steps int64) Counts {
	// One update, such as after a phase that has found nothing new, uses up only a part of the patience.
	const fewestUpdates = 8
	counts := c.cache.Counts()
	const refusalsPerProposal = 10 // a feasible vector can be far harder to find than a new one
	proposals := steps + counts.Proposals - c.latest.Proposals
	proposals += counts.Refusals/refusalsPerProposal - c.latest.Refusals/refusalsPerProposal
	c.idle += min(proposals, counts.patience()/fewestUpdates)
	if counts.Evaluations > c.latest.Evaluations {
		c.idle = 0
	}
	c.latest = counts
	c.exhausted = c.idle >= counts.patience() || c.cache.Exhausted()
	return counts.since(c.opening)
}

// Current returns the run's counts at this moment, and changes nothing.
func (c *Counter) Current() Counts { return c.cache.Counts().since(c.opening) }

// Total returns the evaluations of the whole search.
func (c *Counter) Total() int64 { return c.latest.Evaluations }

// Exhausted reports whether the search has seen the whole space, or has long proposed only known or refused vectors.
func (c *Counter) Exhausted() bool { return c.exhausted }

// ResetPatience forgets the known vectors that were proposed since the last new one.
func (c *Counter) ResetPatience() { c.idle = 0 }

// Failures describes the run's evaluations that have failed, or is nil if none has.
func (c *Counter) Failures() error {
	counts := c.latest.since(c.opening)
	if counts.Failures == 0 {
		return nil
	}
	cause := cmp.Or(c.cache.lastFailure(), errors.New("in an earlier run, says the journal"))
	return fmt.Errorf("%d of %d evaluations failed: %w", counts.Failures, counts.Evaluations, cause)
}

// Counts holds the totals of a [Cache].
type Counts struct {
	Evaluations int64 // distinct vectors
	Replayed    int64 // the evaluations that came from the journal
	Failures    int64 // the evaluations whose attempts all failed
	Proposals   int64 // vectors looked up, known ones included
	Refusals    int64 // vectors that had a violation, and were not looked up
}

func (c Counts) since(earlier Counts) Counts {
	return Counts{
		Evaluations: c.Evaluations - earlier.Evaluations,
		Replayed:    c.Replayed - earlier.Replayed,
		Failures:    c.Failures - earlier.Failures,
		Proposals:   c.Proposals - earlier.Proposals,
		Refusals:    c.Refusals - earlier.Refusals,
	}
}

// patience returns how many proposals in a row may be known vectors before a search should end. Uniform
// draws would miss the last vector of a space with odds below e^−20.
func (c Counts) patience() int64 { return 10_000 + 20*c.Evaluations }
