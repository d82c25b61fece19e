// Package surrogate chooses the trials of a costly search by a model of the ones so far.
//
// The model is a Gaussian process with a length scale for each position, fitted to the trials around the best. The
// candidates are steps from the best trials, of many sizes and in any number of positions, as in DYCORS (Regis and
// Shoemaker, 2013). The one with the highest expected improvement is tried. While that search has converged, every
// other trial goes to a restart, which looks for another optimum.
package surrogate

import (
	"slices"

	"github.com/metasched/metasched"
)

// Suits reports whether a run is costly, and has numbers for a model to learn.
func Suits(run *metasched.Run) bool {
	return run.Batch() > 0 && slices.Contains(run.Problem().Ordered, true)
}

// screened is how many of a solver's own vectors compete for one trial.
const screened = 32

// A Guide chooses the trials of one run. It belongs to one goroutine.
type Guide struct {
	run   *metasched.Run
	space *space
	next  int // the number of the run's next trial

	main        *search // which learns from all trials
	restart     *search // which learns only from its own; nil until the main search has converged
	restartTurn bool
}

// New returns a guide for a run that it [Suits].
func New(run *metasched.Run) *Guide {
	space := newSpace(run.Problem(), run.NewRand())
	return &Guide{run: run, space: space, main: newSearch(space)}
}

// Learn takes in the run's new trials. Call it before each round.
func (g *Guide) Learn() {
	var news []metasched.Trial
	news, g.next = g.run.Trials(g.next)
	var all, own []trial
	for _, t := range news {
		if !g.space.feasible(t.Vector) { // an earlier search may have had other rules
			continue
		}
		g.space.take(t.Vector)
		learnt := trial{x: t.Vector, point: g.space.locate(nil, t.Vector), cost: t.Cost}
		all = append(all, learnt)
		if g.restart != nil && g.restart.awaits(t.Vector) {
			own = append(own, learnt)
		}
	}
	g.main.learn(all)
	if g.restart != nil {
		g.restart.learn(own)
	}
}

// Propose fills x with the next trial. If it finds none that is new and feasible, x is one that is not.
func (g *Guide) Propose(x []int) {
	g.restartTurn = g.main.converged() && !g.restartTurn
	if !g.restartTurn {
		g.main.propose(x)
		return
	}
	if g.restart == nil || g.restart.converged() {
		g.restart = newSearch(g.space)
	}
	g.restart.propose(x)
}

// Screen is for a solver that makes its own vectors. It has generate fill x several times, and leaves the most
// promising in x.
func (g *Guide) Screen(x []int, generate func()) {
	choice := g.main.newChoice()
	for range screened {
		generate()
		choice.consider(x)
		if choice.isFinal() {
			break
		}
	}
	g.main.commit(choice, x)
}
