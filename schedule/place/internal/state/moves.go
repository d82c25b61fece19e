package state

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// MovesFeasible reports whether the moves are within their cap, and can be made one after another without overfilling a
// node. It replays them on the free amounts, which it leaves as it found them.
func (s *State) MovesFeasible() bool {
	if s.Moved.Len() > s.Model.MaxMoves {
		return false
	}
	moved := slices.Sorted(slices.Values(s.Moved.Items()))

	// Go back to before the moves. New tasks start after them, and so hold no room yet.
	newTasks := s.newTasksBeside(moved)
	for _, i := range newTasks {
		s.release(&s.Model.Tasks[i], s.Node[i], s.Cards[i])
	}
	for _, i := range moved {
		s.rewindMove(i)
	}

	blocked := s.replayMoves(moved)

	// Return to the present.
	for _, i := range blocked {
		s.replayMove(i)
	}
	for _, i := range newTasks {
		s.take(&s.Model.Tasks[i], s.Node[i], s.Cards[i])
	}
	return len(blocked) == 0
}

// newTasksBeside returns the new tasks on the nodes that some tasks have moved to.
func (s *State) newTasksBeside(moved []int) (tasks []int) {
	var targets []int
	for _, i := range moved {
		targets = append(targets, s.Node[i])
	}
	slices.Sort(targets)

	for _, j := range slices.Compact(targets) {
		for _, i := range s.On[j] {
			if s.Model.Tasks[i].IsNew() {
				tasks = append(tasks, i)
			}
		}
	}
	return tasks
}

// replayMoves goes through the pending tasks again and again, and moves each that has room on its new node. It returns
// the tasks that never have, in the memory of pending.
func (s *State) replayMoves(pending []int) (blocked []int) {
	for {
		blocked = pending[:0]
		for _, i := range pending {
			j := s.Node[i]
			if model.Fits(s.Model.Tasks[i].Needs, s.Free(j)) && s.CardsHaveRoom(i, j, s.Cards[i]) {
				s.replayMove(i)
			} else {
				blocked = append(blocked, i)
			}
		}
		if len(blocked) == len(pending) {
			return blocked
		}
		pending = blocked
	}
}

// rewindMove shifts the room that a moved task holds back to its current node.
func (s *State) rewindMove(i int) {
	t := &s.Model.Tasks[i]
	s.release(t, s.Node[i], s.Cards[i])
	s.take(t, t.Current, t.CurrentCards)
}

// replayMove is the reverse of rewindMove.
func (s *State) replayMove(i int) {
	t := &s.Model.Tasks[i]
	s.release(t, t.Current, t.CurrentCards)
	s.take(t, s.Node[i], s.Cards[i])
}
