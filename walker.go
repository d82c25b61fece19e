package metasched

import "math/rand/v2"

// A Walker stands on one vector and prices moves to its neighbours without
// scoring them from scratch. One goroutine uses it at a time.
// sa.CheckWalker tests an implementation.
type Walker interface {
	// Propose draws a move and returns the change that it would make to the
	// cost, or false if this draw found no move. The walker stays where it is.
	Propose(rng *rand.Rand) (delta float64, ok bool)

	// Accept makes the move that was last proposed.
	Accept()

	// Cost returns the cost of the current vector. It is called after every
	// Accept, so it should be quick.
	Cost() float64

	// CopyTo writes the current vector to x.
	CopyTo(x []int)
}

// A ConstrainedWalker is the [Walker] of a problem that has a Violation. Its deltas and its Cost
// hold no penalty: the search adds its own.
type ConstrainedWalker interface {
	Walker

	// Violation returns the current vector's violation, and the violation after the move that was last
	// proposed. It is called after every Propose that finds a move. A feasible vector must have exactly 0,
	// so beware of sums that drift.
	Violation() (current, proposed float64)
}

// An AimedWalker is a [Walker] that can be told which move to try. The hybrids then let pheromone choose its moves.
// That pays where each position has few values that are ever good, as in assigning jobs to machines.
type AimedWalker interface {
	Walker

	// Aim is Propose for a move that gives position i the value v. The move may change other positions too.
	Aim(rng *rand.Rand, i, v int) (delta float64, ok bool)

	// Value returns the current value of position i.
	Value(i int) int
}

// A GuidedWalker is a [Walker] whose deltas are changes in a surrogate energy: a
// smoother function that leads to low costs where the cost itself is flat or
// rugged. Its Cost is still the true cost.
type GuidedWalker interface {
	Walker

	// Temperatures returns the range that suits the energy, start >= end > 0.
	// It takes the place of calibration.
	Temperatures() (start, end float64)

	// Begin is called before each stage. The walker may reshape its energy and
	// its neighbourhood here, and only here.
	Begin(stage Stage)
}

// A Stage is a series of moves at one temperature.
type Stage struct {
	_ [0]func()

	// Temperature is the temperature of the stage.
	Temperature float64

	// Cooled tells how far cooling has come, from 0 (hot) to 1 (cold). It falls
	// when the search reheats.
	Cooled float64

	// Best is the lowest cost that the search has found.
	Best float64
}
