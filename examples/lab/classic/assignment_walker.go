package main

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// An assignmentWalker gives a job to another agent, who mostly gives one back. It is a [metasched.AimedWalker].
type assignmentWalker struct {
	*assignment
	x, room        []int
	jobsOf         [][]int // by agent
	cost, overload int

	// The move: job goes from one agent to another, and other, unless it is noJob, the opposite way.
	job, other, from, to int
	fromRoom, toRoom     int
	delta, nextOverload  int
}

const noJob = -1

func (a *assignment) newWalker(x []int) metasched.Walker {
	w := &assignmentWalker{assignment: a, x: x, room: a.room(x), cost: int(a.cost(x))}
	w.overload = overload(w.room)
	w.jobsOf = make([][]int, len(w.room))
	for job, agent := range x {
		w.jobsOf[agent] = append(w.jobsOf[agent], job)
	}
	return w
}

func (w *assignmentWalker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	job, other := rng.IntN(len(w.x)), rng.IntN(len(w.x)+len(w.room))
	if other < len(w.x) {
		return w.price(job, w.x[other], other)
	}
	return w.price(job, other-len(w.x), noJob)
}

func (w *assignmentWalker) Aim(rng *rand.Rand, job, agent int) (delta float64, ok bool) {
	theirs := w.jobsOf[agent]
	if k := rng.IntN(len(theirs) + 1); k < len(theirs) {
		return w.price(job, agent, theirs[k])
	}
	return w.price(job, agent, noJob)
}

func (w *assignmentWalker) price(job, to, other int) (delta float64, ok bool) {
	from := w.x[job]
	if from == to {
		return 0, false
	}
	w.job, w.other, w.from, w.to = job, other, from, to
	w.delta = w.costs[job][to] - w.costs[job][from]
	w.fromRoom = w.room[from] + w.uses[job][from]
	w.toRoom = w.room[to] - w.uses[job][to]
	if other != noJob {
		w.delta += w.costs[other][from] - w.costs[other][to]
		w.fromRoom -= w.uses[other][from]
		w.toRoom += w.uses[other][to]
	}
	before := max(-w.room[from], 0) + max(-w.room[to], 0)
	after := max(-w.fromRoom, 0) + max(-w.toRoom, 0)
	w.nextOverload = w.overload + after - before
	return float64(w.delta), true
}

func (w *assignmentWalker) Accept() {
	w.give(w.job, w.to)
	if w.other != noJob {
		w.give(w.other, w.from)
	}
	w.room[w.from] = w.fromRoom
	w.room[w.to] = w.toRoom
	w.cost += w.delta
	w.overload = w.nextOverload
}

func (w *assignmentWalker) give(job, agent int) {
	old := w.jobsOf[w.x[job]]
	old[slices.Index(old, job)] = old[len(old)-1]
	w.jobsOf[w.x[job]] = old[:len(old)-1]
	w.jobsOf[agent] = append(w.jobsOf[agent], job)
	w.x[job] = agent
}

func (w *assignmentWalker) Violation() (current, proposed float64) {
	return float64(w.overload), float64(w.nextOverload)
}

func (w *assignmentWalker) Value(job int) int { return w.x[job] }
func (w *assignmentWalker) Cost() float64     { return float64(w.cost) }
func (w *assignmentWalker) CopyTo(x []int)    { copy(x, w.x) }
