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
	x.members = findMembers(p)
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
	if err := checkCost("MovePrice", o.MovePrice); err != nil {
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
	return cmp.Or(
		items.CheckAmounts("Capacity", n.Capacity),
		checkAmounts("Used", n.Used),
		checkCost("Cost", n.cost()),
	)
}

func (t *Task) check() error {
	valueInRange := t.Value >= leastValue && t.Value <= mostValue // false for NaN
	switch d := &t.Devices; {
	case t.Value != 0 && !valueInRange:
		return fmt.Errorf("its Value is %v, want 0, or 1e-9 to 1e15", t.Value)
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
	hasSpreadFields := r.MaxSkew != 0 || r.MinDomains != 0 || len(r.Nodes) > 0
	switch {
	case r.Kind < AllOrNothing || r.Kind > Spread:
		return fmt.Errorf("its Kind is %d, want AllOrNothing, Apart, Together or Spread", r.Kind)
	case r.MaxSkew < 0 || r.MinDomains < 0:
		return fmt.Errorf("its MaxSkew is %d and its MinDomains %d, want both at least 0", r.MaxSkew, r.MinDomains)
	case r.Kind != Spread && hasSpreadFields:
		return errors.New("it has MaxSkew, MinDomains or Nodes, want those only for Spread")
	case r.Kind == AllOrNothing && (r.Key != "" || len(r.Others) > 0):
		return errors.New("it has a Key or Others, want neither for AllOrNothing; add a rule of the kind Together")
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
