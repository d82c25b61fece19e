package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A set of tasks tries so many domains: first those where it costs least, and then the roomiest.
const (
	cheapestTries = 12
	roomiestTries = 4

	// A placer that is not thorough tries fewer.
	quickTries = 2
)

// A domainRoom describes a domain whose nodes together have room for a set of tasks.
type domainRoom struct {
	domain int32
	cost   float64 // an estimate for the nodes that would have to be opened
	spare  float64 // the size of what would be left on the nodes in use
	total  float64 // the size of all that is free
}

func cheaperDomain(a, b domainRoom) int {
	if a.cost != b.cost {
		return cmp.Compare(a.cost, b.cost)
	}
	return cmp.Compare(a.spare, b.spare)
}

func roomierDomain(a, b domainRoom) int { return cmp.Compare(b.total, a.total) }

// PlaceTogether places some tasks of one group, which have no node, all in one domain other than the one to avoid. That
// may be None. If it finds no domain, it changes nothing and returns false.
func (p *Placer) PlaceTogether(tasks []int, avoid int32) bool {
	partition := p.model.Groups[p.model.Tasks[tasks[0]].Group].Partition
	domains := p.domainsWithRoom(tasks, partition, avoid)
	cheapest, all := cheapestTries, cheapestTries+roomiestTries
	if !p.thorough() {
		cheapest, all = quickTries, quickTries+1
	}

	for tries := 0; tries < all && len(domains) > 0 && !p.Poll.Stopped(); {
		compare := cheaperDomain
		if tries >= cheapest || p.model.Balance {
			compare = roomierDomain
		}
		best := slices.Index(domains, slices.MinFunc(domains, compare))
		p.Poll.Count(len(domains))

		placed, began := p.placeWithin(tasks, partition.Nodes[domains[best].domain])
		if placed {
			return true
		}
		if began || !p.thorough() {
			tries++
		}
		domains[best] = domains[len(domains)-1]
		domains = domains[:len(domains)-1]
	}
	return false
}

// placeWithin places all of some tasks on some nodes, or none. Began says whether any of them found a node.
func (p *Placer) placeWithin(tasks, nodes []int) (placed, began bool) {
	s := p.State
	mark := s.Mark()
	p.within = nodes
	p.relax.Together = true
	left := p.placeSingly(slices.Clone(tasks))
	p.within = nil
	p.relax.Together = false

	if len(left) == 0 && !slices.ContainsFunc(tasks, p.lacksPartner) {
		return true, true
	}
	s.Undo(mark)
	return false, len(left) < len(tasks)
}

// lacksPartner reports whether one of a task's hard rules of the kind Together is illegal.
func (p *Placer) lacksPartner(i int) bool {
	return slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		return p.model.Rules[role.Rule].KeepsTogether() && p.State.Illegal.Has(int(role.Rule))
	})
}

// domainsWithRoom lists the domains that may have room for some tasks. A placer that is not thorough looks only at a
// few, and at those of the nodes in Near.
func (p *Placer) domainsWithRoom(tasks []int, partition *model.Partition, avoid int32) []domainRoom {
	m := p.model
	need := p.room[:m.Resources]
	clear(need)
	smallest := &m.Tasks[tasks[0]]
	for _, i := range tasks {
		for _, n := range m.Tasks[i].Needs {
			need[n.Resource] += float64(n.Amount)
		}
		if m.Tasks[i].Size < smallest.Size {
			smallest = &m.Tasks[i]
		}
	}

	p.domains = p.domains[:0]
	add := func(d int32) {
		if d >= 0 && d != avoid {
			p.addIfRoom(d, partition.Nodes[d], need, smallest)
		}
	}
	for _, j := range p.Near {
		add(partition.DomainOf[j])
	}
	scanned := 0
	for k := 0; k < partition.Domains() && scanned < p.MaxScanned; k++ {
		d := (p.cursor + k) % partition.Domains()
		add(int32(d))
		scanned += len(partition.Nodes[d])
	}
	p.Poll.Count(scanned * workPerCandidate / 2)
	return p.domains
}

// addIfRoom lists a domain, if its nodes together have what some tasks need. It leaves out the nodes that are too full
// even for the smallest task.
func (p *Placer) addIfRoom(domain int32, nodes []int, need []float64, smallest *model.Task) {
	s, resources := p.State, p.model.Resources
	inUse, empty := p.room[resources:2*resources], p.room[2*resources:]
	clear(p.room[resources:])
	emptyCost, usable := 0.0, false
	for _, j := range nodes {
		free := s.Free(j)
		if !model.Fits(smallest.Needs, free) || p.model.Nodes[j].Closed || p.bars(j) {
			continue
		}
		usable = usable || smallest.Class.Has(j)
		sum := inUse
		if !s.InUse.Has(j) {
			sum = empty
			emptyCost += p.model.Nodes[j].Cost
		}
		for r, amount := range free {
			sum[r] += float64(max(amount, 0))
		}
	}
	if !usable {
		return
	}

	d := domainRoom{domain: domain}
	opened := 0.0 // the share of the empty nodes
	for r, amount := range need {
		if amount > inUse[r]+empty[r] {
			return
		}
		if amount > inUse[r] {
			opened = max(opened, (amount-inUse[r])/empty[r])
		}
		d.spare += (inUse[r] - amount) * p.weights[r]
		d.total += (inUse[r] + empty[r]) * p.weights[r]
	}
	d.cost = opened * emptyCost
	p.domains = append(p.domains, d)
}
