package state

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A Change records that a task was put elsewhere. Either node may be None.
type Change struct {
	Task, From, To     int
	FromCards, ToCards uint64
}

// waits returns +1 if the task has lost its node, -1 if it has gained one, and otherwise 0.
func (c *Change) waits() (sign int64) {
	if c.To == model.None {
		sign++
	}
	if c.From == model.None {
		sign--
	}
	return sign
}

// Put moves a task to a node and its cards, or to None. It checks nothing.
func (s *State) Put(i, j int, cards uint64) {
	s.journal = append(s.journal, Change{Task: i, From: s.Node[i], To: j, FromCards: s.Cards[i], ToCards: cards})
	s.put(i, j, cards)
}

// Remove takes a task off its node.
func (s *State) Remove(i int) { s.Put(i, model.None, 0) }

// Return puts a task that is not new back on its current node.
func (s *State) Return(i int) { s.Put(i, s.Model.Tasks[i].Current, s.Model.Tasks[i].CurrentCards) }

// Mark returns the point that [State.Undo] can go back to, until [State.Commit].
func (s *State) Mark() int { return len(s.journal) }

// Undo takes back the changes since a mark.
func (s *State) Undo(mark int) {
	for _, c := range slices.Backward(s.journal[mark:]) {
		s.put(c.Task, c.From, c.FromCards)
	}
	s.journal = s.journal[:mark]
}

// Commit makes the changes final, and so ends the use of all marks.
func (s *State) Commit() { s.journal = s.journal[:0] }

// ChangesSince returns the changes since a mark. The list is valid until the state changes.
func (s *State) ChangesSince(mark int) []Change { return s.journal[mark:] }

// NodesChangedSince returns the nodes that tasks have left or come to since a mark, some of them more than once.
func (s *State) NodesChangedSince(mark int) (nodes []int) {
	for _, c := range s.journal[mark:] {
		nodes = append(nodes, c.From, c.To)
	}
	return slices.DeleteFunc(nodes, func(j int) bool { return j == model.None })
}

// ChangedSince reports whether any task has left a node or its cards since a mark and not come back, or has gained one.
func (s *State) ChangedSince(mark int) bool {
	placed := int64(0)
	for _, c := range s.journal[mark:] {
		if c.From != model.None && (s.Node[c.Task] != c.From || s.Cards[c.Task] != c.FromCards) {
			return true
		}
		placed -= c.waits()
	}
	return placed != 0
}
