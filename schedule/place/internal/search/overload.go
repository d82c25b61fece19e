package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// An overload search empties one node, or places one more task, at the price of overloading others. It then moves and swaps tasks
// until no node is overloaded. At a local minimum, the weight of what stays overloaded rises, as in the breakout
// method (Morris, 1993). It moves only the plain tasks: new ones, without cards or rules.
type overloadSearch struct {
	model *model.Model
	state *state.State
	rng   *rand.Rand

	fixed []bool // by task: whether it is not plain

	// Vectors have only the resources that plain tasks demand.
	resources []int
	demand    []float64 // by task and resource
	scale     []float64

	// The current attempt:
	nodes          []int
	on             [][]int   // by node
	excess, weight []float64 // by node and resource; the excess is below 0 where there is room
	cost           []float64 // by node
	overloaded     []int
	work, patience int64

	rest, pair []float64 // scratch
}

func plain(t *model.Task) bool {
	return t.Current == model.None && t.Cards == 0 && len(t.Roles) == 0 && !t.Unplaceable
}

func newOverloadSearch(s *state.State, rng *rand.Rand) *overloadSearch {
	m := s.Model
	o := &overloadSearch{model: m, state: s, rng: rng, on: make([][]int, len(m.Nodes)), cost: make([]float64, len(m.Nodes)), patience: firstPatience}
	totals, count := make([]float64, m.Resources), 0.0
	for i := range m.Tasks {
		if o.fixed = append(o.fixed, !plain(&m.Tasks[i])); !o.fixed[i] {
			for _, n := range m.Tasks[i].Needs {
				totals[n.Resource] += float64(n.Amount)
			}
			count++
		}
	}
	for r, total := range totals {
		if total > 0 {
			o.resources, o.scale = append(o.resources, r), append(o.scale, count/total)
		}
	}
	if len(o.resources) > mostResources {
		o.resources = nil
	}
	dims := len(o.resources)
	o.demand, o.excess, o.weight = make([]float64, len(m.Tasks)*dims), make([]float64, len(m.Nodes)*dims), make([]float64, len(m.Nodes)*dims)
	o.rest, o.pair = make([]float64, dims), make([]float64, dims)
	for i := range m.Tasks {
		for _, n := range m.Tasks[i].Needs {
			if k := slices.Index(o.resources, n.Resource); k >= 0 {
				o.of(o.demand, i)[k] = float64(n.Amount)
			}
		}
	}
	return o
}

func (o *overloadSearch) isFixed(i int) bool { return o.fixed[i] }

func (o *overloadSearch) of(table []float64, row int) []float64 {
	return table[row*len(o.resources):][:len(o.resources)]
}

// begin starts an attempt from the state, and reports whether there is one worth making.
func (o *overloadSearch) begin() bool {
	s, m := o.state, o.model
	o.nodes, o.overloaded, o.work = append(o.nodes[:0], s.InUse.Items()...), o.overloaded[:0], 0
	var homeless []int
	switch waiting := slices.DeleteFunc(slices.Clone(s.Waiting.Items()), o.isFixed); {
	case len(o.resources) == 0:
		return false
	case len(waiting) > 0: // the smallest is the likeliest to fit
		o.nodes, homeless = append(o.nodes, s.Empty.Items()...), []int{slices.MaxFunc(waiting, m.MoreConstrainedFirst)}
	case m.Balance:
		return false
	default:
		victim := o.victim()
		if victim == model.None {
			return false
		}
		o.nodes, homeless = slices.DeleteFunc(o.nodes, func(j int) bool { return j == victim }), s.On[victim]
	}

	room := make([]float64, len(o.resources))
	for _, j := range o.nodes {
		o.on[j], o.cost[j] = slices.DeleteFunc(append(o.on[j][:0], s.On[j]...), o.isFixed), 0
		for k, r := range o.resources {
			free := float64(max(s.Free(j)[r], 0))
			o.of(o.excess, j)[k], o.of(o.weight, j)[k], room[k] = -free, o.scale[k], room[k]+free
		}
	}
	for _, i := range homeless {
		best, least := model.None, math.Inf(1)
		for _, j := range o.nodes {
			if rise := o.costWith(j, o.of(o.demand, i)) - o.cost[j]; rise < least && m.CouldHold(i, j) {
				best, least = j, rise
			}
		}
		for k, amount := range o.of(o.demand, i) {
			room[k] -= amount
		}
		if best == model.None || slices.Min(room) < 0 {
			return false
		}
		o.shift(i, best, +1)
	}
	return true
}

// victim returns a node of plain tasks that has little load for its cost, or None.
func (o *overloadSearch) victim() int {
	best, least := model.None, math.Inf(1)
	for _, j := range o.state.InUse.Items() {
		n, load := &o.model.Nodes[j], 0.0
		if n.AlwaysInUse || n.Cost == 0 {
			continue
		}
		// What is free counts half: a small node is the better loss, since the room that it takes away is less.
		for r, free := range o.state.Free(j) {
			load += (float64(n.Free[r]) - float64(free)/2) * o.model.Weight(r)
		}
		if key := load / n.Cost * (1 + victimNoise*o.rng.Float64()); key < least && !slices.ContainsFunc(o.state.On[j], o.isFixed) {
			best, least = j, key
		}
	}
	return best
}

