package greedy

import (
	"cmp"
	"math"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A strain is how much more the hard rules would be broken with a task on a node, and how much the penalty would rise.
type strain struct {
	broken  int64
	penalty float64
}

func (a strain) compare(b strain) int {
	const rounding = 1e-12 // as a share of a penalty
	if a.broken != b.broken {
		return cmp.Compare(a.broken, b.broken)
	}
	if math.Abs(a.penalty-b.penalty) <= rounding*math.Abs(b.penalty) {
		return 0
	}
	return cmp.Compare(a.penalty, b.penalty)
}

// askRules reports whether the hard rules allow a choice, and sets its strain.
func (p *Placer) askRules(i int, c *Choice) bool {
	p.Poll.Count(workPerRole * len(p.model.Tasks[i].Roles))
	effect := p.State.Probe(i, c.Node, p.relax)
	c.strain = strain{broken: effect.Broken, penalty: effect.Penalty}

	// A penalty that has a price is worth bearing if that is less than the price of a node.
	price := p.model.PenaltyPrice
	if cheap := price > 0 && price*(effect.Penalty-p.ideal.penalty) < p.leastCost; cheap || price > 0 && p.model.Balance {
		c.rank.first += price * max(effect.Penalty-p.ideal.penalty, 0)
		c.strain.penalty = p.ideal.penalty
	}
	c.ideal = c.strain.compare(p.ideal) <= 0
	return effect.Illegal == 0
}

// fewDomains is the most domains of a rule that are each probed, to find the least strain.
const fewDomains = 8

// leastStrain estimates the least strain that any node could have for a task, so that a scan knows when to end.
func (p *Placer) leastStrain(i int) (least strain) {
	for _, role := range p.model.Tasks[i].Roles {
		r := &p.model.Rules[role.Rule]
		keptHardRule := !r.Soft() && !p.State.Unkept.Has(int(role.Rule))
		if keptHardRule || p.relax.Overlooks(r) || r.Domains() == 0 || r.Domains() > fewDomains {
			continue
		}

		amount := int64(math.MaxInt64)
		for _, nodes := range r.Nodes {
			amount = min(amount, p.State.ProbeRule(i, role, nodes[0]).Amount)
		}
		if r.Soft() {
			least.penalty += r.Weight * float64(amount)
		} else {
			least.broken += min(amount, 0)
		}
	}
	return least
}

// attractingNodes returns the nodes that a rule of the kind OnNodes or Together draws a task to, if they are at most
// half of all, or else nil. Exclusive says that the rule lets the task enter no other.
func (p *Placer) attractingNodes(i int) (nodes []int, exclusive bool) {
	for _, role := range p.model.Tasks[i].Roles {
		r := &p.model.Rules[role.Rule]
		if !role.Subject || nodes != nil && r.Soft() || p.relax.Overlooks(r) {
			continue
		}
		if own := p.nodesOfRule(int(role.Rule)); len(own) > 0 {
			nodes = own
			exclusive = !r.Soft()
		}
		if exclusive {
			break
		}
	}
	return nodes, exclusive
}

// nodesOfRule is attractingNodes for one rule.
func (p *Placer) nodesOfRule(rule int) []int {
	r, most := &p.model.Rules[rule], len(p.model.Nodes)/2
	if r.Kind == model.OnNodes && r.Domains() == 1 && len(r.Nodes[0]) <= most {
		return r.Nodes[0]
	}
	if r.Kind != model.Together {
		return nil
	}

	count := 0
	for _, d := range p.State.Occupied(rule) {
		count += len(r.Nodes[d])
	}
	if count == 0 || count > most {
		return nil
	}
	p.attracting = p.attracting[:0]
	for _, d := range p.State.Occupied(rule) {
		p.attracting = append(p.attracting, r.Nodes[d]...)
	}
	return p.attracting
}
