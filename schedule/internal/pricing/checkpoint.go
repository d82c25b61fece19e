package pricing

// A checkpoint holds the time prices that have proved most. A price whose trust region has grown can
// overshoot so far that the others never recover, and such prices would mislead a search.
type checkpoint struct {
	prices   []float64
	makespan float64 // the relaxation's, at these prices
	proved   float64 // the makespan that they have proved
}

// backtrack must follow a pass over all tasks. If the prices have proved much less than the checkpoint's,
// it goes back to the checkpoint and returns true. Otherwise the prices may become the checkpoint.
func (r *relaxation) backtrack() bool {
	if !r.model.MakespanOnly() || r.prices.surrogates != nil {
		return false
	}
	best := &r.checkpoint
	proved := r.prices.makespanFor(r.model.Slots, r.typical*float64(len(r.placed)))

	if proved < best.proved*(1-maxSetback) {
		copy(r.prices.time, best.prices)
		r.makespan = best.makespan
		best.proved = 0 // under a later cutoff, these prices may prove less themselves
		return true
	}
	if proved > best.proved && proved <= r.cutoff.time {
		best.prices = append(best.prices[:0], r.prices.time...)
		best.makespan = r.makespan
		best.proved = proved
	}
	return false
}
