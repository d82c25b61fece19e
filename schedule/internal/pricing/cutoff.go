package pricing

// A cutoff is the time by which a pair has to finish, alone in its slot, to count in the relaxation.
//
// A slow node has a low price, so a pair that alone outlasts a good plan can look cheap. Following
// Lenstra, Shmoys and Tardos, the relaxation leaves out the pairs that finish after a cutoff. What
// it proves then holds for the plans that end by the cutoff, and all others end later still. The
// bound is best where those two meet, so the cutoff follows the relaxation's own objective.
//
// Under a cutoff that is too low, all value goes to a few nodes, and the other prices say nothing.
// So the cutoff comes from above, and never returns to where it was too low.
type cutoff struct {
	time  float64
	floor float64 // above every time that has proved too low
}

// moveCutoff follows an epoch. It takes the pair costs that the relaxation's tasks incur above their
// lowest: a plan that saved those costs could end later and be no worse.
func (r *relaxation) moveCutoff(extraCosts, smoothing float64) {
	m := r.model
	if m.Makespan == 0 {
		return
	}
	c := &r.cutoff
	leeway := max(extraCosts, 0) / m.Makespan
	margin := 1 + cutoffMargin/r.bounds.tasksPerSlot()

	needed := max(r.makespan+leeway, r.lastProved/m.Makespan)
	tooLow := needed > c.time*(1+cutoffTolerance*smoothing)
	if tooLow {
		raised := needed * margin
		if !m.HasCosts { // the makespan under a low cutoff is far too high, but a leeway is not
			raised = min(raised, c.time*(1+cutoffRise+cutoffRisePerSmoothing*smoothing))
		}
		c.floor = max(r.bounds.grid.after(c.time), raised)
	}

	wanted := (r.estimate().Makespan + leeway) * margin
	lowered := min(c.time, r.deadline, farCutoff*wanted)
	if wanted < lowered {
		lowered -= cutoffFall * (lowered - wanted)
	}
	c.time = max(lowered, c.floor, r.bounds.makespan)
}
