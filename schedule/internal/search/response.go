package search

// A responseTime tracks the sum of finish times while a walker moves tasks.
//
// With shortest first, that sum is Σ (ready + time) over tasks plus Σ min(time, time) over
// the pairs that share a slot. A Fenwick tree over each slot's options, by time, gives one
// task's part of it in logarithmic time.
type responseTime struct {
	space     *Space
	sum       float64
	tree      []subtotal
	slotStart []int32 // where each slot's options begin in the space's byTime, and in tree
	tasks     []int32 // in each slot
	weight    float64 // the energy of a unit of the sum
}

type subtotal struct{ time, count float64 }

func newResponseTime(s *Space, typical float64) *responseTime {
	r := &responseTime{
		space:     s,
		tree:      make([]subtotal, len(s.options)),
		slotStart: make([]int32, len(s.slots)+1),
		tasks:     make([]int32, len(s.slots)),
		weight:    s.model.Response / typical,
	}
	for _, o := range s.options {
		r.slotStart[o.slot+1]++
	}
	for l := range s.slots {
		r.slotStart[l+1] += r.slotStart[l]
	}
	return r
}

func (r *responseTime) reset(taken []int32) {
	clear(r.tree)
	clear(r.tasks)
	r.sum = 0
	for _, at := range taken {
		r.enter(at)
	}
}

// move takes a task from one option to another, and returns the change in energy.
func (r *responseTime) move(from, to int32) float64 {
	before := r.sum
	if r.placed(from) {
		r.sum -= r.delay(from)
		r.update(from, -1)
	}
	r.enter(to)
	return (r.sum - before) * r.weight
}

// preview returns what move would, without moving.
func (r *responseTime) preview(from, to int32) float64 {
	change := 0.0
	if r.placed(from) {
		change -= r.delay(from)
	}
	if r.placed(to) {
		change += r.delay(to) + r.space.options[to].time
	}
	return change * r.weight
}

// placed reports whether an option is a real slot.
func (r *responseTime) placed(at int32) bool {
	return r.space.options[at].slot != r.space.unplacedSlot()
}

func (r *responseTime) enter(at int32) {
	if r.placed(at) {
		r.update(at, 1)
		r.sum += r.delay(at)
	}
}

// delay returns the slot's ready time plus Σ min(time of option, time of task) over
// the tasks in the option's slot.
func (r *responseTime) delay(at int32) float64 {
	o := &r.space.options[at]
	tree := r.tree[r.slotStart[o.slot]:]
	var shorter subtotal
	for k := r.space.rank[at] - r.slotStart[o.slot] + 1; k > 0; k &= k - 1 {
		shorter.time += tree[k-1].time
		shorter.count += tree[k-1].count
	}
	return r.space.slots[o.slot].ready + shorter.time + o.time*(float64(r.tasks[o.slot])-shorter.count)
}

// update adds an option to its slot's tree, or with a sign of -1 takes it away.
func (r *responseTime) update(at int32, sign int32) {
	o := &r.space.options[at]
	tree := r.tree[r.slotStart[o.slot]:r.slotStart[o.slot+1]]
	r.tasks[o.slot] += sign
	for k := r.space.rank[at] - r.slotStart[o.slot] + 1; int(k) <= len(tree); k += k & -k {
		tree[k-1].time += float64(sign) * o.time
		tree[k-1].count += float64(sign)
	}
}
