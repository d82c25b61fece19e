package pricing

// A checkpoint holds the time prices that have proved most. A price whose trust region has grown can
// overshoot so far that the others never recover, and a search on those would be lost.
type checkpoint struct {
	time             []float64
	makespan, proved float64
}

// backtrack follows a pass over all tasks. If the prices have proved much less than those of the
// checkpoint, it returns to that and reports so. Otherwise they may become the checkpoint.
func (r *relaxation) backtrack() bool {
	if !r.model.MakespanOnly() || r.prices.surrogates != nil {
		return false
	}
	switch best, proved := &r.best, r.prices.makespanFor(r.model.Slots, r.typical*float64(len(r.placed))); {
	case proved < best.proved*(1-setback):
		copy(r.prices.time, best.time)
		r.makespan, best.proved = best.makespan, 0 // under a later cutoff, they may prove less themselves
		return true
	case proved > best.proved && proved <= r.cutoff:
		*best = checkpoint{append(best.time[:0], r.prices.time...), r.makespan, proved}
	}
	return false
}