// costWith returns a node's weighted overload if its load changed by so much.
func (o *overloadSearch) costWith(j int, change []float64) (cost float64) {
	weight := o.of(o.weight, j)
	for k, excess := range o.of(o.excess, j) {
		cost += weight[k] * positive(excess+change[k])
	}
	return cost
}

// positive is max(x, 0) without a branch.
func positive(x float64) float64 { return (x + math.Abs(x)) / 2 }

// shift puts a task on a node (+1), or takes it off (-1).
func (o *overloadSearch) shift(i, j int, sign float64) {
	if sign > 0 {
		o.on[j] = append(o.on[j], i)
	} else {
		at := slices.Index(o.on[j], i)
		o.on[j] = slices.Delete(o.on[j], at, at+1)
	}
	for k, amount := range o.of(o.demand, i) {
		o.of(o.excess, j)[k] += sign * amount
	}
	o.price(j)
}

func (o *overloadSearch) price(j int) {
	was := o.cost[j] > 0
	clear(o.pair)
	if o.cost[j] = o.costWith(j, o.pair); was && o.cost[j] == 0 {
		at := slices.Index(o.overloaded, j)
		o.overloaded = slices.Delete(o.overloaded, at, at+1)
	} else if !was && o.cost[j] > 0 {
		o.overloaded = append(o.overloaded, j)
	}
}

// An exchange sends a task to a node, which sends one back unless that is None.
type exchange struct {
	task, node, back int
	gain             float64
}

// step makes the best exchange of an overloaded node with some others, or else raises its weights. It returns its work.
func (o *overloadSearch) step() (work int64) {
	a := o.overloaded[o.rng.IntN(len(o.overloaded))]
	best, first := exchange{task: model.None, gain: o.cost[a] * 1e-9}, o.rng.IntN(len(o.nodes))
	for k := 0; k < len(o.nodes) && work < stepWork && best.gain < o.cost[a]; k++ {
		if b := o.nodes[(first+k)%len(o.nodes)]; b != a {
			work += o.offer(a, b, &best)
		}
	}
	if best.task == model.None {
		for k, excess := range o.of(o.excess, a) {
			if excess > 0 {
				o.of(o.weight, a)[k] += o.scale[k] * weightStep
			}
		}
		o.price(a)
		if o.rng.Float64()*float64(len(o.nodes))*decayEvery < 1 {
			o.decay()
		}
		return work + 1
	}
	o.shift(best.task, a, -1)
	if o.shift(best.task, best.node, +1); best.back != model.None {
		o.shift(best.back, best.node, -1)
		o.shift(best.back, a, +1)
	}
	return work + 1
}

// decay halves what the weights have gained.
func (o *overloadSearch) decay() {
	for _, j := range o.nodes {
		for k, weight := range o.of(o.weight, j) {
			o.of(o.weight, j)[k] = (weight + o.scale[k]) / 2
		}
		o.price(j)
	}
}

// offer looks for a better exchange between two nodes, and returns how many it tried.
func (o *overloadSearch) offer(a, b int, best *exchange) (tried int64) {
	excessA, weightA, excessB, weightB := o.of(o.excess, a), o.of(o.weight, a), o.of(o.excess, b), o.of(o.weight, b)
	now := o.cost[a] + o.cost[b]
	for _, i := range o.sample(a) {
		out, backs := o.of(o.demand, i), o.sample(b)
		for at := -1; at < len(backs); at++ {
			back, in := model.None, o.rest // which is all 0
			if at >= 0 {
				back = backs[at]
				in = o.of(o.demand, back)
			}
			gain := now
			for k := 0; k < len(out) && gain > best.gain; k++ {
				change := out[k] - in[k]
				gain -= weightA[k]*positive(excessA[k]-change) + weightB[k]*positive(excessB[k]+change)
			}
			if gain > best.gain && o.model.Allows(i, b) && (back == model.None || o.model.Allows(back, a)) {
				*best = exchange{i, b, back, gain}
			}
		}
		tried += int64(len(backs) + 1)
	}
	return tried + 1
}

// sample returns a node's tasks, or some if it has many.
func (o *overloadSearch) sample(j int) []int {
	tasks := o.on[j]
	if len(tasks) <= mostSampled {
		return tasks
	}
	return tasks[o.rng.IntN(len(tasks)-mostSampled+1):][:mostSampled]
}

// advance works on for so long. It reports whether the attempt is over, and then a success has changed the state.
func (o *overloadSearch) advance(quota int64) (over bool) {
	for end := o.work + quota; len(o.overloaded) > 0 && o.work < end; {
		o.work += o.step()
	}
	if len(o.overloaded) > 0 {
		if o.work > o.patience {
			o.patience *= 2
			return true
		}
		return false
	}
	s := o.state
	for _, j := range o.nodes {
		for _, i := range o.on[j] {
			if s.Node[i] != j {
				s.Put(i, j, 0)
			}
		}
	}
	// Sums past 2⁵³ were rounded.
	if slices.ContainsFunc(o.nodes, func(j int) bool {
		return slices.ContainsFunc(o.resources, func(r int) bool { return s.Free(j)[r] < min(o.model.Nodes[j].Free[r], 0) })
	}) {
		s.Undo(0)
	}
	s.Commit()
	return true
}
