package sa

import (
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
	"github.com/metasched/metasched/internal/surrogate"
)

// A costlyAnnealer anneals a costly problem. Each iteration is one round, which its chains share.
type costlyAnnealer struct {
	run      *metasched.Run
	problem  metasched.Problem
	settings Solver
	stepwise bool
	carry    carrier
	chains   []*costlyChain
	guide    *surrogate.Guide // nil unless a model suits the run

	// Vector k of a round is made by trials[k].
	xs     [][]int
	costs  []float64
	trials []*trial
}

func newCostlyAnnealer(run *metasched.Run, settings Solver) *costlyAnnealer {
	problem := run.Problem()
	chains := max(settings.Chains, 1)
	size := max(run.Batch(), chains)
	a := &costlyAnnealer{
		run:      run,
		problem:  problem,
		settings: settings.withDefaults(),
		carry:    carrierFor(problem.Shape),
		costs:    make([]float64, size),
	}
	starts := run.Starts()
	newMoves := moves.For(problem)
	for k := range chains {
		c := &costlyChain{annealer: a, rng: run.NewRand(), moves: newMoves(), trials: make([]trial, (size+k)/chains)}
		c.trust = len(c.trials)
		if len(starts) > 0 {
			c.standOn(starts[k%len(starts)])
		}
		for j := range c.trials {
			c.trials[j] = trial{chain: c, x: make([]int, len(problem.Sizes))}
			a.xs = append(a.xs, c.trials[j].x)
			a.trials = append(a.trials, &c.trials[j])
		}
		a.chains = append(a.chains, c)
	}
	if surrogate.Suits(run) {
		a.guide = surrogate.New(run)
	}
	run.Annotate(a.annotate)
	return a
}

func (a *costlyAnnealer) annotate(stats *metasched.Stats) {
	var all acceptance
	for _, c := range a.chains {
		all.takeOver(&c.acceptance)
	}
	stats.Temperature = a.chains[0].temperature
	stats.Acceptance = all.share()
}

// anneal runs rounds until the run ends, or all chains have finished.
func (a *costlyAnnealer) anneal() error {
	unfinished := func(c *costlyChain) bool { return !c.finished }
	for slices.ContainsFunc(a.chains, unfinished) && a.run.Next() {
		if a.guide != nil {
			a.guide.Learn()
		}
		for _, c := range a.chains {
			if err := c.cool(); err != nil {
				return err
			}
			c.propose()
		}
		a.run.EvaluateNew(a.xs, a.costs, nil, func(k, tries int) { a.trials[k].vary(tries) })
		if a.run.Stopped() {
			break
		}
		for k, trial := range a.trials {
			trial.cost = a.costs[k]
		}
		for _, c := range a.chains {
			c.move()
		}
	}
	return nil
}

// cool sets the temperature of the chain's next round. It is 0 during the descent that calibrates. Then come
// ever longer coolings, each from the chain's best state. Only Reheats makes them depend on the budget.
func (c *costlyChain) cool() (err error) {
	if !c.calibrate() {
		return nil
	}
	settings := c.annealer.settings
	if settings.Reheats != nil {
		c.coolByBudget(*settings.Reheats)
	} else {
		c.coolByMoves()
	}
	start := c.calibration.start * costlyHeat
	end := c.calibration.end * costlyHeat
	c.temperature, err = settings.temperature(start, end, c.progress)
	return err
}

// calibrate begins or ends the descent, and reports whether the temperatures are known.
func (c *costlyChain) calibrate() (known bool) {
	size := len(c.annealer.problem.Sizes)
	if c.annealer.settings.hasTemperatures() {
		c.calibration.unit = uncalibratedUnit * float64(size)
	}
	if c.calibration.unit > 0 {
		return true
	}
	if c.descent == nil {
		c.descent = new(descent)
	}
	if !c.descent.ended(size) {
		return false
	}
	c.calibration.start, c.calibration.end = c.descent.fineTemperatures() // a small budget has no room for more
	c.calibration.unit = float64(c.descent.moves)
	c.descent = nil
	return true
}

func (c *costlyChain) coolByBudget(reheats int) {
	var number float64
	number, c.progress = math.Modf(c.annealer.run.Used() * (float64(reheats) + 1))
	if number > c.reheats && c.best != nil {
		c.reheats = number
		c.standOn(c.best)
	}
}

func (c *costlyChain) coolByMoves() {
	length := c.calibration.unit * float64(c.calibration.coolings+1)
	c.progress += float64(len(c.trials)) / length
	if c.progress > 1 && c.best != nil {
		c.progress = 0
		c.finished = c.annealer.stepwise
		c.calibration.coolings++
		c.standOn(c.best)
	}
}
