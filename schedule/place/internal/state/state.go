// Package state is a placement that is being built or changed. It may break any constraint, and keeps count of what it
// breaks. Every change can be undone.
package state

import (
	"math/bits"
	"slices"

	"github.com/metasched/metasched/internal/indexset"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A State belongs to one goroutine. Its exported fields are for reading.
type State struct {
	Model *model.Model

	Node  []int    // by task: its node, or None
	Cards []uint64 // by task: a bit for each of its cards
	On    [][]int  // by node: its tasks

	// These are sets of tasks.
	Waiting   indexset.Set // that have no node, apart from the unplaceable ones
	Moved     indexset.Set // that have gone from their current node to another
	Undrained indexset.Set // that are on a node that is to be drained

	// These are sets of nodes. Each node is either in use or empty, though an empty one may have daemons.
	InUse, Empty indexset.Set
	Overfull     indexset.Set // by more than the fixed tasks make them

	// These are sets of rules.
	Illegal indexset.Set // the hard ones that do not let a plan end like this
	Unkept  indexset.Set // the hard and soft ones that are broken

	free     []int64        // by node and resource. The resource of the cards leaves out the overfull ones
	cards    [][]model.Card // by node
	tenants  []int32        // by node: its tasks that are no daemons
	excess   []int64        // by node: the sum of what the model's tasks overfill
	position []int          // by task: its index in On
	rules    []tally

	// These sums make up the score.
	overload  []float64 // by resource
	unplaced  []int64   // by level: the value of the new tasks that wait
	displaced int       // the tasks that wait and are not new
	broken    int64
	penalty   float64
	nodeCost  float64 // the objective without the prices of moves and of the penalty
	moveSize  int64

	journal []Change

	// Memory that calls reuse:
	probed      []int32
	levelChange []int64
}

// New returns the state in which no new task is placed, and the others are on their current nodes.
func New(m *model.Model) *State {
	tasks, nodes := len(m.Tasks), len(m.Nodes)
	s := &State{
		Model:       m,
		Node:        slices.Repeat([]int{model.None}, tasks),
		Cards:       make([]uint64, tasks),
		On:          make([][]int, nodes),
		Waiting:     indexset.New(tasks),
		Moved:       indexset.New(tasks),
		Undrained:   indexset.New(tasks),
		InUse:       indexset.New(nodes),
		Empty:       indexset.New(nodes),
		Overfull:    indexset.New(nodes),
		Illegal:     indexset.New(len(m.Rules)),
		Unkept:      indexset.New(len(m.Rules)),
		free:        make([]int64, 0, nodes*m.Resources),
		cards:       make([][]model.Card, nodes),
		tenants:     make([]int32, nodes),
		excess:      make([]int64, nodes),
		position:    make([]int, tasks),
		rules:       make([]tally, len(m.Rules)),
		overload:    make([]float64, m.Resources),
		unplaced:    make([]int64, m.Levels),
		levelChange: make([]int64, m.Levels),
	}
	for j := range m.Nodes {
		s.free = append(s.free, m.Nodes[j].Free...)
		s.cards[j] = slices.Clone(m.Nodes[j].Cards)
		s.updateUse(j)
	}
	for k := range m.Rules {
		s.rules[k] = newTally(&m.Rules[k])
		s.account(k)
	}
	for i := range m.Tasks {
		s.countWaiting(i, +1)
		if t := &m.Tasks[i]; !t.IsNew() {
			s.put(i, t.Current, t.CurrentCards)
		}
	}
	for k := range s.rules {
		s.rules[k].before = s.rules[k].breach.Amount
	}

	s.Refresh()
	return s
}

// Free returns what a node has left of each resource.
func (s *State) Free(j int) []int64 { return s.free[j*s.Model.Resources:][:s.Model.Resources] }

// CardsOf returns a node's cards, with what each has left.
func (s *State) CardsOf(j int) []model.Card { return s.cards[j] }

// put is Put without an entry in the journal.
func (s *State) put(i, j int, cards uint64) {
	if from := s.Node[i]; from == model.None {
		s.countWaiting(i, -1)
	} else {
		s.unlist(i, from)
		s.countOn(i, from, -1)
	}

	s.Node[i] = j
	s.Cards[i] = cards
	if j == model.None {
		s.countWaiting(i, +1)
	} else {
		s.position[i] = len(s.On[j])
		s.On[j] = append(s.On[j], i)
		s.countOn(i, j, +1)
	}

	for _, role := range s.Model.Tasks[i].Roles {
		s.account(int(role.Rule))
	}
}

// unlist takes a task out of its node's list.
func (s *State) unlist(i, j int) {
	on := s.On[j]
	last := on[len(on)-1]
	on[s.position[i]] = last
	s.position[last] = s.position[i]
	s.On[j] = on[:len(on)-1]
}

// countWaiting accounts for a task that begins to wait (+1), or ends (-1).
func (s *State) countWaiting(i, sign int) {
	t := &s.Model.Tasks[i]
	if t.Unplaceable {
		return
	}
	setMember(&s.Waiting, i, sign > 0)
	if t.IsNew() {
		s.unplaced[t.Level] += int64(sign) * t.Value
	} else {
		s.displaced += sign
	}
}

// countOn accounts for a task that comes to a node (+1), or leaves it (-1).
func (s *State) countOn(i, j, sign int) {
	t := &s.Model.Tasks[i]
	s.nodeCost -= s.cost(j)
	s.addLoad(t, j, s.Cards[i], sign)
	if !t.Daemon {
		s.tenants[j] += int32(sign)
		if s.tenants[j] <= 1 {
			s.updateUse(j)
		}
	}
	s.nodeCost += s.cost(j)

	switch {
	case t.IsNew():
	case j != t.Current:
		setMember(&s.Moved, i, sign > 0)
		s.moveSize += int64(sign) * t.MoveSize
	case s.Model.Nodes[j].Drain:
		setMember(&s.Undrained, i, sign > 0)
	}
	for _, role := range t.Roles {
		s.rules[role.Rule].count(t, role, j, int32(sign))
	}
}

func (s *State) updateUse(j int) {
	inUse := s.tenants[j] > 0 || s.Model.Nodes[j].AlwaysInUse
	setMember(&s.InUse, j, inUse)
	setMember(&s.Empty, j, !inUse)
}

// addLoad has a task take its room on a node and some cards (+1), or give it back (-1).
func (s *State) addLoad(t *model.Task, j int, cards uint64, sign int) {
	free := s.Free(j)
	for _, n := range t.NeedsBesideCards() {
		before := free[n.Resource]
		free[n.Resource] -= int64(sign) * n.Amount
		if after := free[n.Resource]; before < 0 || after < 0 {
			s.addExcess(j, n.Resource, min(before, 0)-min(after, 0))
		}
	}

	all := s.Model.CardResource()
	for ; cards != 0; cards &= cards - 1 {
		card := &s.cards[j][bits.TrailingZeros64(cards)]
		before := card.Free
		card.Free -= sign * t.Share
		free[all] += int64(max(card.Free, 0) - max(before, 0))
		if before < 0 || card.Free < 0 {
			s.addExcess(j, all, int64(min(before, 0)-min(card.Free, 0)))
		}
	}
}

// ShiftLoad carries out a change for the free amounts alone, which is quick. The rest of the state takes no notice, so
// it is of no use until the load has been shifted back, with the sign -1.
func (s *State) ShiftLoad(c Change, sign int) {
	t := &s.Model.Tasks[c.Task]
	s.addLoad(t, c.From, c.FromCards, -sign)
	s.addLoad(t, c.To, c.ToCards, +sign)
}

func (s *State) addExcess(j, resource int, amount int64) {
	s.excess[j] += amount
	s.overload[resource] += float64(amount)
	setMember(&s.Overfull, j, s.excess[j] > 0)
	if s.Overfull.Len() == 0 {
		clear(s.overload) // of any error of rounding
	}
}

func setMember(set *indexset.Set, item int, member bool) {
	if member {
		set.Add(item)
	} else {
		set.Remove(item)
	}
}
