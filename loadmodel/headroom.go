package loadmodel

import (
	"math"
	"time"
)

// This file sizes a pool whose queue is known. Work that finds no room is then seen, and only waits for a wake.
// So spare capacity need not be a share of the load, but should match how fast the work grows.

const (
	// growthMemory is the time in which the weight of a rise in the work falls by a factor of e.
	growthMemory = 8 * time.Hour
	// The typical rise is at most the highest of the last quietTime, so that a busy day keeps no nodes on at night.
	quietTime = time.Hour
	// sleepMargin is how many times the wanted spare capacity a sleep must leave, so that the next job undoes none.
	sleepMargin = 2
)

// growth estimates how much a pool's work rises in the time that a wake takes.
type growth struct {
	work, rises     history
	squares, weight float64 // exponential means of the squared rise, and of 1
	lastSeen        time.Time
}

func (g *growth) add(now time.Time, work float64, wakeTime time.Duration) {
	g.work.add(now, work, wakeTime)
	rise := work - g.work.lowest()
	g.rises.add(now, rise, quietTime)
	if !g.lastSeen.Equal(never) {
		gain := -math.Expm1(-now.Sub(g.lastSeen).Hours() / growthMemory.Hours())
		g.squares += gain * (rise*rise - g.squares)
		g.weight += gain * (1 - g.weight)
	}
	g.lastSeen = now
}

// typical returns the root mean square of the rises.
func (g *growth) typical(now time.Time) float64 {
	if g.weight == 0 {
		return 0
	}
	return min(math.Sqrt(g.squares/g.weight), g.rises.highest(now, quietTime))
}

// allocated is the work on all of a pool's nodes. Active ones without a sample count as the others do.
func (p *pool) allocated() float64 { return p.raw*p.active + p.draining + p.assigned }

// headroom returns the spare capacity that a pool should have. The blended load needs none beyond its parts'.
func (s *step) headroom(p *pool) float64 {
	if p.kind == blendedLoad {
		return 0
	}
	return *s.settings.Headroom * p.growth.typical(s.now)
}

// wakeForHeadroom rounds the spare capacity to whole nodes, so that a rare small job keeps no large node awake.
func (s *step) wakeForHeadroom(p *pool) {
	wanted := p.allocated() - p.draining + s.headroom(p)
	if p.expected() >= wanted {
		return
	}
	for _, m := range s.wakeOrder() {
		if capacity := m.capacityIn(p); capacity > 0 && p.expected()+capacity/2 < wanted {
			s.wake(m, KeepingHeadroom, "")
		}
	}
}

// enoughByHeadroom judges the sleep of a node of the given capacity. Nodes that are still waking are not counted
// on, since the next job would have to wait for them.
func (s *step) enoughByHeadroom(p *pool, capacity, remaining, peak float64) bool {
	if p.kind == blendedLoad {
		return true
	}
	spare := remaining - p.allocatedAwake()
	return peak <= remaining+roundoff*p.active && spare+capacity/2 >= sleepMargin*s.headroom(p)
}

func (p *pool) allocatedAwake() float64 { return p.used + p.draining + p.unknown }

// listRank orders the nodes that do no work as they are listed, which keeps those that are awake at the front.
// A scheduler that takes the first node that fits, as Slurm does, would otherwise give a job to one that
// still boots while a spare one is ready.
func (s *step) listRank(m *member) int {
	if atWork := m.state.working() && !m.isEmpty(); atWork || !s.byHeadroom {
		return -1
	}
	return m.position
}
