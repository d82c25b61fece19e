package model

import "github.com/metasched/metasched/schedule/workflow/internal/calendar"

// completeTimeUnit makes the time unit, which already divides the run times, divide all else that a task may wait for.
func (m *Model) completeTimeUnit() {
	for _, i := range m.Pending {
		m.refineTimeUnit(m.Tasks[i].Release)
		for _, e := range m.Tasks[i].Parents {
			m.refineTimeUnit(e.Lag)
		}
	}
	for _, b := range m.Begun {
		m.refineTimeUnit(b.Finish)
	}
	seen := map[*calendar.Calendar]bool{} // nodes share them
	for j := range m.Nodes {
		for _, c := range m.Nodes[j].Calendars {
			if !seen[c] {
				for step := range c.Steps() {
					m.refineTimeUnit(step)
				}
			}
			seen[c] = true
		}
		for _, time := range m.Nodes[j].Setups.sparse {
			m.refineTimeUnit(time)
		}
	}

	// A transfer can take any number of nanoseconds. The unit is still 0 if every time is 0.
	if m.Transfers || m.TimeUnit == 0 {
		m.TimeUnit = 1
	}
}

// refineTimeUnit makes the time unit a divisor of one more time, by Euclid's algorithm.
func (m *Model) refineTimeUnit(time int64) {
	for time != 0 && m.TimeUnit != 1 {
		remainder := m.TimeUnit % time
		m.TimeUnit = time
		time = remainder
	}
}
