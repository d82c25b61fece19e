package execution

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A delayRisk says how much a schedule's objective should be expected to rise, given that any task may take longer.
//
// A task that overruns by more than its slack delays the end. The slack is taken along the task's descendants alone,
// since a later plan can move the other tasks out of its way. The expected latest of all those ends is bounded as by
// Lai and Robbins: for any margin past the makespan, it is at most that margin plus the sum of the tasks' expected
// overruns beyond it.
type delayRisk struct {
	model   *model.Model
	spread  float64
	running []model.Begun
	margin  float64

	// Scratch:
	tails     []float64 // by task
	exposures []exposure
}

// An exposure is a task's chance to overrun. Its overruns follow a Pareto distribution of the second kind, with a shape
// of 5 and the given scale, in half of all cases.
type exposure struct{ slack, scale float64 }

// chance returns the probability of an overrun by more than the slack and a margin.
func (e exposure) chance(margin float64) float64 {
	x := e.scale / (e.scale + e.slack + margin)
	return x * x * x * x * x / 2
}

// excess returns the expected overrun beyond the slack and a margin.
func (e exposure) excess(margin float64) float64 {
	x := e.scale / (e.scale + e.slack + margin)
	return e.scale * x * x * x * x / 8
}

// newDelayRisk takes the margin that is best for a typical schedule.
func newDelayRisk(m *model.Model, spread float64, typical *model.Schedule) *delayRisk {
	d := &delayRisk{model: m, spread: spread, tails: make([]float64, len(m.Tasks))}
	for _, b := range m.Begun {
		if b.Finish > m.Now {
			d.running = append(d.running, b)
		}
	}

	// At the best margin, one task is expected to overrun it.
	const bisections = 16
	d.expose(typical)
	tooHigh := overrunScale * spread * float64(typical.Makespan-m.Now)
	for range bisections {
		middle := (d.margin + tooHigh) / 2
		overruns := 0.0
		for _, e := range d.exposures {
			overruns += e.chance(middle)
		}
		if overruns > 1 {
			d.margin = middle
		} else {
			tooHigh = middle
		}
	}
	return d
}

// of returns the risk of a generated schedule, in the unit of its cost.
func (d *delayRisk) of(s *model.Schedule) float64 {
	d.expose(s)
	delay := 0.0
	for _, e := range d.exposures {
		delay += e.excess(d.margin)
	}
	return d.model.Weights.Makespan*delay + d.ofLateness(s)
}

// expose works out the exposure of each task that is pending or running.
func (d *delayRisk) expose(s *model.Schedule) {
	clear(d.tails)
	d.exposures = d.exposures[:0]
	add := func(i int) {
		d.exposures = append(d.exposures, exposure{
			slack: max(float64(s.Makespan-s.Finish[i])-d.tails[i], 0),
			scale: 1 + overrunScale*d.spread*float64(s.Finish[i]-s.Start[i]),
		})
	}

	for _, i := range slices.Backward(s.List) {
		add(i)
		t := &d.model.Tasks[i]
		time := float64(s.Finish[i]-s.Start[i]+t.MinTime) / 2 // a task that has become urgent may get a faster node
		for _, e := range t.Parents {
			d.tails[e.Task] = max(d.tails[e.Task], float64(e.Lag)+time+d.tails[i])
		}
	}
	for _, b := range d.running {
		add(b.Task)
	}
}

// ofLateness returns what the tasks should be expected to cost by being later than planned, which is most for those
// that finish near their due times or their deadlines.
func (d *delayRisk) ofLateness(s *model.Schedule) float64 {
	m := d.model
	if !m.Weights.Due && !m.HasDeadlines() {
		return 0
	}

	sum := 0.0
	deadlinePrice := deadlineWeight * max(m.Weights.Makespan+m.Weights.Response, 1)
	for _, i := range s.List {
		t := &m.Tasks[i]
		finish := s.Finish[i]

		// The errors of the tasks before it add up, and so grow with the root of their number.
		scale := 1 + overrunScale*d.spread*math.Sqrt(float64(finish-s.Start[i])*float64(finish-m.Now))
		if t.DueWeight > 0 {
			sum += t.DueWeight * exposure{slack: math.Abs(float64(t.Due - finish)), scale: scale}.excess(0)
		}
		if t.HasDeadline {
			sum += deadlinePrice * exposure{slack: max(float64(t.Deadline-finish), 0), scale: scale}.excess(0)
		}
	}
	return sum
}
