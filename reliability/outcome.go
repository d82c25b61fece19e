package reliability

import (
	"cmp"
	"math"
)

// Outcome is what to expect of a task or a job. The zero value is a certain
// success that takes no time. It will never gain a field.
type Outcome struct {
	// LogSuccess is the natural logarithm of the probability of success: 0 for
	// a certain one, -Inf for an impossible one.
	LogSuccess float64

	// Time is the expected time, given success.
	Time float64
}

// Cost returns the objective to minimise, −ln K + x·T (reconstructed), where
// K is the probability of success, T is Time and x is timeWeight, finite and at
// least 0. A weight of 0 ignores time, even an infinite one. The cost of a
// [Job] is the sum of its tasks' costs.
//
// Any other weight, or an outcome that Job would refuse, costs +Inf.
func (o Outcome) Cost(timeWeight float64) float64 {
	switch {
	case !o.valid() || !isAmount(timeWeight):
		return math.Inf(1)
	case timeWeight == 0:
		return math.Abs(o.LogSuccess)
	}
	return math.Abs(o.LogSuccess) + timeWeight*o.Time
}

// Desirability returns the ants' heuristic η = 1/(−ln K + x·T) (reconstructed),
// the inverse of [Outcome.Cost]. It is 0 for an infinite cost and is capped at
// [math.MaxFloat64], so that a free choice still has a finite weight.
func (o Outcome) Desirability(timeWeight float64) float64 {
	return min(1/o.Cost(timeWeight), math.MaxFloat64)
}

func (o Outcome) valid() bool { return o.LogSuccess <= 0 && o.Time >= 0 }

// Placement is one task on one node, with its input sent over one link.
// The zero value never fails and takes no time.
type Placement struct {
	_ [0]func()

	// Node runs the task and Link carries its input. Zero values never fail.
	Node Node
	Link Link

	// Wait is the time in the queue, during which no failure harms the task.
	// Zero means that it starts at once.
	Wait float64

	// Transfer is the input's size over the link's bandwidth. Zero means that
	// the input is already on the node.
	Transfer float64

	// Run is the task's length if nothing fails. Zero means no work.
	Run float64
}

// Outcome returns the task's reliability and response time (both reconstructed):
//
//	K = C·P
//	T = wait + transfer + run
//
// C is from [Link.LogSuccess]. P and the run, lengthened by recoveries, are from
// [Node.Attempt]. The three times must be finite and at least 0.
func (p Placement) Outcome() (Outcome, error) {
	if err := cmp.Or(
		p.Node.Validate(),
		p.Link.Validate(),
		checkAmount("Placement.Wait", p.Wait),
		checkAmount("Placement.Transfer", p.Transfer),
		checkAmount("Placement.Run", p.Run),
	); err != nil {
		return Outcome{}, err
	}
	attempt := p.Node.Attempt(p.Run)
	return Outcome{
		LogSuccess: p.Link.LogSuccess(p.Transfer) + attempt.LogSuccess,
		Time:       p.Wait + p.Transfer + attempt.Time,
	}, nil
}

// Job returns the outcome of a job that needs all its tasks, which fail
// independently: ln ΠK = Σ ln K and the total response time ΣT (both
// reconstructed). The product itself would underflow for a large job.
// Each task needs LogSuccess ≤ 0 and Time ≥ 0; either may be infinite.
func Job(tasks []Outcome) (Outcome, error) {
	var job Outcome
	for i, task := range tasks {
		if !task.valid() {
			return Outcome{}, invalidf("task %d is %+v, want LogSuccess at most 0 and Time at least 0", i, task)
		}
		job.LogSuccess += task.LogSuccess
		job.Time += task.Time
	}
	return job, nil
}
