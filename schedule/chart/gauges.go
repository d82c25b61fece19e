package chart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mostResources is how many resources a picture shows, besides cards.
const mostResources = 8

// A resource is what a gauge measures: one that nodes list in their capacity, or all of a node's cards together.
type resource struct {
	name    string
	isCards bool
}

// resources returns the resources to draw, by name and with cards last, and the names of any others. The resources
// that are fullest on some node are drawn.
func (u *Usage) resources() (shown []resource, hidden []string) {
	peak := map[string]float64{}
	hasCards := false
	for j := range u.nodes {
		n := &u.nodes[j]
		for name := range n.capacity {
			peak[name] = max(peak[name], 0)
		}
		for _, l := range []load{u.before[j], u.after[j]} {
			for name := range l.amounts {
				peak[name] = max(peak[name], n.read(resource{name: name}, l).share())
			}
			hasCards = hasCards || len(l.cards) > 0
		}
	}

	names := slices.SortedFunc(maps.Keys(peak), func(a, b string) int {
		return cmp.Or(cmp.Compare(peak[b], peak[a]), cmp.Compare(a, b))
	})
	n := min(len(names), mostResources)
	for _, name := range slices.Sorted(slices.Values(names[:n])) {
		shown = append(shown, resource{name: name})
	}
	if hasCards {
		shown = append(shown, resource{name: "cards", isCards: true})
	}
	return shown, names[n:]
}

// A gauge says how much of one resource of one node is used.
type gauge struct {
	used, capacity float64
	overfull       bool
	cards          []float64 // for a gauge of cards, the share that is taken of each
}

func (n *usageNode) read(r resource, l load) gauge {
	if !r.isCards {
		g := gauge{used: l.amounts[r.name], capacity: float64(n.capacity[r.name])}
		g.overfull = g.used > g.capacity
		return g
	}

	thousandths := 0.0
	for _, share := range l.cards {
		thousandths += share
	}
	return gauge{
		used:     thousandths / wholeCard,
		capacity: float64(len(l.cards)),
		overfull: l.hasOverfullCard(),
		cards:    l.cards,
	}
}

func cardGauge(share float64) gauge {
	return gauge{used: share / wholeCard, capacity: 1, overfull: share > wholeCard}
}

// parts returns a gauge for each card, or just g if it is not of cards.
func (g gauge) parts() []gauge {
	if len(g.cards) == 0 {
		return []gauge{g}
	}
	var parts []gauge
	for _, share := range g.cards {
		parts = append(parts, cardGauge(share))
	}
	return parts
}

// exists reports whether the node has the resource, or is asked for it.
func (g gauge) exists() bool { return g.capacity > 0 || g.used > 0 }

// share is +Inf if a resource is used that the node does not have.
func (g gauge) share() float64 {
	if g.used == 0 {
		return 0
	}
	return g.used / g.capacity
}

// percent never rounds a gauge that is not exactly empty or full to 0% or 100%.
func (g gauge) percent() string {
	percent := 100 * g.share()
	switch {
	case percent > 999:
		return ">999%"
	case percent > 100:
		percent = max(percent, 101)
	case percent > 0 && percent < 100:
		percent = min(max(percent, 1), 99)
	}
	return fmt.Sprintf("%.0f%%", percent)
}

// describe returns the lines of a gauge's tooltip, after the node's name.
func (g gauge) describe(r resource) []string {
	name := shorten(r.name, normalFont, widestName)
	lines := []string{fmt.Sprintf("%s: %s of %s", name, formatNumber(g.used), formatNumber(g.capacity))}
	if len(g.cards) > 1 {
		var each []string
		for _, share := range g.cards {
			each = append(each, cardGauge(share).percent())
		}
		lines = append(lines, "each: "+strings.Join(each, " "))
	}
	return lines
}

// A stage is the cluster before or after the plan.
type stage struct {
	name  string
	loads []load      // by node
	marks [][]*symbol // by node, with the gravest first
}

// stages returns the stages to draw, which end with the one after the plan. An empty cluster before it is left out.
func (u *Usage) stages() []stage {
	before := stage{name: "Before", loads: u.before}
	after := stage{name: "After", loads: u.after}
	for j := range u.nodes {
		n := &u.nodes[j]
		before.marks = append(before.marks, n.faults(u.before[j]))

		marks := n.faults(u.after[j])
		switch {
		case n.drain && u.after[j].tasks == 0:
			marks = append(marks, drainedMark)
		case u.before[j].inUse() && !u.after[j].inUse():
			marks = append(marks, freedMark)
		}
		after.marks = append(after.marks, marks)
	}

	holdsAnything := func(l load) bool { return l.inUse() || len(l.amounts) > 0 }
	if !slices.ContainsFunc(u.before, holdsAnything) {
		return []stage{after}
	}
	return []stage{before, after}
}

// faults returns the marks for what is wrong with a node.
func (n *usageNode) faults(l load) []*symbol {
	var marks []*symbol
	if n.isOverfull(l) {
		marks = append(marks, overfullMark)
	}
	if n.drain && l.tasks > 0 {
		marks = append(marks, toDrainMark)
	}
	return marks
}

// heading reads like "After: 5 of 8 nodes in use".
func (s stage) heading() string {
	inUse := 0
	for _, l := range s.loads {
		if l.inUse() {
			inUse++
		}
	}
	return fmt.Sprintf("%s: %d of %s in use", s.name, inUse, count(len(s.loads), "node"))
}
