package pricing

// A slow node has a low price, so a pair that alone outlasts a good plan can look cheap. Following
// Lenstra, Shmoys and Tardos, the relaxation leaves out the pairs that finish after a cutoff. What
// it proves then holds for the plans that end by the cutoff, and all others end later still. The
// bound is best where those two meet, so the cutoff follows the relaxation's own objective.

// moveCutoff takes the pair costs that the relaxation's tasks incur above their lowest, for which a
// plan could end later and be no worse.
//
// Under a cutoff that is too low, all value goes to a few nodes, and the other prices say nothing.
// So the cutoff comes from above, and never returns to where it was too low.
func (r *relaxation) moveCutoff(costs, smoothing float64) {
	if r.model.Makespan == 0 {
		return
	}
	leeway, margin := max(costs, 0)/r.model.Makespan, 1+cutoffMargin/r.tasksPerSlot()
	if needed := max(r.makespan+leeway, r.proved/r.model.Makespan); needed > r.cutoff*(1+cutoffTolerance*smoothing) {
		raised := needed * margin
		if !r.model.HasCosts { // the makespan under a low cutoff is far too high, but a leeway is not
			raised = min(raised, r.cutoff*(1+cutoffRise+cutoffRisePerSmoothing*smoothing))
		}
		r.leastCutoff = max(r.makespanAfter(r.cutoff), raised)
	}
	wanted := (r.aim().Makespan + leeway) * margin
	cutoff := min(r.cutoff, r.deadline, farCutoff*wanted)
	if wanted < cutoff {
		cutoff -= cutoffFall * (cutoff - wanted)
	}
	r.cutoff = max(cutoff, r.leastCutoff, r.makespanBound)
}
