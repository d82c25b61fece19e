package loadmodel

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// roundoff is the relative error that is forgiven in sums of capacity.
const roundoff = 1e-9

type resourceKind int

const (
	furtherResource resourceKind = iota
	blendedLoad                  // equation 1, weighted by each node's CPU
	processors
	memory
)

type resource struct {
	kind resourceKind
	name string // of a further resource
}

type poolKey struct {
	partition string
	resource
}

// A pool is one resource of one partition. Its amounts are in the resource's units.
type pool struct {
	poolKey
	totals

	raw, filtered float64 // the share of the sampled capacity that is in use
	filter        Filter
	filterBase    float64 // the capacity that shared the filter's load

	// A sleep must leave room for these amounts of work.
	present float64 // if every node without a sample is full
	peak    float64 // the most within Patience, or that recurs

	recent, recurring history
	bursts            bursts
	surge             surge
	growth            growth
}

// totals are a pool's sums at one step.
type totals struct {
	members        int
	active, waking float64 // capacity; waking nodes count if they are expected in time
	leaving        float64 // the active capacity that this step has sent to sleep, or does not rely on
	sampled, used  float64 // capacity and use of the active nodes that have a fresh sample
	draining       float64 // use of the draining nodes that have one
	assigned       float64 // use of the waking nodes that have one
	unknown        float64 // capacity of the active and draining nodes that have none
}

func newPool(key poolKey) *pool {
	return &pool{
		poolKey: key,
		bursts:  bursts{lastBrief: never},
		surge:   surge{lastSeen: never},
		growth:  growth{lastSeen: never},
	}
}

// add takes a member's capacity, and the fraction of it that is in use if the member is measured.
func (t *totals) add(m *member, capacity, use float64) {
	t.members++
	switch {
	case m.state == Active && m.measured:
		t.active += capacity
		t.sampled += capacity
		t.used += use * capacity
	case m.state == Active:
		t.active += capacity
		t.unknown += capacity
	case m.state == Draining && m.measured:
		t.draining += use * capacity
	case m.state == Draining:
		t.unknown += capacity
	case m.state == Waking && !m.late:
		t.waking += capacity
		if m.measured {
			t.assigned += use * capacity
		}
	}
}

// expected is the capacity once the waking nodes have arrived.
func (t *totals) expected() float64 { return t.active + t.waking }

// load is the figure by which the marks judge a sleep.
func (p *pool) load() float64 {
	if p.onlyWhenSaturated() {
		return p.raw
	}
	return max(p.raw, p.filtered)
}

// measure turns the totals into loads, and adds them to the pool's history.
func (p *pool) measure(now time.Time, settings *Settings) {
	p.updateFilter(settings.FilterScale)

	work := p.load()*p.active + p.draining
	span := min(*settings.Recurrence, longestRecurrence)
	p.recent.add(now, work, *settings.Patience)
	p.recurring.add(now, work, recurrences*span)
	p.present = p.load()*p.sampled + p.draining + p.unknown
	p.peak = max(p.present, p.recent.highest(now, *settings.Patience), p.recurring.reachedInEachSpan(now, span))

	if known := p.sampled > 0 || p.active == 0; known {
		p.growth.add(now, p.allocated(), settings.WakeTimeout)
	}
}

func (p *pool) updateFilter(scale float64) {
	if p.sampled == 0 {
		p.raw = 0
		p.filtered = 0
		p.filter.primed = false
		return
	}
	// The same work on fewer nodes is a higher load. That jump is no noise, and a
	// filter that lagged behind it would sleep node after node.
	p.filter.output = min(1, p.filter.output*p.filterBase/p.active)
	p.filter.Scale = scale
	p.filterBase = p.active
	p.raw = min(1, p.used/p.sampled)
	p.filtered = p.filter.update(p.raw)
}

type poolTable map[poolKey]*pool

// get makes the pool if need be.
func (t poolTable) get(key poolKey) *pool {
	p := t[key]
	if p == nil {
		p = newPool(key)
		t[key] = p
	}
	return p
}

func (t poolTable) reset() {
	for _, p := range t {
		p.totals = totals{}
	}
}

// dropEmpty forgets the partitions and resources that have gone.
func (t poolTable) dropEmpty() {
	maps.DeleteFunc(t, func(_ poolKey, p *pool) bool { return p.members == 0 })
}

// sorted puts the pools of fewer nodes first, since a node that is woken for one of them serves the larger ones too.
func (t poolTable) sorted() []*pool {
	return slices.SortedFunc(maps.Values(t), func(a, b *pool) int {
		return cmp.Or(
			cmp.Compare(a.members, b.members),
			cmp.Compare(a.partition, b.partition),
			cmp.Compare(a.kind, b.kind),
			cmp.Compare(a.name, b.name),
		)
	})
}
