package workflow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A trial is one simulated run.
type trial struct {
	setup      *runSetup
	simulation Simulation
	rng        *rand.Rand
	runner     *Runner
	endings    []ending // of the running jobs, the soonest first
}

// An ending is how and when a job is going to end.
type ending struct {
	outcome
	at time.Duration
}

var errSimulated = errors.New("simulated failure")

// A factorError is a value of [Simulation.Factor] that is out of range.
type factorError float64

func (e factorError) Error() string {
	return fmt.Sprintf("workflow: Simulation.Factor is %v, want a finite number of at least 0", float64(e))
}

func newTrial(setup *runSetup, simulation Simulation, rng *rand.Rand) *trial {
	return &trial{setup: setup, simulation: simulation, rng: rng, runner: setup.newRunner(rng.Uint64())}
}

// play makes the run, until it is done or ctx ends.
func (t *trial) play(ctx context.Context) error {
	now := t.setup.problem.Now
	for !t.runner.Done() {
		if err := ctx.Err(); err != nil {
			return err
		}

		jobs, wake := t.runner.Next(now)
		for _, job := range jobs {
			e, err := t.draw(job, now)
			if err != nil {
				return err
			}
			at := sort.Search(len(t.endings), func(k int) bool { return t.endings[k].at > e.at })
			t.endings = slices.Insert(t.endings, at, e)
		}

		now = wake
		if len(t.endings) > 0 {
			now = min(now, t.endings[0].at)
		}
		for len(t.endings) > 0 && t.endings[0].at == now {
			t.runner.report(now, t.endings[0].job, t.endings[0].err)
			t.endings = t.endings[1:]
		}
	}
	return nil
}

// draw decides how a job that starts now will end.
func (t *trial) draw(job Job, now time.Duration) (ending, error) {
	m := t.setup.config.Model
	a := t.runner.run.Latest(job.Task)
	factor, err := t.drawFactor(job)
	if err != nil {
		return ending{}, err
	}

	work, ok := t.drawFetch(a.Task, a.Node)
	if ok {
		run, _, _ := t.setup.problem.runTime(a.Task, job.Mode, a.Node, &m.Nodes[a.Node].Timing)
		var spent float64
		spent, ok = drawRun(t.rng, t.node(a.Node).Failures, float64(run)*factor)
		work += spent
	}

	e := ending{outcome: outcome{job: job}}
	finish := model.FinishOf(m.Calendar(a.Row, a.Node), int64(now), int64(math.Round(min(work, model.Horizon))))
	e.at = time.Duration(min(finish, model.Horizon-1))
	switch {
	case finish >= model.Horizon:
		e.err = ErrPermanent
	case !ok:
		e.err = errSimulated
	}
	return e, nil
}

// node returns node j, or the zero node in a problem without any.
func (t *trial) node(j int) *Node {
	if len(t.setup.problem.Nodes) == 0 {
		return &Node{}
	}
	return &t.setup.problem.Nodes[j]
}

func (t *trial) drawFactor(job Job) (float64, error) {
	sigma := t.simulation.Noise
	factor := math.Exp(sigma*t.rng.NormFloat64() - sigma*sigma/2)
	if t.simulation.Factor == nil {
		return factor, nil
	}

	own := t.simulation.Factor(t.rng, job)
	if inRange := own >= 0 && own <= math.MaxFloat64; !inRange {
		return 0, factorError(own)
	}
	return factor * min(own, model.Horizon), nil
}

// drawFetch returns for how many nanoseconds task i receives its input on node j, and whether all of it arrives. The
// transfers run side by side, and each may fail.
func (t *trial) drawFetch(i, j int) (spent float64, ok bool) {
	m := t.setup.config.Model
	firstFailure := math.Inf(1)
	for _, e := range m.Tasks[i].Parents {
		if t.runner.run.Latest(e.Task).Node == j {
			continue
		}
		transfer, _ := m.Nodes[j].Timing.Transfer(e.Bytes)
		spent = max(spent, transfer)
		if failure := drawFailure(t.rng, t.node(j).Link.FailureRate); failure < transfer {
			firstFailure = min(firstFailure, failure)
		}
	}
	return min(spent, firstFailure), math.IsInf(firstFailure, 1)
}

// drawRun returns for how many nanoseconds a job with so much work holds a node, and whether it succeeds. It plays the
// failures and the repairs one by one, so it is a check of the formulas of package reliability.
func drawRun(rng *rand.Rand, node reliability.Node, work float64) (spent float64, ok bool) {
	const maxPlayed = 100_000 // recoveries, after which the formulas stand in for the rest
	left := work
	for recoveries := range maxPlayed {
		failure := drawFailure(rng, node.FailureRate)
		if failure >= left {
			return spent + left, true
		}
		spent += failure

		mayRecover := node.MaxRecoveries == nil || recoveries < *node.MaxRecoveries
		if !mayRecover || rng.Float64() >= node.Recoverable {
			return spent, false
		}
		spent += rng.ExpFloat64() * node.RepairTime * timing.Second
		if !node.Restart {
			left -= failure
		}
	}

	if node.MaxRecoveries != nil {
		node.MaxRecoveries = new(*node.MaxRecoveries - maxPlayed)
	}
	rest := node.Attempt(left / timing.Second)
	return spent + rest.Time*timing.Second, rng.Float64() < math.Exp(rest.LogSuccess)
}

// drawFailure returns the nanoseconds until the next failure, at a rate for each second.
func drawFailure(rng *rand.Rand, rate float64) float64 {
	if rate == 0 {
		return math.Inf(1)
	}
	return rng.ExpFloat64() / rate * timing.Second
}
