// Package state is a placement that is being built or changed. No node of it is ever overfull, and every change can be
// undone.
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

	Waiting indexset.Set // the tasks that have no node, apart from the unplaceable ones
	Moved   indexset.Set // the tasks that have gone from their current node to another

	// Every node is in one of these.
	InUse, Empty indexset.Set

	free     []int64        // by node and resource
	cards    [][]model.Card // by node
	position []int          // by task: its index in On

	rules      []tally
	ruleChecks int // the number of calls of BrokenRule

	unplaced  []int64 // by level: the value of the new tasks that wait
	objective float64 // without the price of the moves

	journal []change
}

// A change records where a task was before it was put elsewhere.
type change struct {
	task, node int
	cards      uint64
}

// New returns the state in which no new task is placed, and the others are on their current nodes.
func New(m *model.Model) *State {
	tasks, nodes := len(m.Tasks), len(m.Nodes)
	s := &State{
		Model:    m,
		Node:     slices.Repeat([]int{model.None}, tasks),
		Cards:    make([]uint64, tasks),
		On:       make([][]int, nodes),
		Waiting:  indexset.New(tasks),
		Moved:    indexset.New(tasks),
		InUse:    indexset.New(nodes),
		Empty:    indexset.New(nodes),
		free:     make([]int64, 0, nodes*m.Resources),
		cards:    make([][]model.Card, nodes),
		position: make([]int, tasks),
		unplaced: make([]int64, m.Levels),
	}
	for j := range m.Nodes {
		n := &m.Nodes[j]
		s.free = append(s.free, n.Free...)
		s.cards[j] = slices.Clone(n.Cards)
		if n.AlwaysInUse {
			s.InUse.Add(j)
		} else {
			s.Empty.Add(j)
		}
	}
	for k := range m.Rules {
		s.rules = append(s.rules, newTally(&m.Rules[k]))
	}
	for i := range m.Tasks {
		s.startWaiting(i)
		if t := &m.Tasks[i]; !t.IsNew() {
			s.Put(i, t.Current, t.CurrentCards)
		}
	}

	s.Commit()
	s.Refresh()
	return s
}

// Free returns what a node has left of each resource.
func (s *State) Free(j int) []int64 { return s.free[j*s.Model.Resources:][:s.Model.Resources] }

// CardsOf returns a node's cards, with what each has left.
func (s *State) CardsOf(j int) []model.Card { return s.cards[j] }

// Put moves a task to a node and its cards, or to None. It checks nothing.
func (s *State) Put(i, j int, cards uint64) {
	s.journal = append(s.journal, change{task: i, node: s.Node[i], cards: s.Cards[i]})
	s.put(i, j, cards)
}

// Remove takes a task off its node.
func (s *State) Remove(i int) { s.Put(i, model.None, 0) }

// Mark returns the point that [State.Undo] can go back to, until [State.Commit].
func (s *State) Mark() int { return len(s.journal) }

// Undo takes back the changes since a mark.
func (s *State) Undo(mark int) {
	for _, c := range slices.Backward(s.journal[mark:]) {
		s.put(c.task, c.node, c.cards)
	}
	s.journal = s.journal[:mark]
}

// Commit makes the changes final, and so ends the use of all marks.
func (s *State) Commit() { s.journal = s.journal[:0] }

// put is Put without an entry in the journal.
func (s *State) put(i, j int, cards uint64) {
	if from := s.Node[i]; from == model.None {
		s.stopWaiting(i)
	} else {
		s.leave(i, from)
	}

	s.Node[i] = j
	s.Cards[i] = cards
	if j == model.None {
		s.startWaiting(i)
	} else {
		s.enter(i, j)
	}
}

func (s *State) startWaiting(i int) {
	t := &s.Model.Tasks[i]
	if t.Unplaceable {
		return
	}
	s.Waiting.Add(i)
	if t.IsNew() {
		s.unplaced[t.Level] += t.Value
	}
}

func (s *State) stopWaiting(i int) {
	t := &s.Model.Tasks[i]
	if t.Unplaceable {
		return
	}
	s.Waiting.Remove(i)
	if t.IsNew() {
		s.unplaced[t.Level] -= t.Value
	}
}

// enter accounts for a task that has come to a node.
func (s *State) enter(i, j int) {
	t := &s.Model.Tasks[i]
	s.position[i] = len(s.On[j])
	s.On[j] = append(s.On[j], i)

	s.objective -= s.cost(j)
	s.take(t, j, s.Cards[i])
	s.InUse.Add(j)
	s.Empty.Remove(j)
	s.objective += s.cost(j)

	if !t.IsNew() && j != t.Current {
		s.Moved.Add(i)
	}
	for _, role := range t.Roles {
		s.rules[role.Rule].count(t, role, j, +1)
	}
}

// leave is the reverse of enter.
func (s *State) leave(i, j int) {
	t, on := &s.Model.Tasks[i], s.On[j]
	last := on[len(on)-1]
	on[s.position[i]] = last
	s.position[last] = s.position[i]
	s.On[j] = on[:len(on)-1]

	s.objective -= s.cost(j)
	s.release(t, j, s.Cards[i])
	if len(s.On[j]) == 0 && !s.Model.Nodes[j].AlwaysInUse {
		s.InUse.Remove(j)
		s.Empty.Add(j)
	}
	s.objective += s.cost(j)

	s.Moved.Remove(i)
	for _, role := range t.Roles {
		s.rules[role.Rule].count(t, role, j, -1)
	}
}

// take subtracts a task's needs from what is free on a node and on some of its cards.
func (s *State) take(t *model.Task, j int, cards uint64) {
	free := s.Free(j)
	for _, n := range t.Needs {
		free[n.Resource] -= n.Amount
	}
	for ; cards != 0; cards &= cards - 1 {
		s.cards[j][bits.TrailingZeros64(cards)].Free -= t.Share
	}
}

// release is the reverse of take.
func (s *State) release(t *model.Task, j int, cards uint64) {
	free := s.Free(j)
	for _, n := range t.Needs {
		free[n.Resource] += n.Amount
	}
	for ; cards != 0; cards &= cards - 1 {
		s.cards[j][bits.TrailingZeros64(cards)].Free += t.Share
	}
}
