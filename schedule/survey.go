package schedule

import "slices"

// A survey is what one look at every pair reveals.
type survey struct {
	// For each task:
	fastest  []float64 // its shortest time; +Inf if it fits nowhere
	earliest []float64 // its earliest finish
	only     []int     // the one node that it can use, or none

	slowness []float64 // of each node, relative to the others; 0 if no task can use it
	shortest []float64 // of each node: the least time of any task
	unit     float64   // divides every time, and so every makespan
}

// survey also sets the price of risk, which follows from the fastest times.
func (m *model) survey(c clock) survey {
	n, nodes := len(m.Tasks), len(m.Nodes)
	s := survey{fastest: make([]float64, n), earliest: make([]float64, n), only: make([]int, n)}
	ready := m.readyTimes()

	tallies := make([]columnTally, m.blockCount(m.all))
	m.eachRow(c.unstoppable(), m.all, func(block int) func(int, row) {
		tally := &tallies[block]
		tally.times, tally.means = make([]float64, nodes), make([]float64, nodes)
		tally.shortest = slices.Repeat([]float64{infinity}, nodes)
		return func(i int, r row) {
			fastest, earliest, sum, count, last := infinity, infinity, 0.0, 0, none
			for j, t := range r.times {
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
			s.fastest[i], s.earliest[i], s.only[i] = fastest, earliest, last
			if count > 1 {
				s.only[i] = none
			}
			tally.add(r.times, sum/float64(count))
		}
	})

	s.slowness, s.shortest = make([]float64, nodes), slices.Repeat([]float64{infinity}, nodes)
	var unit uint64
	for j := range s.slowness {
		var times, means float64
		for _, tally := range tallies {
			times, means = times+tally.times[j], means+tally.means[j]
			s.shortest[j] = min(s.shortest[j], tally.shortest[j])
		}
		if means > 0 {
			s.slowness[j] = max(times/means, 1e-12)
		}
		for _, at := range m.Nodes[j].FreeAt {
			unit = gcd(unit, uint64(at))
		}
	}
	for _, tally := range tallies {
		unit = gcd(unit, tally.unit)
	}
	s.unit = float64(max(unit, 1))
	m.riskPrice = m.Objective.Risk * m.timeScale(s)
	return s
}

// A columnTally compares each node's times with the means of the same tasks.
type columnTally struct {
	times, means []float64
	shortest     []float64
	unit         uint64
}

func (c *columnTally) add(times []float64, mean float64) {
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

// timeScale returns τ of [Objective.Risk], in seconds.
func (m *model) timeScale(s survey) float64 {
	var total, longest, tasks, slots float64
	for _, t := range s.fastest {
		if t < infinity {
			total, longest, tasks = total+t, max(longest, t), tasks+1
		}
	}
	for j, slowness := range s.slowness {
		if slowness > 0 {
			slots += float64(m.slots[j].count)
		}
	}
	if total == 0 {
		return 1
	}
	makespan := max(total/slots, longest)
	response := total * (max(tasks/slots, 1) + 1) / 2
	if scale := m.makespanWeight*makespan + m.Objective.Response*response; scale > 0 {
		return scale / second
	}
	return 1
}
