package state

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A Count is a number of a rule's members. A member that is both a subject and an other counts in all three fields.
type Count struct{ Subjects, Others, Both int32 }

func (c *Count) add(role model.Role, sign int32) {
	if role.Subject {
		c.Subjects += sign
	}
	if role.Other {
		c.Others += sign
	}
	if role.Subject && role.Other {
		c.Both += sign
	}
}

// pairs returns the number of pairs of a subject and another member that is an other.
func (c Count) pairs() int64 {
	both := int64(c.Both)
	return int64(c.Subjects)*int64(c.Others) - both*(both+1)/2
}

// leaders returns the number of others that are no subjects.
func (c Count) leaders() int32 { return c.Others - c.Both }

// A cell counts the members in a domain, and those among them that have entered it.
type cell struct{ all, entered Count }

// anchors returns the number of others that a subject of the kind Together can join: all but the subjects that have
// entered their domain themselves.
func (c *cell) anchors() int32 { return c.all.Others - c.entered.Both }

// A Breach says how far a rule is from being kept.
type Breach struct {
	// Amount is how much the rule is broken, as package place defines that for each kind.
	Amount int64

	// Illegal is above 0 if the rule, were it hard, would not let a plan end like this.
	Illegal int64
}

func (b *Breach) add(other Breach, sign int64) {
	b.Amount += sign * other.Amount
	b.Illegal += sign * other.Illegal
}

// A tally counts a rule's members by domain, and keeps the rule's breach up to date in constant time.
type tally struct {
	*model.Rule

	// Only the domains that have a member have a cell.
	domains []int32
	cells   []cell
	slots   []int32 // by domain: the index of its cell plus 1. Nil if the members are so few that a search is cheaper
	total   cell

	sum     Breach // over the domains, and the subjects that are in none
	skew    skew   // for a spread
	crossed int    // the members that have moved to another domain

	before int64  // the amount before the plan
	breach Breach // as the state has accounted for it
}

// domainsPerMember is the most domains for each member at which a tally has slots.
const domainsPerMember = 16

func newTally(r *model.Rule) tally {
	t := tally{Rule: r}
	if r.Partition == nil {
		return t
	}
	if r.Domains() <= domainsPerMember*(len(r.Members)+len(r.Fixed)) {
		t.slots = make([]int32, r.Domains())
	}
	if r.Kind == model.Spread {
		t.skew = newSkew(r)
	}
	for _, resident := range r.Fixed {
		t.countIn(r.DomainOf[resident.Node], resident.Role, false, +1)
	}
	return t
}

// slot returns the index of a domain's cell, or None.
func (t *tally) slot(domain int32) int {
	if t.slots != nil {
		return int(t.slots[domain]) - 1
	}
	return slices.Index(t.domains, domain)
}

// cellOf returns the counts of a domain, which may be None.
func (t *tally) cellOf(domain int32) cell {
	if domain < 0 {
		return cell{}
	}
	if k := t.slot(domain); k != model.None {
		return t.cells[k]
	}
	return cell{}
}

// count notes that a member has come to a node (+1), or has left it (-1).
func (t *tally) count(task *model.Task, role model.Role, node int, sign int32) {
	if t.Kind == model.AllOrNothing {
		t.total.all.add(role, sign)
		return
	}
	entered := t.Enters(task, node)
	if entered && !task.IsNew() {
		t.crossed += int(sign)
	}
	t.countIn(t.DomainOf[node], role, entered, sign)
}

func (t *tally) countIn(domain int32, role model.Role, entered bool, sign int32) {
	if domain < 0 {
		t.sum.add(t.breachOutside(domain, role, entered), int64(sign))
		return
	}

	k := t.slot(domain)
	if k == model.None {
		k = t.addCell(domain)
	}
	c := &t.cells[k]
	before := *c
	c.all.add(role, sign)
	t.total.all.add(role, sign)
	if entered {
		c.entered.add(role, sign)
		t.total.entered.add(role, sign)
	}

	if t.Kind == model.Spread {
		t.skew.update(&before, c)
	} else {
		t.sum.add(t.breachIn(&before), -1)
		t.sum.add(t.breachIn(c), +1)
	}
	if c.all == (Count{}) {
		t.removeCell(k)
	}
}

