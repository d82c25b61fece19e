package place_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// An oracle applies the documented rules in the plainest way. It shares no code with the package.
type oracle struct {
	place.Problem
	home  []int
	rules []plainRule
}

type layout struct {
	nodes []int
	cards [][]int
}

func (l layout) clone() layout { return layout{slices.Clone(l.nodes), slices.Clone(l.cards)} }

func newOracle(p place.Problem) oracle {
	o := oracle{Problem: p}
	for _, t := range p.Tasks {
		isCurrent := func(n place.Node) bool { return n.Name == t.Current && t.Current != "" }
		o.home = append(o.home, slices.IndexFunc(p.Nodes, isCurrent))
	}
	for _, r := range p.Rules {
		o.rules = append(o.rules, newPlainRule(&o, r))
	}
	return o
}

func matches(s place.Selector, labels map[string]string) bool {
	for _, r := range s {
		value, met := labels[r.Key]
		if len(r.Values) > 0 {
			met = met && slices.Contains(r.Values, value)
		}
		if met == r.Not {
			return false
		}
	}
	return true
}

func (o oracle) start() layout {
	l := layout{slices.Clone(o.home), make([][]int, len(o.Tasks))}
	for i, t := range o.Tasks {
		l.cards[i] = t.CurrentDevices
	}
	return l
}

// load returns what a node holds of each resource, and of each card under its number.
func (o oracle) load(l layout, j int) map[string]int64 {
	load := map[string]int64{}
	maps.Copy(load, o.Nodes[j].Used)
	for k, d := range o.Nodes[j].Devices {
		load[fmt.Sprint(k)] = int64(d.Used)
	}
	for i, node := range l.nodes {
		if node == j {
			for resource, amount := range o.Tasks[i].Demand {
				load[resource] += amount
			}
			for _, card := range l.cards[i] {
				load[fmt.Sprint(card)] += int64(cmp.Or(o.Tasks[i].Devices.Share, 1000))
			}
		}
	}
	return load
}

// fits reports whether a task may have arrived where it is, apart from the rules.
func (o oracle) fits(l layout, i int) bool { return o.fitsLoad(l, i, o.load(l, l.nodes[i])) }

func (o oracle) fitsLoad(l layout, i int, load map[string]int64) bool {
	t, j := o.Tasks[i], l.nodes[i]
	n := o.Nodes[j]
	ok := !n.Closed && !n.Drain && (t.Pin == "" || t.Pin == n.Name) && matches(t.Selector, n.Labels)
	ok = ok && (o.Refusal == nil || o.Refusal(i, j) == "")
	different := slices.Compact(slices.Sorted(slices.Values(l.cards[i])))
	ok = ok && len(different) == t.Devices.Count && len(l.cards[i]) == t.Devices.Count
	for resource, amount := range t.Demand {
		ok = ok && (amount == 0 || load[resource] <= n.Capacity[resource])
	}
	for _, card := range l.cards[i] {
		ok = ok && card < len(n.Devices) && load[fmt.Sprint(card)] <= 1000
		ok = ok && (len(t.Devices.Models) == 0 || slices.Contains(t.Devices.Models, n.Devices[card].Model))
	}
	return ok
}

func (o oracle) arrives(l layout, i int) bool { return l.nodes[i] != o.home[i] }
func (o oracle) moves(l layout, i int) bool   { return o.home[i] >= 0 && o.arrives(l, i) }

// fault returns the first constraint that a layout breaks, or "". It leaves out the order of the moves.
func (o oracle) fault(l layout) string {
	moved, size := 0, int64(0)
	for i, j := range l.nodes {
		if o.moves(l, i) {
			moved++
			size += o.Tasks[i].MoveSize
		}
		if o.arrives(l, i) && (j < 0 || !o.fits(l, i)) || o.moves(l, i) && o.Tasks[i].Daemon {
			return fmt.Sprint("task ", i, " may not be there")
		}
	}
	if moved > o.Objective.MaxMoves || o.Objective.MaxMoveSize > 0 && size > o.Objective.MaxMoveSize {
		return "there are too many moves"
	}
	for k, r := range o.rules {
		if r.Weight == 0 && !r.allows(l) {
			return fmt.Sprint("rule ", k, " is broken")
		}
	}
	return ""
}

// The parts of a score, in the order in which they count.
const (
	overloadPart = iota
	undrainedPart
	unplacedPart // one for each of the priorities 1, 0 and -1, and in each for the ages of 2, 1 and 0 hours
	brokenPart   = iota + 8
	penaltyPart
	objectivePart
	parts
)

