package place

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
)

const (
	mostAmount = 1 << 50
	mostCards  = 64
	leastValue = 1e-9
	mostValue  = 1e15
)

// Validate returns an error that matches [metasched.ErrInvalid] and names the first item that is out
// of range. Everything that takes a Problem calls it.
func (p Problem) Validate() error {
	_, err := p.resolve()
	return err
}

// resolve validates p, and returns its index.
func (p *Problem) resolve() (*index, error) {
	if err := p.Objective.check(); err != nil {
		return nil, err
	}
	x := newIndex(p)
	if err := p.resolveNodes(x); err != nil {
		return nil, err
	}
	if err := p.resolveTasks(x); err != nil {
		return nil, err
	}
	for k := range p.Rules {
		if err := p.Rules[k].check(); err != nil {
			return nil, invalid(p.rule(k), err)
		}
	}

	members, err := findMembers(p)
	if err != nil {
		return nil, err
	}
	x.members = members
	x.partitions = findPartitions(p, members)
	return x, nil
}

func (p *Problem) resolveNodes(x *index) error {
	for j := range p.Nodes {
		n := &p.Nodes[j]
		if err := items.Claim(x.nodes, n.Name, j, "node"); err != nil {
			return invalid(p.node(j), err)
		}
		if err := n.check(); err != nil {
			return invalid(p.node(j), err)
		}
		x.nodeNames[j] = n.Name
	}
	return nil
}

func (p *Problem) resolveTasks(x *index) error {
	for i := range p.Tasks {
		if err := p.Tasks[i].check(); err != nil {
			return invalid(p.task(i), err)
		}
		if err := x.addTask(p, i); err != nil {
			return invalid(p.task(i), err)
		}
	}

	if surelyUnique(x.taskNames) {
		return nil
	}
	taken := map[string]int{}
	for i, name := range x.taskNames {
		if err := items.Claim(taken, name, i, "task"); err != nil {
			return invalid(p.task(i), err)
		}
	}
	return nil
}

// surelyUnique reports whether no two names but "" have the same hash. It keeps the hashes in a table with linear
// probing, since a map would take a quarter of the time of a call that adds a few tasks to a running cluster.
func surelyUnique(names []string) bool {
	const occupied = 1 << 63 // set in every hash, so that 0 marks a free slot

	seed := maphash.MakeSeed()
	table := make([]uint64, 2<<bits.Len(uint(len(names)))) // a power of two, and under half full
	mask := uint64(len(table) - 1)
	for _, name := range names {
		if name == "" {
			continue
		}
		hash := maphash.String(seed, name) | occupied
		slot := hash & mask
		for table[slot] != 0 {
			if table[slot] == hash {
				return false
			}
			slot = (slot + 1) & mask
		}
		table[slot] = hash
	}
	return true
}

// These name an item in an error.
func (p *Problem) task(i int) string { return items.Describe("task", i, p.Tasks[i].Name) }
func (p *Problem) node(j int) string { return items.Describe("node", j, p.Nodes[j].Name) }
func (p *Problem) rule(k int) string { return items.Describe("rule", k, p.Rules[k].Name) }

func invalid(item string, cause error) error { return metasched.Invalidf("place: %s: %w", item, cause) }

func (o *Objective) check() error {
	if o.MaxMoves < 0 {
		return metasched.Invalidf("place: Objective.MaxMoves is %d, want at least 0", o.MaxMoves)
	}
	if o.MaxMoveSize < 0 {
		return metasched.Invalidf("place: Objective.MaxMoveSize is %d, want at least 0", o.MaxMoveSize)
	}
	err := cmp.Or(
		checkCost("MovePrice", o.MovePrice),
		checkCost("MoveSizePrice", o.MoveSizePrice),
		checkCost("PenaltyPrice", o.PenaltyPrice),
	)
	if err != nil {
		return invalid("the objective", err)
	}
	return nil
}

func (n *Node) check() error {
	if len(n.Devices) > mostCards {
		return fmt.Errorf("it has %d Devices, want at most %d", len(n.Devices), mostCards)
	}
	for k, d := range n.Devices {
		if d.Used < 0 || d.Used > wholeCard {
			return fmt.Errorf("its Devices[%d].Used is %d, want 0 to %d", k, d.Used, wholeCard)
		}
	}
	if n.MaxMoving < 0 {
		return fmt.Errorf("its MaxMoving is %d, want at least 0", n.MaxMoving)
	}
	if n.Cost != nil {
		if err := checkCost("Cost", *n.Cost); err != nil {
			return err
		}
	}
	return cmp.Or(items.CheckAmounts("Capacity", n.Capacity), checkAmounts("Used", n.Used))
}

