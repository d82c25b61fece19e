package schedule

import (
	"cmp"
	"context"

	"github.com/metasched/metasched"
)

// An Encoding is a scheduling problem as a [metasched.Problem], for running solvers on
// it directly, as when comparing them. Unlike [Solve], it gives them no warm start and
// no floor.
type Encoding struct {
	// Problem has a position for each task, whose values are slots. Its cost is the
	// objective, plus a penalty above any objective for each task that is crowded out.
	// Every vector stands for a plan that breaks no constraint.
	Problem metasched.Problem

	space *space
}

// Encode returns the encoding that [Solve] uses: each task is limited to the slots that
// prices make promising, and the problem has every accelerator.
func Encode(ctx context.Context, p Problem) (*Encoding, error) {
	s, err := newSetup(p, newClock(ctx))
	if err != nil {
		return nil, err
	}
	if len(p.Tasks) == 0 {
		return EncodePlain(ctx, p)
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	g := s.guide([]draft{s.floorDraft})
	if g == nil {
		return nil, s.clock.err()
	}
	return &Encoding{Problem: g.problem(), space: g.space}, nil
}

// maxPlainOptions bounds the memory of a plain encoding.
const maxPlainOptions = 1 << 25

// EncodePlain returns the textbook encoding, with no accelerators: a task's values are
// all the slots that can run it, in order. If every node has one slot and can run every
// task, value j is node j. Tasks times slots may be at most 2²⁵.
func EncodePlain(ctx context.Context, p Problem) (*Encoding, error) {
	counts, slots := make([]int, len(p.Nodes)), 0.0
	for j := range p.Nodes {
		counts[j] = min(max(p.Nodes[j].Slots, 1), len(p.Tasks))
		slots += float64(counts[j])
	}
	if options := slots * float64(len(p.Tasks)); options > maxPlainOptions {
		return nil, metasched.Invalidf("schedule: tasks times slots is %.0f, want at most %d for a plain encoding", options, maxPlainOptions)
	}
	s, err := newSetup(p, newClock(ctx))
	if err != nil {
		return nil, err
	}
	sp, _ := s.newSpace(counts)
	r := s.newRow()
	var options []option
	for i := range p.Tasks {
		s.fill(r, i)
		options = options[:0]
		for l, lane := range sp.lanes[:sp.outside()] {
			if j := lane.node; r.times[j] < infinity {
				options = append(options, option{int32(l), int32(i), r.times[j], r.costs[j]})
			}
		}
		sp.addTask(options)
	}
	sp.complete()
	if err := cmp.Or(s.err(), s.clock.err()); err != nil {
		return nil, err
	}
	return &Encoding{Problem: metasched.Problem{Sizes: sp.sizes(), Cost: sp.cost}, space: sp}, nil
}

// Decode returns the node and the slot of each task under x, ready for [Evaluate].
func (e *Encoding) Decode(x []int) (assignment, slots []int, err error) {
	s := e.space
	if len(x) != len(s.Tasks) {
		return nil, nil, metasched.Invalidf("schedule: the vector has %d values, want one for each of the %d tasks", len(x), len(s.Tasks))
	}
	for i, v := range x {
		if size := len(s.optionsOf(i)); v < 0 || v >= size {
			return nil, nil, metasched.Invalidf("schedule: the vector has %d at position %d, want 0 to %d", v, i, size-1)
		}
	}
	d := s.draftOf(x)
	return d.node, s.slotsOf(d), nil
}
