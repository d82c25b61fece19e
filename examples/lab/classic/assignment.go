package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// assignment is a generalised assignment problem. A vector gives each job its agent.
type assignment struct {
	costs, uses [][]int // by job and agent
	capacities  []int
}

// parseAssignment reads the format of Chu and Beasley.
func parseAssignment(text string) (metasched.Problem, error) {
	s := newScanner(text)
	agents, jobs := s.count("agents"), s.count("jobs")
	costs, uses, capacities := s.matrix("a cost", agents, jobs), s.matrix("a use", agents, jobs), s.matrix("a capacity", 1, agents)
	if err := s.end(); err != nil {
		return metasched.Problem{}, err
	}
	a := &assignment{transpose(costs), transpose(uses), capacities[0]}
	liking := a.liking()
	return metasched.Problem{
		Sizes: slices.Repeat([]int{agents}, jobs), Cost: a.cost,
		Violation: func(x []int) float64 { return float64(overload(a.room(x))) },
		NewWalker: func(x []int) metasched.Walker {
			room := a.room(x)
			return &assignmentWalker{problem: a, x: x, room: room, cost: int(a.cost(x)), overload: overload(room)}
		},
		NewBuilder: func() metasched.Builder {
			return &assignmentBuilder{problem: a, liking: liking, jobs: newShuffled(jobs)}
		},
	}, nil
}

func (a *assignment) cost(x []int) float64 {
	sum := 0
	for job, agent := range x {
		sum += a.costs[job][agent]
	}
	return float64(sum)
}

// room returns the capacity that each agent has left.
func (a *assignment) room(x []int) []int {
	room := slices.Clone(a.capacities)
	for job, agent := range x {
		room[agent] -= a.uses[job][agent]
	}
	return room
}

func overload(room []int) (sum int) {
	for _, left := range room {
		sum += max(-left, 0)
	}
	return sum
}

// An assignmentWalker gives a job to another agent, who may give one back.
type assignmentWalker struct {
	problem        *assignment
	x, room        []int
	cost, overload int

	// The move: job goes from one agent to another, and other, unless it is -1, the opposite way.
	job, other, from, to int
	fromRoom, toRoom     int
	delta, nextOverload  int
}

func (w *assignmentWalker) Propose(rng *rand.Rand) (float64, bool) {
	costs, uses := w.problem.costs, w.problem.uses
	w.job, w.other = rng.IntN(len(w.x)), rng.IntN(len(w.x)+len(w.room))
	if w.from = w.x[w.job]; w.other < len(w.x) {
		w.to = w.x[w.other]
	} else {
		w.to, w.other = w.other-len(w.x), -1
	}
	w.delta = costs[w.job][w.to] - costs[w.job][w.from]
	w.fromRoom, w.toRoom = w.room[w.from]+uses[w.job][w.from], w.room[w.to]-uses[w.job][w.to]
	if w.other >= 0 {
		w.delta += costs[w.other][w.from] - costs[w.other][w.to]
		w.fromRoom, w.toRoom = w.fromRoom-uses[w.other][w.from], w.toRoom+uses[w.other][w.to]
	}
	w.nextOverload = w.overload + min(w.room[w.from], 0) + min(w.room[w.to], 0) - min(w.fromRoom, 0) - min(w.toRoom, 0)
	return float64(w.delta), w.from != w.to
}

func (w *assignmentWalker) Violation() (current, proposed float64) {
	return float64(w.overload), float64(w.nextOverload)
}

func (w *assignmentWalker) Accept() {
	if w.x[w.job] = w.to; w.other >= 0 {
		w.x[w.other] = w.from
	}
	w.room[w.from], w.room[w.to], w.cost, w.overload = w.fromRoom, w.toRoom, w.cost+w.delta, w.nextOverload
}

func (w *assignmentWalker) Cost() float64  { return float64(w.cost) }
func (w *assignmentWalker) CopyTo(x []int) { copy(x, w.x) }

// liking returns how well each agent suits each job, by its cost plus its use at one price for all. That is
// the lowest price at which the jobs' favourites need no more than all the capacity.
func (a *assignment) liking() [][]float64 {
	charges := func(job int, price float64) []float64 {
		row := make([]float64, len(a.capacities))
		for agent := range row {
			row[agent] = float64(a.costs[job][agent]) + price*float64(a.uses[job][agent])
		}
		return row
	}
	low, high := 1.0/mostFigure, float64(mostFigure)
	for high > 1.02*low {
		price, left := math.Sqrt(low*high), total([][]int{a.capacities})
		for job, uses := range a.uses {
			row := charges(job, price)
			left -= float64(uses[slices.Index(row, slices.Min(row))])
		}
		if left < 0 {
			low = price
		} else {
			high = price
		}
	}
	liking := make([][]float64, len(a.costs))
	for job := range liking {
		row := charges(job, high)
		least, spread := slices.Min(row), slices.Max(row)-slices.Min(row)+1
		for _, charge := range row {
			liking[job] = append(liking[job], 1/(1+10*(charge-least)/spread))
		}
	}
	return liking
}

// An assignmentBuilder takes the jobs in a random order, and shuns agents that have no room.
type assignmentBuilder struct {
	problem *assignment
	liking  [][]float64
	jobs    shuffled
	room    []int
}

func (b *assignmentBuilder) Reset(rng *rand.Rand) {
	b.jobs.reset(rng)
	b.room = append(b.room[:0], b.problem.capacities...)
}

func (b *assignmentBuilder) Next(desirability []float64) int {
	job := b.jobs.current()
	for agent, use := range b.problem.uses[job] {
		if desirability[agent] = b.liking[job][agent]; use > b.room[agent] {
			desirability[agent] /= 3
		}
	}
	return job
}

func (b *assignmentBuilder) Choose(agent int) {
	b.room[agent] -= b.problem.uses[b.jobs.current()][agent]
	b.jobs.done++
}
