package aco

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/surrogate"
)

// maxPairs bounds the sum of a problem's sizes, and the labels.
const maxPairs = 1 << 26

// A Colony is the ant system, one step at a time, for use inside a solver of your
// own. It keeps a trail for each pair of position and value and, if the problem
// has Labels, a [Trail] for each label; an ant follows their product. With
// [metasched.ShapeAdjacency], a trail joins two values instead.
//
// Without a Builder, two kinds of problem have fewer trails. With a Link, each value has them to its 12 nearest
// and to 4 others that have had deposits. An Ordered position has one for each of up to 32 ranges of its values.
//
// The methods that take a vector need one that lies in the problem's space. They
// do nothing with nil, which is the Best of a search that found nothing feasible.
type Colony struct {
	settings Solver
	problem  metasched.Problem
	run      *metasched.Run
	guide    *surrogate.Guide // nil unless a model suits the run

	// The trails of position i are the pairs from first[i] on; see [Colony.slot].
	first      []int
	values     []int     // by pair: the value that a link leads to, or that a range was last rewarded for
	links      *links    // nil unless the trails follow the problem's Link
	prior      []float64 // at most 1
	pheromone  []float64 // from floor to 1
	appeal     []float64 // τ^α for the current iteration
	floor      float64
	labels     labelTrails
	best       restartBest
	patience   float64
	candidates [][]int // of a tour with a builder: the most desirable successors of each value

	ants    []ant
	vectors [][]int
	costs   []float64
}

// NewColony returns a colony that works on run's problem and budget. The sum of
// the problem's sizes may be at most 2²⁶, unless it has fewer trails.
func NewColony(run *metasched.Run, settings Solver) (*Colony, error) {
	if err := settings.ValidateFor(run.Problem(), metasched.Options{}); err != nil {
		return nil, err
	}
	c := &Colony{settings: settings.forRounds(run.Batch()).withDefaults(), problem: run.Problem(), run: run}
	if err := c.layTrails(); err != nil {
		return nil, err
	}
	for range c.settings.Ants {
		c.ants = append(c.ants, ant{rng: run.NewRand()})
	}
	c.vectors = make([][]int, len(c.ants))
	c.costs = make([]float64, len(c.ants))
	c.best = restartBest{x: run.Best(), cost: run.Stats().Cost}
	if surrogate.Suits(run) {
		c.guide = surrogate.New(run)
	}
	run.Annotate(c.annotate)
	return c, nil
}

// layTrails gives each pair, and each label, its first pheromone.
func (c *Colony) layTrails() error {
	pairs := 0
	c.first = []int{0}
	for i := range c.problem.Sizes {
		pairs += trailsOf(&c.problem, i)
		c.first = append(c.first, pairs)
	}
	switch {
	case followsLinks(&c.problem):
		c.listLinks()
	case c.problem.Shape == metasched.ShapeAdjacency && c.problem.NewBuilder != nil:
		c.listCandidates()
	case len(c.problem.Ordered) > 0:
		c.values = slices.Repeat([]int{unset}, pairs)
	}

	others := pairs - len(c.problem.Sizes) // the values that a settled ant could stray to
	if c.links != nil || c.candidates != nil {
		others = min(others, 2*len(c.problem.Sizes)) // few of the candidates are nearly as desirable
	}
	c.floor = c.settings.floor(others)
	c.patience = c.settings.patience(others)

	if err := c.readPrior(); err != nil {
		return err
	}
	c.pheromone = slices.Clone(c.prior)
	c.appeal = make([]float64, pairs)
	return c.labels.read(c.problem)
}

// floor returns the lower bound of the trails, where a settled ant could stray to so many other values.
func (s Solver) floor(others int) float64 {
	byStrays := cmp.Or(s.Strays, 1) / float64(max(others, 10))
	return cmp.Or(s.Floor, min(max(byStrays, 1e-300), 1))
}

func (c *Colony) row(values []float64, i int) []float64 { return values[c.first[i]:c.first[i+1]] }

func (c *Colony) readPrior() error {
	c.prior = slices.Repeat([]float64{1}, c.first[len(c.first)-1])
	if c.problem.Prior == nil && c.links == nil {
		return nil
	}
	for i := range c.problem.Sizes {
		row := c.row(c.prior, i)
		for slot := range row {
			v := c.valueOf(i, slot)
			if v == unset {
				row[slot] = 0
				continue
			}
			if c.problem.Prior != nil {
				row[slot] = c.problem.Prior(i, v)
			}
			if !(row[slot] > 0 && row[slot] < math.Inf(1)) {
				const text = "aco: Problem.Prior(%d, %d) is %v, want a finite number above 0"
				return metasched.Invalidf(text, i, v, row[slot])
			}
		}
		c.normalize(row)
	}
	return nil
}

// normalize scales a position's trails so that the strongest is 1, and lifts the
// weak ones to the floor.
func (c *Colony) normalize(row []float64) {
	top := slices.Max(row)
	for v := range row {
		row[v] = max(row[v]/top, c.floor)
	}
}

