package greedy

import (
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// Complete returns what can be kept of a, with every other task that finds room where it
// finishes first.
func Complete(m *model.Model, c clock.Clock, a model.Assignment) model.Assignment {
	p := partialOf(m, a)
	p.inTurn(m.ByPriority(m.Survey.Fastest), c.Unstoppable(), (*partial).soonest)
	return p.result
}

// OnNodes is [Complete] for tasks that have nodes but no slots. They are dealt to their
// nodes' slots longest first.
func OnNodes(m *model.Model, c clock.Clock, nodes []int) model.Assignment {
	p, order := newPartial(m), m.ByPriority(m.Survey.Fastest)
	for _, i := range order {
		if j := nodes[i]; j != none && p.time(i, j) < infinity {
			p.place(i, j)
		}
	}
	p.inTurn(order, c.Unstoppable(), (*partial).soonest)
	return p.result
}
