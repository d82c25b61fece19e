package clustersim

import (
	"math"
	"slices"
	"time"
)

// Greedy returns the earliest-finish master. It takes the jobs in order of arrival and
// keeps choosing the task and the slot, free or not, with the earliest predicted finish.
// Only the tasks that get a free slot start, and it decides afresh after every event,
// so a wrong prediction binds nothing.
//
// It predicts as the dispatcher does, from reported hardware, learnt run times, crowding,
// transfers and observed failures, and passes over a worker that has missed a heartbeat.
func Greedy() Master { return newBaseline(newGreedy(), false) }

// GreedyShortestFirst returns [Greedy] with the jobs in order of their queued work.
func GreedyShortestFirst() Master { return newBaseline(newGreedy(), true) }

type greedy struct {
	forecast
	decided   time.Time
	valid     bool
	decisions int
	lanes     []lane
	idle      int // slots that are free now and have no task yet
	starts    map[*host][]*item
}

func newGreedy() *greedy {
	return &greedy{forecast: newForecast(), starts: map[*host][]*item{}}
}

func (g *greedy) changed() { g.valid = false }

func (g *greedy) ended(now time.Time, p *placed, succeeded bool) {
	g.learn(now, p, succeeded)
	g.changed()
}

func (g *greedy) pick(b *baseline, now time.Time, h *host) *item {
	if !g.valid || !now.Equal(g.decided) {
		g.valid, g.decided = true, now
		g.decisions++
		clear(g.starts)
		g.survey(b.hosts)
		g.decide(b, now, MapPool)
		g.decide(b, now, ReducePool)
	}
	starts := g.starts[h]
	if len(starts) == 0 {
		return nil
	}
	g.starts[h] = starts[1:]
	return starts[0]
}

// A lane is one host's slots in a pool, while tasks are dealt.
type lane struct {
	*host
	free []float64 // the seconds until each slot is free, rising
	idle int

	// For the stage that is being dealt: the tasks whose input the host holds, and
	// the expected time of one of those and of any other.
	local     []*item
	near, far float64
}

// decide deals a pool's queue until every free slot has a task.
func (g *greedy) decide(b *baseline, now time.Time, pool string) {
	queued := 0
	for _, w := range b.queue {
		if w.Pool == pool {
			queued += w.queued
		}
	}
	if queued == 0 {
		return
	}
	slots := g.listLanes(b, now, pool)
	g.load[pool] = min(float64(queued+slots-g.idle)/float64(slots), 1)
	for _, w := range b.ordered() {
		if w.Pool == pool && w.queued > 0 && g.idle > 0 {
			g.deal(b, w)
		}
	}
}

// listLanes returns the number of slots in the lanes.
func (g *greedy) listLanes(b *baseline, now time.Time, pool string) (slots int) {
	g.lanes, g.idle = slices.Grow(g.lanes[:0], len(b.hosts)), 0
	for _, h := range b.hosts {
		count := h.Pools[pool]
		if !h.present || count == 0 || now.Sub(h.heard) > Heartbeat {
			continue
		}
		g.lanes = g.lanes[:len(g.lanes)+1]
		l := &g.lanes[len(g.lanes)-1]
		l.host, l.free = h, l.free[:0]
		for _, p := range h.running {
			if p.stage.Pool == pool {
				l.free = append(l.free, remaining(now, p))
			}
		}
		l.idle = count - len(l.free)
		l.free = append(l.free, make([]float64, l.idle)...)
		slices.Sort(l.free)
		g.idle, slots = g.idle+l.idle, slots+count
	}
	return slots
}

func (g *greedy) deal(b *baseline, w *waiting) {
	for k := range g.lanes {
		l := &g.lanes[k]
		t := g.terms(w, l.host)
		l.local, l.near, l.far = unstarted(&w.local[l.index]), t.expected(w, true), t.expected(w, false)
	}
	for _, it := range w.retries {
		g.give(func(l *lane) (*item, bool) {
			if b.shuns(it, l.host) {
				return nil, false
			}
			return it, l.holds(it)
		})
	}
	for fresh := unstarted(&w.fresh); g.idle > 0 && len(g.undealt(&fresh)) > 0; {
		g.give(func(l *lane) (*item, bool) {
			if len(g.undealt(&l.local)) > 0 {
				return l.local[0], true
			}
			return fresh[0], false
		})
	}
}

// undealt drops the tasks that have a slot from the front of a list, and returns it.
func (g *greedy) undealt(list *[]*item) []*item {
	for len(*list) > 0 && ((*list)[0].started || (*list)[0].dealt == g.decisions) {
		*list = (*list)[1:]
	}
	return *list
}

// give asks each lane for its candidate, and books the one that would finish first.
func (g *greedy) give(candidate func(*lane) (it *item, local bool)) {
	var best *lane
	var chosen *item
	earliest := math.Inf(1)
	for k := range g.lanes {
		l := &g.lanes[k]
		if l.free[0]+l.near >= earliest {
			continue
		}
		it, local := candidate(l)
		finish := l.free[0] + l.far
		if local {
			finish = l.free[0] + l.near
		}
		if it != nil && finish < earliest {
			best, chosen, earliest = l, it, finish
		}
	}
	if best == nil {
		return
	}
	chosen.dealt, best.free[0] = g.decisions, earliest
	slices.Sort(best.free)
	if best.idle > 0 {
		g.starts[best.host] = append(g.starts[best.host], chosen)
		best.idle--
		g.idle--
	}
}

// remaining predicts the seconds until p ends. One that is overdue is expected to need
// a part of its delay again.
func remaining(now time.Time, p *placed) float64 {
	predicted := p.attempt.Predicted.Seconds()
	left := predicted - now.Sub(p.began).Seconds()
	return max(left, -left/2, predicted/10)
}
