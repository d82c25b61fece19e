package loadmodel

import (
	"maps"
	"slices"
	"time"
)

// A member is what the controller knows of a node.
type member struct {
	name  string
	state State
	since time.Time // when the state was first seen, or a stuck wake last repeated
	turn  uint64    // among the nodes in the same state; the lowest came first
	late  bool      // its present wake has timed out at least once

	failedSleeps, stuckDrains int       // since it last fell asleep
	failedWakes               int       // since it was last active
	failedAt                  time.Time // when an action on it last had no effect
	neededAt                  time.Time // when a waiting job last needed it

	sampledAt          time.Time
	usage              Usage
	load               float64
	busy, previousBusy float64 // its load, or its use of a further resource if that is more

	// The rest holds for one step.
	position    int // in the list of nodes
	cpu, memory float64
	further     map[string]float64 // none is 0
	described   bool               // it states a capacity or its power
	watts       float64            // that it would save asleep, for each unit of CPU
	keepAwake   bool
	measured    bool // it has a fresh sample
	ordered     bool
	shares      []share
}

// A share is a node's capacity in a pool.
type share struct {
	pool     *pool
	capacity float64
}

// describe takes a node's capacity, and its power at the given utilization.
func (m *member) describe(node *Node, utilization float64) {
	further := node.Capacity.further()
	if !maps.Equal(further, m.further) {
		m.sampledAt = never // it measured other resources
	}
	m.further = further
	m.cpu, m.memory = node.Capacity.basic()
	m.described = node.Power != nil || node.Capacity.CPU > 0 || node.Capacity.Memory > 0 || len(further) > 0
	m.keepAwake = node.KeepAwake
	m.watts = 0
	if node.Power != nil {
		power := node.Power.filled()
		m.watts = (power.at(utilization) - power.asleep) / m.cpu
	}
}

// recordSample keeps a sample unless a newer one is known.
func (m *member) recordSample(sample *Sample, cpuWeight float64) {
	if sample.Time.Before(m.sampledAt) {
		return
	}
	m.usage = sample.Usage
	m.usage.Other = maps.Clone(sample.Usage.Other)
	m.load = m.usage.load(cpuWeight)

	busy := max(m.load, m.furtherUse())
	switch {
	case m.sampledAt.Equal(never):
		m.previousBusy = busy
	case sample.Time.After(m.sampledAt):
		m.previousBusy = m.busy
	}
	m.busy = busy
	m.sampledAt = sample.Time
}

// furtherUse is the highest use of any further resource.
func (m *member) furtherUse() (highest float64) {
	for _, use := range m.usage.Other {
		highest = max(highest, use)
	}
	return highest
}

// joinPools adds the member to a pool for each of its partitions and resources.
func (m *member) joinPools(pools poolTable, node *Node) {
	m.shares = m.shares[:0]
	partitions := node.Partitions
	if len(partitions) == 0 {
		partitions = []string{""}
	}
	for i, partition := range partitions {
		if slices.Contains(partitions[:i], partition) {
			continue
		}
		join := func(r resource, capacity, use float64) {
			p := pools.get(poolKey{partition, r})
			p.add(m, capacity, use)
			m.shares = append(m.shares, share{p, capacity})
		}
		join(resource{kind: blendedLoad}, m.cpu, m.load)
		join(resource{kind: processors}, m.cpu, m.usage.CPU)
		join(resource{kind: memory}, m.memory, m.usage.Memory)
		for name, capacity := range m.further {
			join(resource{furtherResource, name}, capacity, m.usage.Other[name])
		}
	}
}

// capacityIn returns 0 if the member is not in the pool.
func (m *member) capacityIn(p *pool) float64 {
	for _, s := range m.shares {
		if s.pool == p {
			return s.capacity
		}
	}
	return 0
}
