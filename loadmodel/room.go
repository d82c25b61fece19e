package loadmodel

import (
	"maps"
	"math"
	"slices"
)

// amounts holds CPU, memory, and then each further resource that a waiting job asks for.
type amounts []float64

// askedResources lists the further resources that jobs ask for and nodes have.
func askedResources(jobs []Job, pools []*pool) []string {
	asked := map[string]bool{}
	for i := range jobs {
		for name, amount := range jobs[i].Demand.Other {
			asked[name] = asked[name] || amount > 0
		}
	}
	present := map[string]bool{}
	for _, p := range pools {
		if p.kind == furtherResource && asked[p.name] {
			present[p.name] = true
		}
	}
	return slices.Sorted(maps.Keys(present))
}

// amountsOf takes the names of the further resources.
func amountsOf(cpu, memory float64, further map[string]float64, names []string) amounts {
	a := append(make(amounts, 0, 2+len(names)), cpu, memory)
	for _, name := range names {
		a = append(a, further[name])
	}
	return a
}

func (a amounts) covers(demand amounts) bool {
	for r, amount := range a {
		if amount < demand[r] {
			return false
		}
	}
	return true
}

// A demand is what a job needs on each of its nodes.
type demand struct {
	amounts   amounts
	exclusive bool
}

// A room is a node as the waiting jobs see it.
type room struct {
	member   *member
	capacity amounts
	free     amounts // what its work and the jobs placed so far have left
	empty    bool
	closed   bool // it has no sample, or an exclusive job has taken it
}

func newRoom(m *member, names []string) *room {
	r := &room{
		member:   m,
		capacity: amountsOf(m.cpu, m.memory, m.further, names),
		empty:    !m.state.working() || m.usage.CPU == 0,
		closed:   m.state.working() && !m.measured,
	}
	for i := range r.capacity {
		r.capacity[i] *= 1 + roundoff
	}
	r.free = slices.Clone(r.capacity)
	if m.state.working() {
		for i, use := range amountsOf(m.usage.CPU, m.usage.Memory, m.usage.Other, names) {
			r.free[i] -= use * r.capacity[i] / (1 + roundoff)
		}
	}
	return r
}

func (r *room) fits(d demand) bool {
	return !r.closed && (r.empty || !d.exclusive) && r.free.covers(d.amounts)
}

// copies returns how many times, up to a limit, a demand that fits does so.
func (r *room) copies(d demand, limit int) int {
	if d.exclusive {
		return 1
	}
	for i, amount := range d.amounts {
		if amount > 0 && r.free[i]/amount < float64(limit) {
			limit = int(math.Floor(r.free[i] / amount))
		}
	}
	return limit
}

func (r *room) take(d demand, copies int) {
	for i, amount := range d.amounts {
		r.free[i] = max(0, r.free[i]-float64(copies)*amount)
	}
	r.empty = false
	r.closed = d.exclusive
}
