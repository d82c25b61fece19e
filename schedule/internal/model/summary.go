package model

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// A Summary holds what one pass over all pairs shows about each task and each node.
type Summary struct {
	// For each task:
	Fastest  []float64 // its shortest time; +Inf if it fits nowhere
	Earliest []float64 // its earliest finish
	Eligible []int     // how many nodes it can use
	OnlyNode []int     // the one node that it can use, or None

	// For each node:
	Slowness []float64 // relative to the other nodes; 0 if no task can use it
	Shortest []float64 // the least time of any task

	// TimeUnit divides every time, and so every makespan.
	TimeUnit float64
}

// minSlowness keeps a node on which tasks take no time apart from one that no task can use.
const minSlowness = 1e-12

func summarize(m *Model, c clock.Clock) (Summary, error) {
	s := Summary{
		Fastest:  make([]float64, m.Tasks),
		Earliest: make([]float64, m.Tasks),
		Eligible: make([]int, m.Tasks),
		OnlyNode: make([]int, m.Tasks),
		Slowness: make([]float64, m.Nodes),
		Shortest: slices.Repeat([]float64{infinity}, m.Nodes),
	}
	ready := m.ReadyTimes()
	blocks := make([]columnSums, m.Blocks(m.Tasks))
	m.EachRow(c, m.AllTasks(), func(block int) RowVisitor {
		sums := &blocks[block]
		*sums = newColumnSums(m.Nodes)
		return func(i int, r *Row) {
			mean := s.addTask(i, r.Times, ready)
			sums.add(r.Times, mean)
			sums.err = r.err
		}
	})
	for _, sums := range blocks {
		if sums.err != nil {
			return Summary{}, sums.err
		}
	}

	for j := range m.Nodes {
		s.addNode(j, blocks)
	}
	s.TimeUnit = timeUnit(blocks, m.Slots)
	return s, nil
}

// addTask fills in task i's entries, and returns its mean time.
func (s *Summary) addTask(i int, times, ready []float64) (mean float64) {
	fastest, earliest := infinity, infinity
	sum := 0.0
	eligible := 0
	lastNode := None
	for j, t := range times {
		if t < infinity {
			if t < fastest {
				fastest = t
			}
			if t+ready[j] < earliest {
				earliest = t + ready[j]
			}
			sum += t
			eligible++
			lastNode = j
		}
	}

	s.Fastest[i] = fastest
	s.Earliest[i] = earliest
	s.Eligible[i] = eligible
	s.OnlyNode[i] = None
	if eligible == 1 {
		s.OnlyNode[i] = lastNode
	}
	return sum / float64(eligible)
}

// addNode fills in node j's entries from the sums of all blocks.
func (s *Summary) addNode(j int, blocks []columnSums) {
	var times, means float64
	for _, sums := range blocks {
		times += sums.times[j]
		means += sums.means[j]
		s.Shortest[j] = min(s.Shortest[j], sums.shortest[j])
	}
	if means > 0 {
		s.Slowness[j] = max(times/means, minSlowness)
	}
}

// timeUnit returns the greatest common divisor of the times of all pairs and the ready times of all slots.
func timeUnit(blocks []columnSums, slots []Slots) float64 {
	var unit uint64
	for _, sums := range blocks {
		unit = gcd(unit, sums.unit)
	}
	for j := range slots {
		for _, at := range slots[j].listed.freeAt {
			unit = gcd(unit, uint64(at))
		}
	}
	return float64(max(unit, 1))
}

// columnSums sums up one block of rows, node by node.
type columnSums struct {
	times    []float64 // the sum of the times of the tasks that can use the node
	means    []float64 // the sum of the same tasks' mean times over all their nodes
	shortest []float64
	unit     uint64 // the greatest common divisor of all times
	err      *PairError
}

func newColumnSums(nodes int) columnSums {
	return columnSums{
		times:    make([]float64, nodes),
		means:    make([]float64, nodes),
		shortest: slices.Repeat([]float64{infinity}, nodes),
	}
}

func (c *columnSums) add(times []float64, mean float64) {
	unit := c.unit
	for j, t := range times {
		if t < infinity {
			c.times[j] += t
			c.means[j] += max(mean, 1)
			if t < c.shortest[j] {
				c.shortest[j] = t
			}
			if unit != 1 {
				unit = gcd(uint64(t), unit)
			}
		}
	}
	c.unit = unit
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
