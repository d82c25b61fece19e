package dispatch

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule"
)

// A round is a copy of the head of one pool's queue, and of its slots. It is solved
// without the lock, so it reads only those fields of jobs, tasks and groups that never
// change.
type round struct {
	now     float64
	groups  []*slotGroup
	busy    [][]float64 // of each group: the seconds until each busy slot is free, rising
	batches []*batch    // in the order in which their jobs are served
}

// A batch is the part of a round that belongs to one job.
type batch struct {
	job    *job
	booked []booking // by an earlier plan
	tasks  []*task   // to be planned now
	terms  []terms   // of each slot group
	seed   uint64
	result []booking
}

type terms struct {
	quote
	width    int
	hardware aco.Resources
}

// solve plans b and takes the slots that it needs out of the round.
func (r *round) solve(ctx context.Context, c *config, b *batch) error {
	for _, old := range b.booked {
		if at := slices.Index(r.groups, old.group); at >= 0 {
			r.occupy(at, old.time)
		}
	}
	if len(b.tasks) == 0 {
		return nil
	}
	p := r.problem(c, b)
	options := metasched.Options{Seed: b.seed, Evaluations: c.evaluations, Starts: [][]int{nearInput(p, b)}}
	plan, err := schedule.Solve(ctx, p, c.solver, options)
	for i, at := range plan.Assignment {
		if at >= 0 {
			t := b.tasks[i]
			time := b.terms[at].time(t)
			b.result = append(b.result, booking{task: t, group: r.groups[at], start: r.now + r.occupy(at, time), time: time})
		}
	}
	return err
}

// occupy adds work to the slot of a slot group that is free first, and returns when it starts.
func (r *round) occupy(at int, time float64) (start float64) {
	busy := r.busy[at]
	if len(busy) == r.groups[at].slots {
		start, busy = busy[0], busy[1:]
	}
	place, _ := slices.BinarySearch(busy, start+time)
	r.busy[at] = slices.Insert(busy, place, start+time)
	return start
}

// slotPrice is the weight of a batch's mean run time beside its makespan.
const slotPrice = 2

// problem states b as a scheduling problem. A schedule holds a demand for the whole
// plan, while here it is released when a task ends. So demands are left out, and a
// node gets only as many slots as its capacity can fill.
func (r *round) problem(c *config, b *batch) schedule.Problem {
	p := schedule.Problem{Tasks: make([]schedule.Task, len(b.tasks)), Nodes: make([]schedule.Node, len(r.groups))}
	waits := make([]float64, len(r.groups))
	for at, terms := range b.terms {
		node := &p.Nodes[at]
		node.Slots, node.Closed = terms.width, terms.width == 0
		busy := r.busy[at][max(len(r.busy[at])-terms.width, 0):]
		for _, free := range busy {
			node.FreeAt = append(node.FreeAt, duration(free))
		}
		if len(busy) > 0 && len(busy) == terms.width {
			waits[at] = busy[0]
		}
		if c.pheromone > 0 {
			node.Hardware = terms.hardware
		}
	}

	const invalid = -1
	times := make([]time.Duration, 0, len(b.tasks)*len(r.groups))
	costs := make([]float64, len(r.groups))
	for i, t := range b.tasks {
		p.Tasks[i].Weights = b.job.weights
		var field field
		for at := range b.terms {
			if terms := &b.terms[at]; terms.width > 0 {
				costs[at] = terms.cost(t)
				field.add(waits[at], costs[at], terms.width)
			}
		}
		limit := field.limit(len(b.tasks), c.tolerance)
		for at, cost := range costs {
			if b.terms[at].width > 0 && waits[at]+cost <= limit {
				times = append(times, duration(min(cost, c.longest())))
			} else {
				times = append(times, invalid)
			}
		}
	}
	p.Time = func(task, node int) (time.Duration, bool) {
		time := times[task*len(r.groups)+node]
		return time, time != invalid
	}
	// The job ends with its last task, but slot time that it wastes delays the next.
	p.Objective.Cost = func(task, node int) float64 {
		return slotPrice * times[task*len(r.groups)+node].Seconds() / float64(len(b.tasks))
	}
	return p
}

// nearInput returns a warm start that keeps tasks near their input, which the heuristics
// of package schedule do not try: each node puts forward its longest local task, or
// else the longest of all, and the one that would finish first is placed.
func nearInput(p schedule.Problem, b *batch) []int {
	assignment := slices.Repeat([]int{-1}, len(b.tasks))
	free, next := make([][]time.Duration, len(p.Nodes)), make([]int, len(p.Nodes))
	for at, node := range p.Nodes {
		idle := min(b.terms[at].width-len(node.FreeAt), len(b.tasks))
		free[at] = append(make([]time.Duration, idle), node.FreeAt...)
	}
	for longest := 0; longest < len(b.tasks); {
		if assignment[longest] >= 0 {
			longest++
			continue
		}
		task, node, earliest := 0, 0, time.Duration(math.MaxInt64)
		for at := range p.Nodes {
			for next[at] < len(b.tasks) && (assignment[next[at]] >= 0 || b.terms[at].transfer(b.tasks[next[at]]) > 0) {
				next[at]++
			}
			for _, i := range [...]int{next[at], longest} {
				if i == len(b.tasks) {
					continue
				}
				if time, ok := p.Time(i, at); ok {
					if finish := free[at][0] + time; finish < earliest {
						task, node, earliest = i, at, finish
					}
					break
				}
			}
		}
		assignment[task], free[node][0] = node, earliest
		slices.Sort(free[node])
	}
	return assignment
}
