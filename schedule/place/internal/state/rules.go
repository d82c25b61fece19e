package state

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// An Effect is a change in how well the rules are kept. Lower is better.
type Effect struct {
	Illegal int64 // above 0 if any hard rule gets further from being legal
	Broken  int64
	Penalty float64
}

func (e *Effect) add(r *model.Rule, change Breach) {
	if r.Soft() {
		e.Penalty += r.Weight * float64(change.Amount)
		return
	}
	e.Illegal += max(change.Illegal, 0)
	e.Broken += change.Amount
}

// A Relaxation says which hard rules [State.Probe] overlooks, since later changes may mend them. They still keep a
// subject off the nodes that are in no domain. The zero value is strict.
type Relaxation struct{ Together, Spread bool }

// Overlooks reports whether the relaxation applies to a rule.
func (x Relaxation) Overlooks(r *model.Rule) bool {
	return !r.Soft() && (x.Together && r.Kind == model.Together || x.Spread && r.Kind == model.Spread)
}

// Probe returns the effect of putting a task that has no node on one. It overlooks gangs.
func (s *State) Probe(i, j int, relax Relaxation) (e Effect) {
	task := &s.Model.Tasks[i]
	for _, role := range task.Roles {
		t := &s.rules[role.Rule]
		switch {
		case t.Kind == model.AllOrNothing:
		case relax.Overlooks(t.Rule) && t.DomainOf[j] >= 0:
		default:
			e.add(t.Rule, t.probe(task, role, j))
		}
		if e.Illegal > 0 {
			break
		}
	}
	return e
}

// ProbeRule is [State.Probe] for one rule, which is not a gang.
func (s *State) ProbeRule(i int, role model.Role, j int) Breach {
	return s.rules[role.Rule].probe(&s.Model.Tasks[i], role, j)
}

// ProbeExchange returns the effect of moving a task to another node, from which another task takes its place unless
// that is None.
func (s *State) ProbeExchange(i, to, back int) Effect {
	backs := []int{back}
	if back == model.None {
		backs = nil
	}
	return s.ProbeGroups([]int{i}, to, backs, s.Node[i], math.MaxInt)
}

// ProbeGroups returns the effect of moving some tasks to one node and some to another, on the rules that have at most
// so many domains.
func (s *State) ProbeGroups(first []int, firstTo int, second []int, secondTo, maxDomains int) (e Effect) {
	s.probed = s.probed[:0]
	s.recount(first, firstTo, maxDomains, +1)
	s.recount(second, secondTo, maxDomains, +1)
	if len(s.probed) == 0 {
		return e
	}

	for _, rule := range s.probed {
		t := &s.rules[rule]
		change := t.measure()
		change.add(t.breach, -1)
		e.add(t.Rule, change)
	}
	s.recount(second, secondTo, maxDomains, -1)
	s.recount(first, firstTo, maxDomains, -1)
	return e
}

// recount moves some tasks to a node (+1), or back (-1), in the tallies alone. It notes the rules for which that makes
// a difference.
func (s *State) recount(tasks []int, to, maxDomains int, sign int32) {
	for _, i := range tasks {
		task, from := &s.Model.Tasks[i], s.Node[i]
		for _, role := range task.Roles {
			t := &s.rules[role.Rule]
			if t.Kind == model.AllOrNothing || t.Domains() > maxDomains {
				continue
			}
			if d := t.DomainOf[to]; d >= 0 && d == t.DomainOf[from] {
				continue
			}
			t.count(task, role, from, -sign)
			t.count(task, role, to, +sign)
			if !slices.Contains(s.probed, role.Rule) {
				s.probed = append(s.probed, role.Rule)
			}
		}
	}
}

// account brings the state's sums and sets up to date with a rule's tally.
func (s *State) account(rule int) {
	t := &s.rules[rule]
	b := t.measure()
	if b == t.breach {
		return
	}

	change := b.Amount - t.breach.Amount
	t.breach = b
	setMember(&s.Unkept, rule, b.Amount > 0)
	if t.Soft() {
		s.penalty += t.Weight * float64(change)
		return
	}
	s.broken += change
	setMember(&s.Illegal, rule, b.Illegal > 0)
}

// Breach returns how far a rule is from being kept.
func (s *State) Breach(rule int) Breach { return s.rules[rule].breach }

// BrokenBefore returns how much a rule is broken before the plan.
func (s *State) BrokenBefore(rule int) int64 { return s.rules[rule].before }

// CountIn returns the number of a rule's members in a domain.
func (s *State) CountIn(rule int, domain int32) Count { return s.rules[rule].cellOf(domain).all }

// Occupied returns the domains that have a member of a rule. The list is valid until the next change or probe.
func (s *State) Occupied(rule int) []int32 { return s.rules[rule].domains }

// Fewest returns the count from which a spread measures its skew.
func (s *State) Fewest(rule int) int { return s.rules[rule].skew.fewest }

// Relief returns how a rule's breach would change if a member left its node.
func (s *State) Relief(rule, i int) Breach {
	t, task := &s.rules[rule], &s.Model.Tasks[i]
	role := task.RoleIn(rule)
	t.count(task, role, s.Node[i], -1)
	b := t.measure()
	t.count(task, role, s.Node[i], +1)
	b.add(t.breach, -1)
	return b
}

// Companions appends to a list the tasks of a task's group that are in its domain, itself included.
func (s *State) Companions(list []int, i int) []int {
	g := &s.Model.Groups[s.Model.Tasks[i].Group]
	domain := g.Partition.DomainOf[s.Node[i]]
	for _, k := range g.Tasks {
		if j := s.Node[k]; j != model.None && g.Partition.DomainOf[j] == domain {
			list = append(list, k)
		}
	}
	return list
}
