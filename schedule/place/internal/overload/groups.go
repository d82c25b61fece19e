package overload

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A site is a domain seen as one large node, for the exchange of whole groups.
type site struct {
	domain         int32
	excess, weight []float64
	nodes          int // that take part
}

// rise returns how much the site's weighted overload would rise if some load left it and some came.
func (s *site) rise(out, in []float64) (rise float64) {
	for k, excess := range s.excess {
		rise += s.weight[k] * (positive(excess-out[k]+in[k]) - positive(excess))
	}
	return rise
}

// siteOf sums up the domain of a node. A domain of several nodes cannot be filled to the brim, so it counts as
// overloaded as soon as it has less than its share of the room, which is given for one node.
func (o *Search) siteOf(partition *model.Partition, j int, roomPerNode []float64) site {
	s := site{domain: partition.DomainOf[j], excess: slices.Clone(o.zero), weight: o.row(o.weight, j)}
	for _, node := range partition.Nodes[s.domain] {
		if o.nodes.Has(node) {
			s.nodes++
			addTo(s.excess, o.row(o.excess, node), 1)
		}
	}
	if s.nodes > 1 {
		addTo(s.excess, roomPerNode, float64(s.nodes))
		s.weight = o.scale
	}
	o.work += int64(len(partition.Nodes[s.domain])) + checkWork
	return s
}

func addTo(sum, vector []float64, times float64) {
	for k, x := range vector {
		sum[k] += times * x
	}
}

// loadOf returns what some tasks demand together.
func (o *Search) loadOf(tasks []int) []float64 {
	load := slices.Clone(o.zero)
	for _, i := range tasks {
		addTo(load, o.row(o.demand, i), 1)
	}
	o.work += int64(len(tasks)) + checkWork
	return load
}

// room returns what the nodes of the attempt have free together.
func (o *Search) room() []float64 {
	room := slices.Clone(o.zero)
	for _, j := range o.nodes.Items() {
		addTo(room, o.row(o.excess, j), -1)
	}
	o.work += int64(o.nodes.Len())
	return room
}

func (o *Search) roomPerNode() []float64 {
	mean := slices.Clone(o.zero)
	addTo(mean, o.room(), 1/float64(o.nodes.Len()))
	return mean
}

// A groupExchange sends a group to another domain, from which some tasks may come back.
type groupExchange struct {
	to   int32
	back []int
	gain float64
}

// exchangeGroup tries to send the companions of a random task of an overloaded node to another domain. It reports
// whether it did. The more nodes the domain has, the more seldom it tries, since their own exchanges may suffice.
func (o *Search) exchangeGroup(a int) bool {
	i := o.draw(o.trial.On[a])
	if o.model.Tasks[i].Group == model.None {
		return false
	}
	partition := o.model.Groups[o.model.Tasks[i].Group].Partition
	from := partition.DomainOf[a]
	if from < 0 || partition.Domains() == 1 || o.rng.IntN(len(partition.Nodes[from])) > 0 {
		return false
	}

	group := o.trial.Companions(nil, i)
	for _, e := range o.groupExchanges(group, partition, a) {
		exchanged := o.tryChange(func() bool {
			o.removeAll(group)
			o.removeAll(e.back)
			return o.insertAll(group, partition.Nodes[e.to]) && o.insertAll(e.back, partition.Nodes[from])
		})
		if exchanged {
			return true
		}
	}
	return false
}

