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
	costs := s.matrix("a cost", agents, jobs)
	uses := s.matrix("a use", agents, jobs)
	capacities := s.matrix("a capacity", 1, agents)
	if err := s.end(); err != nil {
		return metasched.Problem{}, err
	}
	a := &assignment{transpose(costs), transpose(uses), capacities[0]}
	liking := a.liking()
	return metasched.Problem{
		Sizes:     slices.Repeat([]int{agents}, jobs),
		Cost:      a.cost,
		Violation: func(x []int) float64 { return float64(overload(a.room(x))) },
		NewWalker: a.newWalker,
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

// An assignmentBuilder takes the jobs in a random order, and avoids agents that have no room.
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
		desirability[agent] = b.liking[job][agent]
		if use > b.room[agent] {
			desirability[agent] /= 3
		}
	}
	return job
}

func (b *assignmentBuilder) Choose(agent int) {
	b.room[agent] -= b.problem.uses[b.jobs.current()][agent]
	b.jobs.done++
}
