package aco

import (
	"context"
	"math/rand/v2"

	"github.com/metasched/metasched"
)

// Aiming returns a solver that is the given one, but if the problem's walker is a
// [metasched.AimedWalker], pheromone chooses that walker's moves. With an Alpha of 0 it does not.
//
// Each walker has trails of its own, apart from the ants'. They are laid by the moves that are accepted, so the search
// soon spends its time on the values that a position can take at the present temperature.
func (s Solver) Aiming(solver metasched.Solver) metasched.Solver {
	if *s.withDefaults().Alpha == 0 {
		return solver
	}
	return aiming{solver}
}

type aiming struct{ solver metasched.Solver }

func (a aiming) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if newWalker, sizes := p.NewWalker, p.Sizes; newWalker != nil {
		p.NewWalker = func(x []int) metasched.Walker { return aim(newWalker(x), sizes) }
	}
	return a.solver.Solve(ctx, p, options)
}

// aim returns the walker with pheromone to choose its moves, if it allows that.
func aim(walker metasched.Walker, sizes []int) metasched.Walker {
	inner, canAim := walker.(metasched.AimedWalker)
	_, guided := walker.(metasched.GuidedWalker) // which shapes its own neighbourhood
	if !canAim || guided {
		return walker
	}
	w := &aimed{AimedWalker: inner, sizes: sizes, trails: make([][trailSlots]int, len(sizes))}
	for i := range w.trails {
		for slot := range trailSlots {
			w.trails[i][slot] = (i + slot*max(sizes[i]/trailSlots, 1)) % sizes[i]
		}
	}
	if constrained, ok := walker.(metasched.ConstrainedWalker); ok {
		return aimedConstrained{w, constrained}
	}
	return w
}

// A trail has so many slots. It is drawn from as if it had a few more, which stray to any value.
const trailSlots, straySlots = 16, 1

// An aimed walker has a trail for each position: a few slots that hold values. The more of them hold a value, the
// stronger its pheromone. A deposit overwrites a random slot, which is also the evaporation, so a draw and an update
// both take constant time.
type aimed struct {
	metasched.AimedWalker
	sizes  []int
	trails [][trailSlots]int

	rng             *rand.Rand // of the last proposal
	position, value int
}

func (w *aimed) Propose(rng *rand.Rand) (delta float64, ok bool) {
	const draws = trailSlots + straySlots
	draw := rng.IntN(len(w.sizes) * draws)
	w.rng = rng
	w.position = draw / draws
	if slot := draw % draws; slot < trailSlots {
		w.value = w.trails[w.position][slot]
	} else {
		w.value = rng.IntN(w.sizes[w.position])
	}
	return w.Aim(rng, w.position, w.value)
}

// Accept deposits on the value that the position leaves: it was good enough to hold, and can now be moved to.
func (w *aimed) Accept() {
	w.trails[w.position][w.rng.IntN(trailSlots)] = w.Value(w.position)
	w.AimedWalker.Accept()
}

type aimedConstrained struct {
	*aimed
	inner metasched.ConstrainedWalker
}

func (w aimedConstrained) Violation() (current, proposed float64) { return w.inner.Violation() }