// validWeight reports whether a task's value or a rule's weight is in range. NaN is not.
func validWeight(x float64) bool { return x == 0 || x >= leastValue && x <= mostValue }

func (t *Task) check() error {
	switch d := &t.Devices; {
	case !validWeight(t.Value):
		return fmt.Errorf("its Value is %v, want 0, or 1e-9 to 1e15", t.Value)
	case t.Age < 0:
		return fmt.Errorf("its Age is %v, want at least 0", t.Age)
	case t.MoveSize < 0 || t.MoveSize > mostAmount:
		return fmt.Errorf("its MoveSize is %d, want 0 to 2⁵⁰", t.MoveSize)
	case d.Count < 0:
		return fmt.Errorf("its Devices.Count is %d, want at least 0", d.Count)
	case d.Share < 0 || d.Share > wholeCard:
		return fmt.Errorf("its Devices.Share is %d, want 0 to %d", d.Share, wholeCard)
	case d.Count == 0 && d.Share > 0:
		return errors.New("it has a Devices.Share and no Count, want a Count of 1 for a share of one card")
	}
	return nil
}

func (r *Rule) check() error {
	switch {
	case !r.Kind.known():
		return fmt.Errorf("its Kind is %d, want one of the constants from AllOrNothing to MovingAtMost", r.Kind)
	case r.MaxSkew < 0 || r.MinDomains < 0:
		return fmt.Errorf("its MaxSkew is %d and its MinDomains %d, want both at least 0", r.MaxSkew, r.MinDomains)
	case r.Limit < 0:
		return fmt.Errorf("its Limit is %d, want at least 0", r.Limit)
	case !validWeight(r.Weight):
		return fmt.Errorf("its Weight is %v, want 0, or 1e-9 to 1e15", r.Weight)
	case r.Kind == AtMost && r.Limit == 0:
		return errors.New("it has no Limit, want at least 1 for AtMost")
	case r.Kind == OnNodes && len(r.Nodes) == 0:
		return errors.New("it has no Nodes, want a selector for OnNodes")
	}
	return r.checkUnusedFields()
}

// checkUnusedFields refuses a field that the rule's kind would ignore.
func (r *Rule) checkUnusedFields() error {
	hasOthers := len(r.Others) > 0
	switch k := r.Kind; {
	case k != Spread && (r.MaxSkew != 0 || r.MinDomains != 0):
		return errors.New("it has MaxSkew or MinDomains, want those only for Spread")
	case (k == Together || !k.hasDomains()) && len(r.Nodes) > 0:
		return errors.New("it has Nodes, want those only for Apart, AtMost, Spread and OnNodes")
	case k != AtMost && k != MovingAtMost && r.Limit != 0:
		return errors.New("it has a Limit, want that only for AtMost and MovingAtMost")
	case k == AllOrNothing && (r.Key != "" || hasOthers):
		return errors.New("it has a Key or Others, want neither for AllOrNothing; add a rule of the kind Together")
	case (k == OnNodes || k == MovingAtMost) && r.Key != "":
		return errors.New("it has a Key, want none for OnNodes and MovingAtMost")
	case k != Apart && k != Together && k != Spread && hasOthers:
		return errors.New("it has Others, want those only for Apart, Together and Spread")
	case !k.hasDomains() && r.isSoft():
		return errors.New("it has a Weight, want none for AllOrNothing and MovingAtMost, which are always hard")
	}
	return nil
}

// checkAmounts checks that each amount is from 0 to mostAmount.
func checkAmounts(field string, amounts map[string]int64) error {
	tooLarge := "" // the greatest of the messages, so that the map's order does not change the error
	for resource, amount := range amounts {
		if amount > mostAmount {
			tooLarge = max(tooLarge, fmt.Sprintf("its %s[%q] is %d, want at most 2⁵⁰", field, resource, amount))
		}
	}
	if tooLarge != "" {
		return errors.New(tooLarge)
	}
	return items.CheckAmounts(field, amounts)
}

func checkCost(field string, cost float64) error {
	if inRange := cost >= 0 && cost <= timing.MaxCost; !inRange { // NaN is not
		return fmt.Errorf("its %s is %v, want 0 to %v", field, cost, timing.MaxCost)
	}
	return nil
}

// checkCards checks that a task has as many different cards of a node as it needs.
func checkCards(field string, cards []int, t *Task, n *Node) error {
	if len(cards) != t.Devices.Count {
		return fmt.Errorf("its %s has %d cards, want %d", field, len(cards), t.Devices.Count)
	}
	for k, card := range cards {
		if card < 0 || card >= len(n.Devices) || slices.Contains(cards[:k], card) {
			return fmt.Errorf("its %s is %v, want different cards among the %d of its node",
				field, cards, len(n.Devices))
		}
	}
	return nil
}
