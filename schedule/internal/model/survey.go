package model

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// A Survey is what one look at every pair reveals.
type Survey struct {
	// For each task:
	Fastest  []float64 // its shortest time; +Inf if it fits nowhere
	Earliest []float64 // its earliest finish
	Choices  []int     // how many nodes it can use
	Only     []int     // the one node that it can use, or None

	// For each node:
	Slowness []float64 // relative to the others; 0 if no task can use it
	Shortest []float64 // the least time of any task

	// Unit divides every time, and so every makespan.
	Unit float64
}

func survey(m *Model, c clock.Clock) (Survey, error) {
	s := Survey{Fastest: make([]float64, m.Tasks), Earliest: make([]float64, m.Tasks), Choices: make([]int, m.Tasks), Only: make([]int, m.Tasks)}
	ready := m.ReadyTimes()
	blocks := make([]columnSums, m.Blocks(m.Tasks))
	m.EachRow(c, m.AllTasks(), func(block int) func(int, *Row) {
		sums := &blocks[block]
		sums.times, sums.means = make([]float64, m.Nodes), make([]float64, m.Nodes)
		sums.shortest = slices.Repeat([]float64{infinity}, m.Nodes)
		return func(i int, r *Row) {
			sums.add(r.Times, s.addTask(i, r.Times, ready))
			sums.err = r.err
		}
	})

	var unit uint64
	for _, sums := range blocks {
		if sums.err != nil {
			return Survey{}, sums.err
		}
		unit = gcd(unit, sums.unit)
	}
	s.Slowness, s.Shortest = make([]float64, m.Nodes), slices.Repeat([]float64{infinity}, m.Nodes)
	for j := range m.Nodes {
		var times, means float64
		for _, sums := range blocks {
			times, means = times+sums.times[j], means+sums.means[j]
			s.Shortest[j] = min(s.Shortest[j], sums.shortest[j])
		}
		if means > 0 {
			s.Slowness[j] = max(times/means, 1e-12)
		}
		for _, at := range m.Slots[j].listing.freeAt {
			unit = gcd(unit, uint64(at))
		}
	}
	s.Unit = float64(max(unit, 1))
	return s, nil
}

// addTask notes task i's figures, and returns its mean time.
func (s *Survey) addTask(i int, times, ready []float64) (mean float64) {
	fastest, earliest, sum, count, last := infinity, infinity, 0.0, 0, None
	for j, t := range times {
		if t < infinity {
			if t < fastest {
				fastest = t
			}
			if t+ready[j] < earliest {
				earliest = t + ready[j]
			}
			sum, count, last = sum+t, count+1, j
		}
	}
	s.Fastest[i], s.Earliest[i], s.Choices[i], s.Only[i] = fastest, earliest, count, last
	if count > 1 {
		s.Only[i] = None
	}
	return sum / float64(count)
}

// columnSums compares each node's times with the means of the same tasks.
type columnSums struct {
	times, means []float64
	shortest     []float64
	unit         uint64
	err          *PairError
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
