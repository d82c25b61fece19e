package sa

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// ErrWalker matches the errors of [CheckWalker] about a walker that is wrong.
var ErrWalker = errors.New("sa: faulty walker")

// CheckWalker takes a problem's walker through so many random moves and compares
// it with Cost after each. It returns an error at the first disagreement: a wrong
// cost, a Propose that moves the walker, a value out of range, or a delta that is
// not the change in cost. The deltas of a [metasched.GuidedWalker] are exempt.
// If the problem has a Violation, the walker's are compared too. It is also an error if
// no move could be compared, as when all are infeasible.
// Call it from a test of your walker.
func CheckWalker(problem metasched.Problem, seed uint64, moves int) error {
	if problem.NewWalker == nil || problem.Cost == nil {
		return metasched.Invalidf("sa: Problem.NewWalker or Problem.Cost is nil, want two funcs")
	}
	if moves < 1 {
		return metasched.Invalidf("sa: moves is %d, want at least 1", moves)
	}
	if err := problem.Validate(); err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(seed, seed))
	x := make([]int, len(problem.Sizes))
	problem.Draw(rng, x)
	if err := problem.Check(x); err != nil {
		return err
	}
	c := walkerCheck{problem: problem, x: x, after: slices.Clone(x), cost: problem.Cost(x)}
	c.walker = problem.NewWalker(slices.Clone(x))
	if err := c.compare(c.cost); err != nil {
		return fmt.Errorf("%w: at the start: %w", ErrWalker, err)
	}
	guided, isGuided := c.walker.(metasched.GuidedWalker)
	for move := range moves {
		if isGuided && move%100 == 0 {
			start, end := guided.Temperatures()
			cooled := float64(move) / float64(moves)
			guided.Begin(metasched.Stage{Temperature: Geometric(start, end, cooled), Cooled: cooled, Best: c.cost})
		}
		if err := c.step(rng, isGuided); err != nil {
			return fmt.Errorf("%w: move %d: %w", ErrWalker, move, err)
		}
	}
	// A guided walker may rightly find that no move is worth making.
	mayStay := isGuided && c.cost < math.Inf(1)
	hasChoice := slices.ContainsFunc(problem.Sizes, func(size int) bool { return size > 1 })
	if !c.compared && !mayStay && hasChoice {
		return fmt.Errorf("%w: none of %d proposals was a move between finite costs, so nothing was compared; "+
			"set Init to a feasible vector", ErrWalker, moves)
	}
	return nil
}

type walkerCheck struct {
	problem  metasched.Problem
	walker   metasched.Walker
	x, after []int // where the walker stands, and scratch
	cost     float64
	compared bool // whether there was a move between finite costs
}

func (c *walkerCheck) step(rng *rand.Rand, guided bool) error {
	c.walker.CopyTo(c.x)
	delta, ok := c.walker.Propose(rng)
	c.walker.CopyTo(c.after)
	if !slices.Equal(c.x, c.after) {
		return errors.New("the call of Propose changed the vector, want only Accept to")
	}
	if !ok || c.compared && rng.IntN(2) == 0 { // refused moves must leave no trace either
		return nil
	}
	var promised float64
	constrained, ok := c.walker.(metasched.ConstrainedWalker)
	if ok {
		_, promised = constrained.Violation()
	}
	c.walker.Accept()
	c.walker.CopyTo(c.x)
	if err := c.problem.Check(c.x); err != nil {
		return err
	}
	before := c.cost
	c.cost = c.problem.Cost(c.x)
	scale := max(math.Abs(before), math.Abs(c.cost))
	c.compared = c.compared || scale < math.Inf(1)
	if err := c.compare(scale); err != nil {
		return err
	}
	if !guided && !agree(delta, change(before, c.cost), scale) {
		return fmt.Errorf("delta is %v, but the cost went from %v to %v", delta, before, c.cost)
	}
	if c.problem.Violation != nil {
		return sameViolation("proposed", promised, c.problem.Violation(c.x))
	}
	return nil
}

// compare holds the walker's figures against the problem's.
func (c *walkerCheck) compare(scale float64) error {
	if got := c.walker.Cost(); !agree(got, c.cost, scale) {
		return fmt.Errorf("its Cost is %v, want %v", got, c.cost)
	}
	if c.problem.Violation == nil {
		return nil
	}
	constrained, ok := c.walker.(metasched.ConstrainedWalker)
	if !ok {
		return fmt.Errorf("it is a %T, want a ConstrainedWalker, since Problem.Violation is set", c.walker)
	}
	current, _ := constrained.Violation()
	return sameViolation("current", current, c.problem.Violation(c.x))
}

func sameViolation(which string, got, want float64) error {
	if (got == 0) != (want == 0) || !agree(got, want, want) {
		return fmt.Errorf("its %s violation is %v, want %v", which, got, want)
	}
	return nil
}

// agree allows for the rounding errors of sums of the given scale.
func agree(got, want, scale float64) bool {
	tolerance := 1e-9 * (1 + min(math.Abs(scale), math.MaxFloat64))
	return got == want || !math.IsInf(want, 0) && math.Abs(got-want) <= tolerance
}
