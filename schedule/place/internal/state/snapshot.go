package state

import "slices"

// A Snapshot is what it takes to bring a state of the same model to a placement: each task's node and cards. It has
// the placement's score too.
type Snapshot struct {
	Node  []int
	Cards []uint64
	Score Score
}

// Snapshot returns one that shares the state's memory, and so is valid until the state changes.
func (s *State) Snapshot() Snapshot { return Snapshot{Node: s.Node, Cards: s.Cards, Score: s.Score()} }

// Clone returns a snapshot that stays valid.
func (s Snapshot) Clone() Snapshot {
	return Snapshot{Node: slices.Clone(s.Node), Cards: slices.Clone(s.Cards), Score: s.Score}
}

// Restore places the tasks as a snapshot has them, and commits.
func (s *State) Restore(snapshot Snapshot) {
	for i, j := range snapshot.Node {
		if s.Node[i] != j || s.Cards[i] != snapshot.Cards[i] {
			s.put(i, j, snapshot.Cards[i])
		}
	}
	s.Commit()
	s.Refresh()
}
