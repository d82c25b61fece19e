package schedule

import (
	"cmp"
	"context"
	"slices"
)

// FIFO is first come, first served: each task in turn takes the slot that is free
// first, however slow its node. That decides only where tasks go: as in every plan, a
// slot then runs its own shortest first.
//
// Like all the heuristics it places higher priorities first, keeps every hard
// constraint and looks only at times, whatever the objective. Its plan is scored
// and bounded as by [Evaluate]. If ctx ends before the plan is complete, there is
// only the error.
func FIFO(ctx context.Context, p Problem) (Plan, error) { return apply(ctx, p, fifo) }

// MCT (minimum completion time) gives each task in turn the slot in which it
// finishes first. See [FIFO] for what the heuristics share.
func MCT(ctx context.Context, p Problem) (Plan, error) { return apply(ctx, p, mct) }

// LongestFirst is [MCT] with the tasks in falling order of their fastest time. It is
// hard to beat on equal nodes.
func LongestFirst(ctx context.Context, p Problem) (Plan, error) { return apply(ctx, p, longestFirst) }

// MinMin keeps placing the task that can finish first. Its time grows with the
// square of the tasks. See [FIFO] for what the heuristics share.
func MinMin(ctx context.Context, p Problem) (Plan, error) { return apply(ctx, p, minMin) }

// MaxMin is [MinMin], except that it keeps placing the task whose earliest finish
// is last.
func MaxMin(ctx context.Context, p Problem) (Plan, error) { return apply(ctx, p, maxMin) }

// Sufferage is [MinMin], except that it keeps placing the task that would lose most
// by going to its second-best node.
func Sufferage(ctx context.Context, p Problem) (Plan, error) { return apply(ctx, p, sufferage) }

// A heuristic fills an empty board. It returns false if the clock expires first.
type heuristic func(b *board, s survey, c clock) bool

func apply(ctx context.Context, p Problem, fill heuristic) (Plan, error) {
	s, err := newSetup(p, newClock(ctx))
	if err != nil {
		return Plan{}, err
	}
	b := s.newBoard()
	if !fill(b, s.survey, s.clock) {
		return Plan{}, s.clock.err()
	}
	plan, err := s.planOf(b.draft)
	if err != nil {
		return Plan{}, err
	}
	return s.bounded(plan)
}

func fifo(b *board, _ survey, c clock) bool {
	return b.inTurn(b.byPriority(asGiven), c, b.firstFree)
}

func mct(b *board, _ survey, c clock) bool { return b.earliestFinish(b.byPriority(asGiven), c) }

func longestFirst(b *board, s survey, c clock) bool {
	return b.earliestFinish(b.byPriority(descending(s.fastest)), c)
}

// smallestFirst places many tasks when capacity is short.
func smallestFirst(b *board, _ survey, c clock) bool {
	appetite := b.appetites()
	return b.earliestFinish(b.byPriority(func(i, k int) int { return cmp.Compare(appetite[i], appetite[k]) }), c)
}

func (b *board) earliestFinish(order []int, c clock) bool {
	return b.inTurn(order, c, func(i int) int {
		node, _ := b.soonest(i)
		return node
	})
}

// inTurn places the tasks that are not yet placed, each where choose says.
func (b *board) inTurn(order []int, c clock, choose func(task int) (node int)) bool {
	for step, i := range order {
		if c.every(step, len(b.Nodes)) {
			return false
		}
		if b.node[i] != none {
			continue
		}
		if j := choose(i); j != none {
			b.place(i, j)
		}
	}
	return true
}

func minMin(b *board, _ survey, c clock) bool {
	return b.byUrgency(c, false, func(o offer) float64 { return -o.finish })
}

func maxMin(b *board, _ survey, c clock) bool {
	return b.byUrgency(c, false, func(o offer) float64 { return o.finish })
}

func sufferage(b *board, _ survey, c clock) bool {
	return b.byUrgency(c, true, func(o offer) float64 { return o.nextFinish - o.finish })
}

// An offer is a waiting task's best node and, if wanted, its second best.
type offer struct {
	task, node, nextNode int
	finish, nextFinish   float64
}

func (b *board) offer(i int, withNext bool) offer {
	o := offer{task: i, nextNode: none, nextFinish: infinity}
	o.node, o.finish = b.soonest(i)
	for j := 0; withNext && j < len(b.free); j++ {
		if at := b.free[j] + b.time(i, j); j != o.node && at < o.nextFinish {
			o.nextNode, o.nextFinish = j, at
		}
	}
	return o
}

// byUrgency keeps placing the most urgent task of the highest priority. Placing a
// task only makes its node less attractive, so only the offers that involve that
// node are renewed.
func (b *board) byUrgency(c clock, withNext bool, urgency func(offer) float64) bool {
	var offers []offer
	for waiting := b.byPriority(asGiven); len(waiting) > 0; {
		for priority := b.Tasks[waiting[0]].Priority; len(waiting) > 0 && b.Tasks[waiting[0]].Priority == priority; {
			offers, waiting = append(offers, offer{task: waiting[0], node: none}), waiting[1:]
		}
		for changed := none; len(offers) > 0; {
			for k, o := range offers {
				if c.every(k, len(b.Nodes)) {
					return false
				}
				if o.node == changed || o.nextNode == changed {
					offers[k] = b.offer(o.task, withNext)
				}
			}
			if offers = slices.DeleteFunc(offers, func(o offer) bool { return o.node == none }); len(offers) == 0 {
				break
			}
			best := slices.MaxFunc(offers, func(a, b offer) int { return cmp.Compare(urgency(a), urgency(b)) })
			b.place(best.task, best.node)
			offers = slices.DeleteFunc(offers, func(o offer) bool { return o.task == best.task })
			changed = best.node
		}
	}
	return true
}
