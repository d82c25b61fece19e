package schedule

import (
	"math"

	"github.com/metasched/metasched"
)

// A walker anneals a plan. Makespan is a plateau, which most moves leave as it is,
// so the walker's energy is instead
//
//	Σ energy of the options taken  +  Σ penalty of each lane's excess over a target.
//
// The penalty starts soft, so that even long tasks move freely and settle where the
// prices want them. As it stiffens, tasks freeze from the longest down, and the
// short ones that still move level the loads.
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

	startMakespan float64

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
}

// A spring is a lane's penalty. With z its excess, in sizes, the penalty is
// 2·slope·z above the target, plus curve·z² on both sides.
type spring struct {
	excess, penalty float64
	slope, curve    float64
}

func (s *spring) at(excess float64) float64 {
	return s.slope*(excess+math.Abs(excess)) + s.curve*excess*excess
}

func (s *spring) add(size float64) {
	s.excess += size
	s.penalty = s.at(s.excess)
}

// An exit is the move of a task from its lane to another of its options.
type exit struct {
	option, to      int32
	out, in, energy float64 // the two sizes, and the change in the options' energy
}

func (g *guide) newWalker(x []int) metasched.Walker {
	lanes := len(g.lanes)
	w := &walker{
		guide: g, taken: make([]int32, len(x)), reach: make([]int32, len(x)),
		work: make([]float64, lanes), count: make([]int32, lanes),
		springs: make([]spring, lanes), exits: make([][]exit, lanes), exitAt: make([]int32, len(g.options)),
		stiffness: make([]float64, lanes), overs: make([]int32, lanes),
	}
	w.chain.visited = make([]bool, lanes)
	for l := range w.stiffness {
		w.stiffness[l] = 1
	}
	g.decode(x, make([]int64, len(g.room)), func(i int, at int32) {
		for w.taken[i] = at; at == none; {
			if w.taken[i] = max(w.taken[i]+1, g.first[i]); g.options[w.taken[i]].lane == g.outside() {
				break
			}
		}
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

// Temperatures implements [metasched.GuidedWalker].
func (w *walker) Temperatures() (start, end float64) {
	return hotTemperature * w.market.grain(), coldTemperature * w.market.grain()
}

// Begin implements [metasched.GuidedWalker].
func (w *walker) Begin(stage metasched.Stage) {
	between := func(hot, cold float64) float64 { return hot * math.Pow(cold/hot, stage.Cooled) }
	w.temperature = stage.Temperature
	w.recount()
	w.adapt()
	w.listExits(between(hotReach, coldReach) * w.market.reach())

	target := w.target(between(hotEase, coldEase), w.objectiveIn(stage.Best)*second)
	slope, curve := w.weight*between(hotSlope, coldSlope)/2, w.weight*between(hotCurve, coldCurve)
	for l := range w.springs {
		s := &w.springs[l]
		*s = spring{slope: slope * w.stiffness[l], curve: curve * w.worth[l] * w.worth[l]}
		s.add(w.rate[l] * (w.lanes[l].ready + w.work[l] - target))
	}
}

// target returns the makespan to aim at: a share of the way from what the relaxation
// promises to what the best plan so far has.
func (w *walker) target(ease, best float64) float64 {
	if w.makespanWeight == 0 {
		return w.aim
	}
	room := max(best-w.market.bound, 0) / w.makespanWeight
	if w.hasPairCosts() || w.Objective.Response > 0 || w.crowded {
		// Part of the gap lies in other terms, which the start's makespan leaves out.
		return w.aim + min(ease, 1)*min(room, max(w.startMakespan-w.aim, 0)+room*leastRoom)
	}
	return min(w.aim+ease*room, best/w.makespanWeight-w.unit)
}

// sample notes which lanes are over the target.
func (w *walker) sample() {
	w.untilSample = max(len(w.springs), 16)
	w.samples++
	for l := range w.springs {
		if w.springs[l].excess > 0 && w.count[l] > 0 {
			w.overs[l]++
		}
	}
}

func (w *walker) adapt() {
	if w.samples == 0 {
		return
	}
	mean := 0.0
	for _, overs := range w.overs {
		mean += float64(overs) / float64(w.outside())
	}
	for l, overs := range w.overs {
		w.stiffness[l] = math.Exp((1-forgetting)*math.Log(w.stiffness[l]) + adaptation*(float64(overs)-mean)/float64(w.samples))
	}
	clear(w.overs)
	w.samples = 0
}

// listExits limits each task to the options of at most the given regret, and those
// up to its own, and lists the exits.
func (w *walker) listExits(most float64) {
	for l := range w.exits {
		w.exits[l] = w.exits[l][:0]
	}
	w.movable = w.movable[:0]
	least := int32(w.market.searchSelection().least)
	for i, at := range w.taken {
		reach := at + 1
		for reach < w.first[i+1] && (w.hints[reach].regret <= most || reach-w.first[i] < least && w.hints[reach].regret < infinity) {
			reach++
		}
		w.reach[i] = reach
		if reach-w.first[i] > 1 {
			w.movable = append(w.movable, int32(i))
			w.addExits(int32(i))
		}
	}
}

func (w *walker) exitTo(from, to int32) exit {
	a, b := &w.hints[from], &w.hints[to]
	return exit{option: to, to: w.options[to].lane, out: a.size, in: b.size, energy: b.energy - a.energy}
}

func (w *walker) addExits(i int32) {
	from := w.taken[i]
	l := w.options[from].lane
	exits := w.exits[l]
	for to := w.first[i]; to < w.reach[i]; to++ {
		if to != from {
			w.exitAt[to] = int32(len(exits))
			exits = append(exits, w.exitTo(from, to))
		}
	}
	w.exits[l] = exits
}

func (w *walker) removeExits(i int32) {
	from := w.taken[i]
	l := w.options[from].lane
	exits := w.exits[l]
	for to := w.first[i]; to < w.reach[i]; to++ {
		if to != from {
			last := exits[len(exits)-1]
			exits[w.exitAt[to]], w.exitAt[last.option] = last, w.exitAt[to]
			exits = exits[:len(exits)-1]
		}
	}
	w.exits[l] = exits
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