type score [parts]float64

// before reports whether one score is clearly better than another.
func (a score) before(b score) bool {
	for k := range a {
		if a[k] < b[k]-1e-9 || a[k] > b[k]+1e-9 {
			return a[k] < b[k]
		}
	}
	return false
}

// noWorseAbove reports whether a score is at most another in each of the parts that outrank the objective.
func (a score) noWorseAbove(b score) bool {
	for k := range objectivePart {
		if a[k] > b[k]+1e-9 {
			return false
		}
	}
	return true
}

func (o oracle) score(l layout) (s score) {
	for i, t := range o.Tasks {
		switch j := l.nodes[i]; {
		case j < 0:
			s[unplacedPart+3*(1-t.Priority)+2-int(t.Age.Hours())] += cmp.Or(t.Value, 1)
		case o.moves(l, i):
			s[objectivePart] += o.Objective.MovePrice + o.Objective.MoveSizePrice*float64(t.MoveSize)
		case o.Nodes[j].Drain && !t.Daemon:
			s[undrainedPart]++
		}
	}
	for _, r := range o.rules {
		if r.Weight == 0 {
			s[brokenPart] += float64(r.brokenBy(l))
		}
	}
	if s[penaltyPart] = o.penalty(l); o.Objective.PenaltyPrice > 0 {
		s[objectivePart] += o.Objective.PenaltyPrice * s[penaltyPart]
		s[penaltyPart] = 0
	}

	overload, cost := o.scoreNodes(l)
	s[overloadPart] = overload
	s[objectivePart] += cost
	return s
}

func (o oracle) penalty(l layout) (penalty float64) {
	for _, r := range o.rules {
		if r.Weight > 0 {
			penalty += r.Weight * float64(r.brokenBy(l))
		}
	}
	return penalty
}

// scoreNodes returns how overfull the nodes are, and their part of the objective.
func (o oracle) scoreNodes(l layout) (overload, cost float64) {
	counts := map[string]bool{"cards": true}
	for _, t := range o.Tasks {
		for resource, amount := range t.Demand {
			counts[resource] = counts[resource] || amount > 0
		}
	}

	excess, squares, capacities := map[string]float64{}, map[string]float64{}, map[string]float64{}
	for j, n := range o.Nodes {
		load := o.load(l, j)
		capacity := map[string]int64{"cards": 1000 * int64(len(n.Devices))}
		maps.Copy(capacity, n.Capacity)
		for k := range n.Devices {
			load["cards"] += min(load[fmt.Sprint(k)], 1000)
			excess["cards"] += float64(max(load[fmt.Sprint(k)]-1000, 0))
		}
		for resource := range counts {
			amount := float64(load[resource])
			excess[resource] += max(amount-float64(capacity[resource]), 0)
			if capacity[resource] > 0 {
				squares[resource] += amount * amount / float64(capacity[resource])
				capacities[resource] += float64(capacity[resource])
			}
		}
		if paid := !o.Objective.Balance || n.Closed && n.Cost != nil; paid && o.inUse(l, j) {
			cost += *cmp.Or(n.Cost, new(1.0))
		}
	}

	for resource, counted := range counts {
		if counted {
			overload += excess[resource] / max(capacities[resource], 1)
		}
		if counted && o.Objective.Balance {
			cost += squares[resource] / max(capacities[resource], 1)
		}
	}
	return overload, cost
}

func (o oracle) inUse(l layout, j int) (used bool) {
	for i, node := range l.nodes {
		used = used || node == j && !o.Tasks[i].Daemon
	}
	for _, amount := range o.load(layout{}, j) {
		used = used || amount > 0
	}
	return used
}

// each visits every layout without a fault, for nodes of up to two cards.
func (o oracle) each(visit func(layout)) {
	l := o.start()
	var extend func(i int)
	extend = func(i int) {
		if i == len(o.Tasks) {
			if o.fault(l) == "" {
				visit(l)
			}
			return
		}
		extend(i + 1)
		for j, n := range o.Nodes {
			for _, cards := range [][][]int{{nil}, {{0}, {1}}, {{0, 1}}}[o.Tasks[i].Devices.Count] {
				mayGo := j != o.home[i] && (o.home[i] < 0 || o.Objective.MaxMoves > 0)
				if mayGo && len(cards) <= len(n.Devices) {
					l.nodes[i], l.cards[i] = j, cards
					extend(i + 1)
				}
			}
		}
		l.nodes[i], l.cards[i] = o.home[i], o.Tasks[i].CurrentDevices
	}
	extend(0)
}
