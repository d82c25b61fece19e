package dispatch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

// A round is the head of one pool's queue, and a copy of its slots. It is solved
// without the lock, so it reads only the fields of jobs, tasks and nodes that never
// change.
type round struct {
	now     float64
	busy    map[*node][]float64 // the seconds until each busy slot is free, rising
	batches []*batch            // in the order in which their jobs are served
}

// A batch is the part of a round that belongs to one job.
type batch struct {
	job        *job
	booked     []booking // by an earlier plan
	tasks      []*task   // to be planned now
	candidates []candidate
	seed       uint64
	result     []booking
}

// A candidate is a node that may get tasks of a batch.
type candidate struct {
	estimate
	host         *node
	joins        int
	slots, width int // the width is how many of the tasks the idle node holds
	hardware     Hardware
}

// survey copies a node's busy slots, once. It needs the lock.
func (r *round) survey(n *node, p *pool) {
	if _, known := r.busy[n]; known {
		return
	}
	var busy []float64
	for _, a := range n.running {
		if a.task.job.pool == p {
			busy = append(busy, a.remaining(r.now))
		}
	}
	slices.Sort(busy)
	r.busy[n] = busy
}

// occupy adds work to the first free one of a node's slots, and returns when it starts.
func (r *round) occupy(n *node, slots int, time float64) (start float64) {
	busy := r.busy[n]
	if len(busy) >= slots {
		start = busy[0]
		busy = busy[1:]
	}
	place, _ := slices.BinarySearch(busy, start+time)
	r.busy[n] = slices.Insert(busy, place, start+time)
	return start
}

// wait returns the seconds until a node can start one of a batch's tasks.
func (r *round) wait(t *candidate) float64 {
	if busy := r.busy[t.host]; len(busy) >= t.width {
		return busy[len(busy)-t.width]
	}
	return 0
}

// The solver always completes a first plan, so these keep that to a few milliseconds.
const mostTasks, mostNodes = 128, 192

// solve plans b, its longest tasks first, and takes the slots that it needs out of the round.
func (r *round) solve(ctx context.Context, c *config, b *batch) error {
	for tasks := range slices.Chunk(b.tasks, mostTasks) {
		if len(b.candidates) == 0 || ctx.Err() != nil {
			break
		}
		part := &batch{job: b.job, tasks: tasks, candidates: r.shortlist(b.candidates, tasks)}
		p := r.problem(c, part, len(b.tasks))
		options := metasched.Options{Seed: b.seed, Evaluations: c.evaluations, Starts: [][]int{nearInput(p, part)}}
		plan, err := schedule.Solve(ctx, p, c.solver, options)
		for i, at := range plan.Assignment {
			if at >= 0 {
				on := &part.candidates[at]
				time := on.time(tasks[i])
				start := r.now + r.occupy(on.host, on.slots, time)
				b.result = append(b.result, booking{task: tasks[i], node: on.host, joins: on.joins, start: start, time: time})
			}
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// shortlist returns the nodes that would finish a task first, where each takes one whose input it holds.
func (r *round) shortlist(all []candidate, tasks []*task) (best []candidate) {
	if len(all) <= mostNodes {
		return all
	}
	holders := map[string]bool{}
	for _, t := range tasks {
		for _, name := range t.holders {
			holders[name] = true
		}
	}
	order, finish := make([]int, len(all)), make([]float64, len(all))
	for at := range all {
		typical := task{work: tasks[0].work}
		if !holders[all[at].node] {
			typical.bytes = tasks[0].bytes
		}
		order[at] = at
		finish[at] = r.wait(&all[at]) + all[at].cost(&typical)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(finish[a], finish[b]), a-b) })
	for _, at := range order[:mostNodes] {
		best = append(best, all[at])
	}
	return best
}

// slotPrice is the weight of a batch's mean run time beside its makespan.
const slotPrice = 2

// problem states b, which is a part of so many tasks, as a scheduling problem. A schedule holds a demand for the whole
// plan, while here it is released when a task ends. So demands are left out, and a node gets only as many slots as its
// capacity can fill.
func (r *round) problem(c *config, b *batch, queued int) schedule.Problem {
	p := schedule.Problem{Tasks: make([]schedule.Task, len(b.tasks)), Nodes: make([]schedule.Node, len(b.candidates))}
	waits := make([]float64, len(b.candidates))
	for at := range b.candidates {
		on, node := &b.candidates[at], &p.Nodes[at]
		busy := r.busy[on.host]
		busy = busy[max(len(busy)-on.width, 0):]
		idle := on.width - len(busy)
		node.Slots = min(on.width, len(b.tasks))
		for _, free := range busy[:max(node.Slots-idle, 0)] {
			node.FreeAt = append(node.FreeAt, duration(free))
		}
		waits[at] = r.wait(on)
		if c.pheromone > 0 {
			node.Hardware = on.hardware
		}
	}

	const invalid = -1
	times := make([]time.Duration, 0, len(b.tasks)*len(b.candidates))
	costs := make([]float64, len(b.candidates))
	for i, t := range b.tasks {
		p.Tasks[i].Weights = b.job.weights
		// A node is valid if it would finish about as soon as the earliest could, with all helping with the rest.
		earliest, throughput := math.Inf(1), 0.0
		for at := range b.candidates {
			costs[at] = b.candidates[at].cost(t)
			earliest = min(earliest, waits[at]+costs[at])
			throughput += float64(b.candidates[at].width) / costs[at]
		}
		for at, cost := range costs {
			if waits[at]+cost <= (1+c.tolerance)*(earliest+float64(queued-1)/throughput) {
				times = append(times, duration(min(cost, c.longest())))
			} else {
				times = append(times, invalid)
			}
		}
	}
	p.Time = func(task, node int) (time.Duration, bool) {
		time := times[task*len(b.candidates)+node]
		return time, time != invalid
	}
	// The job ends with its last task, but slot time that it wastes delays the next.
	p.Objective.Cost = func(task, node int) float64 {
		return slotPrice * times[task*len(b.candidates)+node].Seconds() / float64(len(b.tasks))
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
		idle := node.Slots - len(node.FreeAt)
		free[at] = append(make([]time.Duration, idle), node.FreeAt...)
	}
	for longest := 0; longest < len(b.tasks); {
		if assignment[longest] >= 0 {
			longest++
			continue
		}
		task, node, earliest := 0, 0, time.Duration(math.MaxInt64)
		for at := range p.Nodes {
			for next[at] < len(b.tasks) && (assignment[next[at]] >= 0 || b.candidates[at].transfer(b.tasks[next[at]]) > 0) {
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
		assignment[task] = node
		free[node][0] = earliest
		slices.Sort(free[node])
	}
	return assignment
}