// Pheromone returns the trail of value v at position i, from the floor to 1. With
// [metasched.ShapeAdjacency], i is the value before v.
func (c *Colony) Pheromone(i, v int) float64 {
	if slot, found := c.slot(i, v); found {
		return c.row(c.pheromone, i)[slot]
	}
	return c.floor
}

// SetPheromone sets the trail that [Colony.Pheromone] returns, for an update rule of your own. A level that is not
// from the floor to 1 is taken to the nearer of those. In a tour, the trail back from v to i is another one.
func (c *Colony) SetPheromone(i, v int, level float64) { *c.trail(i, v) = max(unit(level), c.floor) }

// Construct has every ant build a vector, in parallel, and scores them. It returns
// the best, which is valid until the next call, or nil if all cost +Inf. The cost is what
// [metasched.Run.Evaluate] gives, a penalty included. It fails if the problem's Builder breaks its contract.
func (c *Colony) Construct() (best []int, cost float64, err error) {
	copy(c.appeal, c.pheromone)
	c.labels.scale(c.appeal)
	if c.problem.Shape == metasched.ShapeOrder {
		c.carryForward()
	}
	raise(c.appeal, *c.settings.Alpha)
	for k := range c.ants {
		c.ants[k].built = false
	}
	build := c.build
	if c.guide != nil && !c.run.Stopped() {
		c.buildScreened()
		build = nil
	}
	c.run.EvaluateNew(c.vectors, c.costs, build, c.vary)

	cost = math.Inf(1)
	for k := range c.ants {
		if c.ants[k].err != nil {
			return nil, math.Inf(1), c.ants[k].err
		}
		if c.costs[k] < cost {
			best = c.vectors[k]
			cost = c.costs[k]
		}
	}
	return best, cost, nil
}

// Ants returns the vectors that the last [Colony.Construct] has built, without any that the budget left no room
// for, and their costs as that has them. The vectors are valid until its next call.
func (c *Colony) Ants() (vectors [][]int, costs []float64) {
	for k, x := range c.vectors {
		if c.ants[k].built {
			vectors = append(vectors, x)
			costs = append(costs, c.costs[k])
		}
	}
	return vectors, costs
}

// Seed adds to each trail the share of the elite that makes its choice (MAG's
// equation 5: τ = τ(0) + τG). τ(0) sums to 1 over a position's values here, so
// that the elite weighs as much as all that was known before.
func (c *Colony) Seed(elite [][]int) {
	var choices [][]int
	for _, x := range elite {
		choices = append(choices, c.choices(x)...)
	}
	if len(choices) == 0 {
		return
	}
	for i := range c.problem.Sizes {
		row := c.row(c.pheromone, i)
		total := 0.0
		for _, level := range row {
			total += level
		}
		for _, x := range slices.Backward(choices) { // a range keeps the value of the last
			*c.trail(i, x[i]) += total / float64(len(choices))
		}
		c.normalize(row)
	}
	c.labels.seed(choices)
}

// Evaporate weakens every trail: τ ← (1−ρ)·τ, down to the floor. The labels' trails
// move by ρ toward their initial level.
func (c *Colony) Evaporate() {
	kept := 1 - c.settings.Evaporation
	for pair, level := range c.pheromone {
		c.pheromone[pair] = max(level*kept, c.floor)
	}
	c.labels.evaporate(c.settings.Evaporation)
}

// labelShare is the part of a deposit that a label gets. It is small, because a label's
// trail bears on every position at once.
const labelShare = 0.1

// Deposit strengthens the choices of x: τ ← τ + ρ·share, up to 1. The share lies
// from 0 to 1; shares that sum to 1 make up for one evaporation. The labels that x uses
// more than the last iteration's ants did gain a little too.
func (c *Colony) Deposit(x []int, share float64) {
	amount := c.settings.Evaporation * unit(share)
	for _, choice := range c.choices(x) {
		for i, v := range choice {
			trail := c.trail(i, v)
			*trail = min(*trail+amount, 1)
		}
	}
	c.labels.judge(x, c.vectors, labelShare*amount)
}

// Reward applies MAG's equation 11 for a success, τ ← (1+λ₂)·τ, to the choices of x
// and to the labels that x uses more than the last iteration's ants did. The share
// is λ₂, from 0 to 1.
func (c *Colony) Reward(x []int, share float64) { c.judge(x, unit(share)) }

// Penalize is [Colony.Reward] for a failure: τ ← (1−share)·τ, down to the floor.
func (c *Colony) Penalize(x []int, share float64) { c.judge(x, -unit(share)) }

func (c *Colony) judge(x []int, verdict float64) {
	choices := c.choices(x)
	for i := range x {
		row := c.row(c.pheromone, i)
		for _, choice := range choices {
			slot, found := c.slot(i, choice[i])
			if verdict > 0 {
				*c.trail(i, choice[i]) *= 1 + verdict
			} else if found {
				row[slot] = max(row[slot]*(1+verdict), c.floor)
			}
		}
		c.normalize(row)
	}
	c.labels.judge(x, c.vectors, verdict)
}
