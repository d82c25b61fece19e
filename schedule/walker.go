package schedule

import (
	"slices"

	"github.com/metasched/metasched"
)

// A walker anneals a plan. This file keeps its true state, energy.go shapes what it
// minimises, and moves.go proposes its moves from the lists in exits.go.
type walker struct {
	*guide
	taken []int32 // each task's option

	// The true state, from which Cost comes.
	work          []float64 // of each lane
	count         []int32
	costs, points float64
	top           int32   // the lane that finishes last, or none if that is not known
	makespan      float64 // its finish
	side          *side   // nil if there are no resources and no response time

	startMakespan float64 // of the plan that the walker began on

	// What Begin sets for a stage.
	springs     []spring
	reach       []int32  // task i may take the options from first[i] up to reach[i]
	movable     []int32  // the tasks that can reach more than one
	exits       [][]exit // of each lane: every move of every task on it
	exitAt      []int32  // of each option: its index in exits
	temperature float64

	// Penalties adapt: a lane that is over the target more often than others gets
	// a stiffer one.
	stiffness   []float64
	overs       []int32
	samples     int32
	untilSample int

	chain chain

	_ [padding]byte
}

// padding keeps what walkers on different cores write off one cache line.
const padding = 128

// padded returns a slice with unused room behind it.
func padded[T any](n int) []T { return make([]T, n, n+padding) }

func (g *guide) newWalker(x []int) metasched.Walker {
	lanes := len(g.lanes)
	w := &walker{
		guide: g, taken: make([]int32, len(x)), reach: make([]int32, len(x)),
		work: padded[float64](lanes), count: padded[int32](lanes),
		springs: padded[spring](lanes), exits: padded[[]exit](lanes), exitAt: make([]int32, len(g.options)),
		stiffness: slices.Repeat([]float64{1}, lanes), overs: padded[int32](lanes),
	}
	w.chain.visited = padded[bool](lanes)
	g.decode(x, make([]int64, len(g.room)), func(i int, at int32) {
		if at == none {
			at = g.first[i] + int32(slices.IndexFunc(g.optionsOf(i), func(o option) bool { return o.lane == g.outside() }))
		}
		w.taken[i] = at
	})
	if g.resources > 0 || g.Objective.Response > 0 {
		w.side = newSide(g)
	}
	w.recount()
	w.Cost()
	w.startMakespan = w.makespan
	return w
}

// recount works the true state out afresh, which also clears rounding errors.
func (w *walker) recount() {
	clear(w.work)
	clear(w.count)
	w.costs, w.points, w.top = 0, 0, none
	for _, at := range w.taken {
		w.book(at, 1)
	}
	if w.side != nil {
		w.side.reset(w.taken)
	}
}

// book adds an option to the true state, or with a sign of -1 takes it away.
func (w *walker) book(at int32, sign int32) {
	o := &w.options[at]
	w.work[o.lane] += float64(sign) * o.time
	w.costs += float64(sign) * o.cost
	if o.lane != w.outside() {
		w.count[o.lane] += sign
	} else if w.space.points != nil {
		w.points += float64(sign) * w.space.points[o.task]
	}
}

func (w *walker) finish(l int32) float64 {
	if w.count[l] == 0 {
		return 0
	}
	return w.lanes[l].ready + w.work[l]
}

// Cost implements [metasched.Walker].
func (w *walker) Cost() float64 {
	if w.top == none {
		w.top, w.makespan = 0, 0
		for l := range w.outside() {
			if finish := w.finish(l); finish > w.makespan {
				w.top, w.makespan = l, finish
			}
		}
	}
	response := 0.0
	if w.side != nil {
		response = w.side.response
	}
	return w.total(w.makespan, response, w.costs, w.points)
}

// CopyTo implements [metasched.Walker].
func (w *walker) CopyTo(x []int) {
	for i, at := range w.taken {
		x[i] = int(at - w.first[i])
	}
}

// Accept implements [metasched.Walker].
func (w *walker) Accept() {
	for _, e := range w.chain.links[:w.chain.length] {
		i := w.options[e.option].task
		from := w.taken[i]
		source := w.options[from].lane
		w.removeExits(i)
		w.book(from, -1)
		w.springs[source].add(-e.out)
		w.taken[i] = e.option
		w.springs[e.to].add(e.in)
		w.book(e.option, 1)
		w.addExits(i)
		if w.side != nil {
			w.side.move(from, e.option)
		}
		if source == w.top {
			w.top = none
		} else if finish := w.finish(e.to); w.top != none && finish > w.makespan {
			w.top, w.makespan = e.to, finish
		}
	}
}
