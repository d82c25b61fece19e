package insertion

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// An Order is a sequence of a shop's jobs.
type Order struct {
	shop *Shop
	jobs []int

	// Row k of heads has, for each node, when the first k jobs leave it, and the kind of its last task.
	// Row k of tails has how long the last k jobs take from when they begin on it, and the kind of its first task.
	// Rows are worked out when they are needed, and those up to the counts below are right.
	heads, tails           [][]model.SlotState
	knownHeads, knownTails int
	ends                   []int64 // by row of heads: the makespan of those jobs
}

func (s *Shop) newOrder() *Order {
	return &Order{
		shop:  s,
		heads: [][]model.SlotState{s.startedAt},
		tails: [][]model.SlotState{make([]model.SlotState, len(s.startedAt))},
		ends:  []int64{0},
	}
}

func (o *Order) set(jobs []int) {
	o.jobs = append(o.jobs[:0], jobs...)
	o.knownHeads = 0
	o.knownTails = 0
}

func (o *Order) insert(job, position int) {
	o.knownHeads = min(o.knownHeads, position)
	o.knownTails = min(o.knownTails, len(o.jobs)-position)
	o.jobs = slices.Insert(o.jobs, position, job)
}

func (o *Order) remove(position int) (job int) {
	job = o.jobs[position]
	o.jobs = slices.Delete(o.jobs, position, position+1)
	o.knownHeads = min(o.knownHeads, position)
	o.knownTails = min(o.knownTails, len(o.jobs)-position)
	return job
}

// nextRow makes row k+1 a copy of row k, and returns it.
func nextRow(rows *[][]model.SlotState, k int) []model.SlotState {
	if k+1 == len(*rows) {
		*rows = append(*rows, make([]model.SlotState, len((*rows)[k])))
	}
	copy((*rows)[k+1], (*rows)[k])
	return (*rows)[k+1]
}

// completeHeads works out the rows for all the jobs. If starts is not nil, it gets the starts of their tasks.
func (o *Order) completeHeads(starts []int64) {
	s := o.shop
	for ; o.knownHeads < len(o.jobs); o.knownHeads++ {
		row := nextRow(&o.heads, o.knownHeads)
		end := o.ends[o.knownHeads]
		finish := int64(0)
		job := s.jobs[o.jobs[o.knownHeads]]
		for k := range job {
			op := &job[k]
			free := row[op.column].Finish + s.setup(op.column, row[op.column].Kind, op.kind)
			finish = min(max(finish+op.delay, op.release, free)+op.time, model.Horizon)
			end = max(end, finish+op.tail)
			if op.column != s.idle {
				row[op.column] = model.SlotState{Finish: finish, Kind: op.kind}
			}
			if starts != nil {
				starts[op.task] = finish - op.time
			}
		}
		o.ends = append(o.ends[:o.knownHeads+1], end)
	}
}

// completeTails works out the rows for up to so many of the last jobs.
func (o *Order) completeTails(count int) {
	s := o.shop
	for ; o.knownTails < count; o.knownTails++ {
		row := nextRow(&o.tails, o.knownTails)
		inJob := int64(0) // from the finish of an operation, through the next one of its job
		job := s.jobs[o.jobs[len(o.jobs)-1-o.knownTails]]
		for k := len(job) - 1; k >= 0; k-- {
			op := &job[k]
			onNode := row[op.column].Finish + s.setup(op.column, op.kind, row[op.column].Kind)
			length := min(max(inJob, op.tail, onNode)+op.time, model.Horizon)
			inJob = length + op.delay
			if op.column != s.idle {
				row[op.column] = model.SlotState{Finish: length, Kind: op.kind}
			}
		}
	}
}

// Makespan returns the makespan if every node keeps to the order.
func (o *Order) Makespan() int64 {
	o.completeHeads(nil)
	return o.ends[len(o.jobs)]
}

// Starts writes when each pending task starts if every node keeps to the order.
func (o *Order) Starts(starts []int64) {
	o.knownHeads = 0
	o.completeHeads(starts)
}

// insertBest inserts a job, ahead of at most so many others, where the longest path through it is shortest.
// In a tie the sum of the paths through its operations decides.
func (o *Order) insertBest(job, reach int) {
	s := o.shop
	reach = min(reach, len(o.jobs))
	o.completeHeads(nil)
	o.completeTails(reach)

	operations := s.jobs[job]
	best, shortest, leastSum := 0, int64(math.MaxInt64), 0.0
	for after := range reach + 1 {
		position := len(o.jobs) - after
		heads, tails := o.heads[position], o.tails[after]
		var finish, longest int64
		sum := 0.0
		for k := 0; k < len(operations) && longest <= shortest; k++ {
			op := &operations[k]
			head, tail := heads[op.column], tails[op.column]
			if s.setups != nil {
				head.Finish += s.setup(op.column, head.Kind, op.kind)
				tail.Finish += s.setup(op.column, op.kind, tail.Kind)
			}
			finish = min(max(finish+op.delay, op.release, head.Finish)+op.time, model.Horizon)
			path := finish + max(op.tail, tail.Finish)
			longest = max(longest, path)
			sum += float64(path)
		}
		if longest < shortest || longest == shortest && sum < leastSum {
			best = position
			shortest = longest
			leastSum = sum
		}
	}
	o.insert(job, best)
}
