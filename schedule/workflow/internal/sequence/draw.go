package sequence

import (
	"math/bits"
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// These constants were chosen by measurement, on half of the public problems of tardiness and on generated ones.
const (
	jobExchangeShare     = 0.25 // of the moves, if tasks wait for each other
	exchangeShare        = 0.38 // of the others
	reassignShare        = 0.5  // of the targets, the ones that may be in another slot
	farShare             = 0.4  // of the distances, the ones that are drawn evenly
	farShareWithSetups   = 0.9  // the same, with set-ups and no edges
	blockShare           = 0.15 // of the blocks, the ones of several tasks
	blockShareWithSetups = 0.45
	longestBlock         = 8
)

// The moves that are fitted to set-ups (setups.go).
const (
	mostPlaces         = 24   // of a slot, at which a move looks
	placesPerDistance  = 3    // the most that it looks at, for each place that it goes
	fitEndShare        = 0.5  // of the relocations, the ones that also choose the block's last task
	fitPartnerShare    = 0.75 // of the exchanges
	longestFittedBlock = 14
)

// drawBlock appends tasks that follow each other in a slot, from the one at a position in the list.
func (w *Walker) drawBlock(rng *rand.Rand, position int, block []int) []int {
	first := w.list[position]
	share := blockShare
	if w.slots[w.tasks[first].slot].setups != nil {
		share = blockShareWithSetups
	}
	block = append(block, first)
	if w.tasks[first].time == 0 || rng.Float64() >= share {
		return block
	}
	length := 2 + rng.IntN(1+rng.IntN(longestBlock-1))
	for i := w.next(first); i != model.None && len(block) < length; i = w.next(i) {
		block = append(block, i)
	}
	return block
}

// drawSlot returns a slot of one of the machines that task i lists.
func (w *Walker) drawSlot(rng *rand.Rand, i int) int {
	machines := w.model.Tasks[i].Machines
	machine := w.model.Machines[machines[rng.IntN(len(machines))]]
	first := w.firstSlot[machine.Node]
	if machine.Slot != model.None {
		return first + machine.Slot
	}
	return first + rng.IntN(w.firstSlot[machine.Node+1]-first)
}

// drawDistance returns a number of places in the list, from 1. Of the near ones, each order of magnitude is as likely.
func (w *Walker) drawDistance(rng *rand.Rand) int {
	share := farShare
	if !w.hasEdges && w.slots[0].setups != nil {
		share = farShareWithSetups
	}
	if rng.Float64() < share {
		return 1 + rng.IntN(len(w.list))/2
	}
	least := bits.Len(uint(w.slotCount()))
	most := max(bits.Len(uint(len(w.list))), least+1)
	return 1 + rng.IntN(1<<(least+rng.IntN(most-least)))
}

// A target is a slot, and the position in the list before which a block goes. That is not within the block.
type target struct{ slot, position int }

func (w *Walker) drawTarget(rng *rand.Rand, block []int) target {
	own := w.tasks[block[0]].slot
	to := target{slot: own}
	if w.slotCount() > 1 && rng.Float64() < reassignShare {
		to.slot = w.drawSlot(rng, block[0])
	}
	distance := w.drawDistance(rng)
	if to.slot != own {
		distance--
	}
	if rng.IntN(2) == 0 {
		to.position = max(w.position[block[0]]-distance, 0)
	} else {
		to.position = min(w.position[block[len(block)-1]]+1+distance, len(w.list))
	}
	return to
}

// next returns the task after task i in its slot, or None.
func (w *Walker) next(i int) int { return w.firstFrom(w.position[i]+1, w.tasks[i].slot) }

// firstFrom returns the first task of a slot from a position in the list on, or None.
func (w *Walker) firstFrom(position, slot int) int {
	if last := w.slots[slot].last; last == w.initial(slot) || w.position[last] < position {
		return model.None
	}
	for _, i := range w.list[position:] {
		if t := &w.tasks[i]; t.slot == slot && t.time > 0 {
			return i
		}
	}
	return model.None
}