func (t *tally) addCell(domain int32) int {
	t.domains = append(t.domains, domain)
	t.cells = append(t.cells, cell{})
	if t.slots != nil {
		t.slots[domain] = int32(len(t.cells))
	}
	return len(t.cells) - 1
}

func (t *tally) removeCell(k int) {
	last := len(t.cells) - 1
	if t.slots != nil {
		t.slots[t.domains[last]] = int32(k + 1)
		t.slots[t.domains[k]] = 0
	}
	t.domains[k] = t.domains[last]
	t.cells[k] = t.cells[last]
	t.domains = t.domains[:last]
	t.cells = t.cells[:last]
}

// breachOutside returns what a member adds to the breach on a node that is in no domain.
func (t *tally) breachOutside(domain int32, role model.Role, entered bool) (b Breach) {
	if domain == model.Ignored || !role.Subject || !t.NeedsDomain() {
		return b
	}
	b.Amount = 1
	if entered {
		b.Illegal = 1
	}
	return b
}

// breachIn returns the part of the breach that depends on one domain alone.
func (t *tally) breachIn(c *cell) (b Breach) {
	switch t.Kind {
	case model.Apart:
		stayed := Count{
			Subjects: c.all.Subjects - c.entered.Subjects,
			Others:   c.all.Others - c.entered.Others,
			Both:     c.all.Both - c.entered.Both,
		}
		b.Amount = c.all.pairs()
		b.Illegal = b.Amount - stayed.pairs()
	case model.AtMost:
		b.Amount = int64(max(int(c.all.Subjects)-t.Limit, 0))
		b.Illegal = min(b.Amount, int64(c.entered.Subjects))
	case model.Together:
		if c.all.leaders() == 0 {
			b.Amount = int64(c.all.Subjects)
		}
		if c.anchors() == 0 {
			b.Illegal = int64(c.entered.Subjects)
		}
	}
	return b
}

// measure returns the rule's breach.
func (t *tally) measure() Breach {
	b := t.sum
	switch t.Kind {
	case model.AllOrNothing:
		if placed := int(t.total.all.Subjects); placed > 0 {
			b.Illegal = int64(len(t.Members) - placed)
		}
	case model.Spread:
		b.add(t.skew.breach(), +1)
	case model.Together:
		b.add(t.selfSufficient(), -1)
	}
	if t.crossed > 0 && t.RelatesDomains() {
		b.Illegal += max(b.Amount-t.before, 0)
	}
	return b
}

// selfSufficient returns what the sum over the domains overstates where the subjects of the kind Together count for
// each other: if there is no leader, the largest set of them is in the right place.
func (t *tally) selfSufficient() (b Breach) {
	if t.total.all.leaders() > 0 {
		return b
	}
	for k := range t.cells {
		c := &t.cells[k]
		if c.all.Others == 0 {
			continue
		}
		b.Amount = max(b.Amount, int64(c.all.Subjects))
		if t.total.anchors() == 0 && c.all.Others == t.total.all.Others {
			b.Illegal = int64(c.entered.Subjects)
		}
	}
	return b
}

// probe returns how the breach would change if a member that has no node came to one.
func (t *tally) probe(task *model.Task, role model.Role, node int) Breach {
	if t.RelatesDomains() {
		t.count(task, role, node, +1)
		b := t.measure()
		t.count(task, role, node, -1)
		b.add(t.breach, -1)
		return b
	}

	domain, entered := t.DomainOf[node], t.Enters(task, node)
	if domain < 0 {
		return t.breachOutside(domain, role, entered)
	}
	c := t.cellOf(domain)
	before := t.breachIn(&c)
	c.all.add(role, +1)
	if entered {
		c.entered.add(role, +1)
	}
	b := t.breachIn(&c)
	b.add(before, -1)
	return b
}
