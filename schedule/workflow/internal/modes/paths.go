package modes

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// paths holds the longest paths through the dependencies alone.
type paths struct {
	model *model.Model

	// By task:
	time   []int64
	finish []int64 // the longest path to its finish
	tail   []int64 // the longest path from its finish

	longest int64
}

// newPaths gives each task its least time. The paths are not yet worked out.
func newPaths(m *model.Model) paths {
	n := len(m.Tasks)
	p := paths{model: m, time: make([]int64, n), finish: make([]int64, n), tail: make([]int64, n)}
	for _, b := range m.Begun {
		p.finish[b.Task] = b.Finish
	}
	for _, i := range m.Pending {
		p.time[i] = m.Tasks[i].MinTime
	}
	return p
}

// update works out the paths from the times.
func (p *paths) update() {
	m := p.model
	p.longest = 0
	for _, i := range m.Pending {
		start := m.Tasks[i].Release
		for _, e := range m.Tasks[i].Parents {
			start = max(start, p.finish[e.Task]+e.Lag)
		}
		p.finish[i] = min(start+p.time[i], model.Horizon)
		p.longest = max(p.longest, p.finish[i])
	}

	for _, i := range slices.Backward(m.Pending) {
		tail := int64(0)
		for _, e := range m.Tasks[i].Children {
			tail = max(tail, e.Lag+p.time[e.Task]+p.tail[e.Task])
		}
		p.tail[i] = min(tail, model.Horizon)
	}
}

// through returns the longest path through task i.
func (p *paths) through(i int) int64 { return p.finish[i] + p.tail[i] }