// groupExchanges returns the best exchanges with the domains of some random nodes, the very best first. It leaves out
// those that gain nothing, or that a spread would surely refuse.
func (o *Search) groupExchanges(group []int, partition *model.Partition, a int) (found []groupExchange) {
	roomPerNode := o.roomPerNode()
	here := o.siteOf(partition, a, roomPerNode)
	out := o.loadOf(group)
	least := o.cost[a] * leastGain
	if sideways := here.nodes > 1 && o.rng.IntN(sidewaysOneIn) == 0; sideways { // totals do not show all that is wrong
		least = -sidewaysLoss
	}
	if -here.rise(out, o.zero) <= least {
		return nil
	}

	end := o.work + stepWork
	for k := 0; k < o.nodes.Len() && o.work < end; k++ {
		b := o.draw(o.nodes.Items())
		if d := partition.DomainOf[b]; d < 0 || d == here.domain || !o.takes(group[0], b) {
			continue
		}
		there := o.siteOf(partition, b, roomPerNode)
		for _, back := range append([]int{model.None}, o.sampleTasks(b)...) {
			o.other = o.companionsOf(o.other[:0], back)
			in := o.loadOf(o.other)
			gain := -here.rise(out, in) - there.rise(in, out)
			if gain > least && o.keepsSpreads(group, o.other, a, b) {
				found = append(found, groupExchange{to: there.domain, back: slices.Clone(o.other), gain: gain})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b groupExchange) int { return cmp.Compare(b.gain, a.gain) })
	return found[:min(len(found), mostGroupTries)]
}

// keepsSpreads reports whether the rules that are no finer than a group's domain would be no worse if the group went
// to the domain of node b, and some tasks came back to that of node a.
func (o *Search) keepsSpreads(group, back []int, a, b int) bool {
	o.work += int64(len(group)+len(back)) * probeWork
	domains := o.model.Groups[o.model.Tasks[group[0]].Group].Partition.Domains()
	effect := o.trial.ProbeGroups(group, b, back, a, domains)
	return effect.Illegal == 0 && effect.Broken <= 0 && effect.Penalty <= 0
}

// companionsOf appends a task, which may be None, and those that have to change their domain with it.
func (o *Search) companionsOf(list []int, i int) []int {
	switch {
	case i == model.None:
		return list
	case o.model.Tasks[i].Group == model.None:
		return append(list, i)
	default:
		o.work += int64(len(o.model.Groups[o.model.Tasks[i].Group].Tasks))
		return o.trial.Companions(list, i)
	}
}

// tryChange makes a change, and takes it back unless it succeeds, is legal, and leaves the rules no worse.
func (o *Search) tryChange(change func() bool) bool {
	mark, before := o.trial.Mark(), o.trial.Totals()
	succeeded := change()

	after := o.trial.Totals()
	noWorse := after.Broken <= before.Broken && after.Penalty <= before.Penalty*(1+leastGain)
	if succeeded && noWorse && o.trial.Illegal.Len() == 0 {
		return true
	}
	o.undo(mark)
	return false
}

// undo takes back the changes since a mark.
func (o *Search) undo(mark int) {
	touched := o.trial.NodesChangedSince(mark)
	o.trial.Undo(mark)
	for _, j := range touched {
		o.update(j)
	}
}

func (o *Search) removeAll(tasks []int) {
	for _, i := range tasks {
		o.put(i, model.None)
	}
}

// insertAll puts some tasks that have no node, the largest first, each on the one of some nodes whose overload it
// raises least. It overlooks the rules of the kinds Together and Spread for a task that finds no node under them. It
// returns false if a task finds none even so.
func (o *Search) insertAll(tasks, nodes []int) bool {
	slices.SortFunc(tasks, o.model.HarderFirst)
	for _, i := range tasks {
		j := o.cheapestNode(i, nodes, state.Relaxation{Together: true})
		if j == model.None {
			j = o.cheapestNode(i, nodes, state.Relaxation{Together: true, Spread: true})
		}
		if j == model.None {
			return false
		}
		o.put(i, j)
	}
	return true
}

// insertTogether is insertAll for tasks of one group, in the best of a few domains other than one, which may be None.
func (o *Search) insertTogether(tasks []int, avoid int32) bool {
	partition := o.model.Groups[o.model.Tasks[tasks[0]].Group].Partition
	load, roomPerNode := o.loadOf(tasks), o.roomPerNode()
	best, least := int32(model.None), math.Inf(1)
	for end := o.work + stepWork; o.work < end; o.work += checkWork {
		b := o.draw(o.nodes.Items())
		if d := partition.DomainOf[b]; d < 0 || d == avoid || !o.takes(tasks[0], b) {
			continue
		}
		there := o.siteOf(partition, b, roomPerNode)
		if rise := there.rise(o.zero, load); rise < least {
			best = there.domain
			least = rise
		}
	}
	return best != model.None && o.insertAll(tasks, partition.Nodes[best])
}
