package costly

import (
	"context"
	"math"
	"slices"
)

// A completion is what has come of an evaluation that ran on a goroutine of its own.
type completion struct {
	Trial
	rethrow func() // not nil if Evaluate has panicked
}

// exchange is [Cache.Evaluate] for a search that waits for no slow evaluation. Each place of the round in turn gives
// its vector to a worker, and takes the vector that finishes next, with its values. While workers are idle, the place
// is varied to give them more. So evaluations stay under way from round to round.
//
// Only the goroutine of the search may call it.
func (c *Cache) exchange(ctx context.Context, round Round) error {
	fill(round.Values, math.NaN())
	for k, x := range round.Vectors[:min(int64(len(round.Vectors)), max(round.Room, 0))] {
		values := round.Values[k*c.config.Values:][:c.config.Values]
		if !c.mayCall(ctx, round.Stopped) || !c.occupyWorkers(ctx, round, k, values) {
			break
		}
		if c.unreceived > 0 {
			finished := c.receive()
			copy(x, finished.X)
			copy(values, finished.Values)
		}
	}
	return c.Err()
}

// occupyWorkers begins evaluations from place k of a round, until no worker is idle or the place gives no new vector.
// If none is under way then, it sets the values of the place's own vector. It returns false if that is invalid.
func (c *Cache) occupyWorkers(ctx context.Context, round Round, k int, values []float64) (valid bool) {
	for c.unreceived < c.config.Workers && !c.awaitsRenewal() {
		began, valid := c.start(ctx, round, k, values)
		if !began {
			return valid
		}
	}
	return true
}

// awaitsRenewal reports whether the table is full. It cannot be emptied while evaluations are under way.
func (c *Cache) awaitsRenewal() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unreceived > 0 && !c.hasRoomFor(c.rounds+1)
}

// start begins to evaluate a new vector from place k of a round, as a round of its own.
func (c *Cache) start(ctx context.Context, round Round, k int, values []float64) (began, valid bool) {
	var claims []claim
	c.begin(1)
	defer func() {
		if !began {
			c.end(claims, values)
		}
	}()
	got, valid := c.claimNew(round, k, nil)
	if !valid {
		return false, false
	}
	if !got.isNew() {
		if c.unreceived == 0 { // otherwise the place takes another vector, and need not wait for this one
			claims = []claim{got}
		}
		return false, true
	}
	c.unreceived++
	go c.complete(ctx, slices.Clone(round.Vectors[k]), got, round.Stopped)
	return true, true
}

func (c *Cache) complete(ctx context.Context, x []int, got claim, stopped func() bool) {
	finished := completion{Trial: Trial{X: x, Values: make([]float64, c.config.Values)}}
	defer func() {
		if value := recover(); value != nil {
			finished.rethrow = func() { panic(value) }
		}
		c.end([]claim{got}, finished.Values)
		c.completions <- finished
	}()
	if got.was == absent {
		c.dispatch(ctx, []task{{x, got.id}}, stopped)
	}
}

// receive waits for the next evaluation to finish. A panic of Evaluate continues here.
func (c *Cache) receive() Trial {
	finished := <-c.completions
	c.unreceived--
	if finished.rethrow != nil {
		finished.rethrow()
	}
	return finished.Trial
}

// Drain waits for the evaluations that rounds have left under way, and returns the ones that give values.
func (c *Cache) Drain() (trials []Trial) {
	for c.unreceived > 0 {
		if trial := c.receive(); !math.IsNaN(trial.Values[0]) {
			trials = append(trials, trial)
		}
	}
	return trials
}
