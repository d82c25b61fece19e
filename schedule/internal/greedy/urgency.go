package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// MinMin keeps placing the task that can finish first.
func MinMin(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return byUrgency(m, c, false, func(o offer) float64 { return -o.finish })
}

// MaxMin keeps placing the task whose earliest finish is last.
func MaxMin(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return byUrgency(m, c, false, func(o offer) float64 { return o.finish })
}

// Sufferage keeps placing the task that would lose most by going to its second-best node.
func Sufferage(m *model.Model, c clock.Clock) (model.Assignment, bool) {
	return byUrgency(m, c, true, func(o offer) float64 { return o.nextFinish - o.finish })
}

// An offer is a waiting task's best node and, if wanted, its second best.
type offer struct {
	task, node, nextNode int
	finish, nextFinish   float64
}

func (p *partial) offer(i int, withNext bool) offer {
	o := offer{task: i, node: p.soonest(i), nextNode: none, nextFinish: infinity}
	if o.node == none {
		return o
	}
	times, needs := p.row.Times, p.model.Needs(i) // soonest has filled the row
	o.finish = p.free[o.node] + times[o.node]
	for j := 0; withNext && j < len(p.free); j++ {
		if at := p.free[j] + times[j]; j != o.node && at < o.nextFinish && p.room.Fits(j, needs) {
			o.nextNode, o.nextFinish = j, at
		}
	}
	return o
}

// byUrgency keeps placing the most urgent task of the highest priority. Placing a
// task only makes its node less attractive, so only the offers that involve that
// node are renewed.
func byUrgency(m *model.Model, c clock.Clock, withNext bool, urgency func(offer) float64) (model.Assignment, bool) {
	p := newPartial(m)
	var offers []offer
	for level := range m.Levels(m.ByPriority(nil)) {
		for _, i := range level {
			offers = append(offers, offer{task: i, node: none})
		}
		for changed := none; len(offers) > 0; {
			for k, o := range offers {
				if c.ExpiredAt(k, m.Nodes) {
					return p.result, false
				}
				if o.node == changed || o.nextNode == changed {
					offers[k] = p.offer(o.task, withNext)
				}
			}
			if offers = slices.DeleteFunc(offers, func(o offer) bool { return o.node == none }); len(offers) == 0 {
				break
			}
			best := slices.MaxFunc(offers, func(a, b offer) int { return cmp.Compare(urgency(a), urgency(b)) })
			p.place(best.task, best.node)
			offers = slices.DeleteFunc(offers, func(o offer) bool { return o.task == best.task })
			changed = best.node
		}
	}
	return p.result, true
}
