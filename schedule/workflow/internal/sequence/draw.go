package sequence

import (
	"math/bits"
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// These constants were chosen by measurement, on half of the public problems of tardiness and on generated ones.
const (
	jobExchangeShare   = 0.25 // of the moves, if tasks wait for each other
	exchangeShare      = 0.38 // of the others
	reassignShare      = 0.5  // of the targets, the ones that may be in another slot
	farShare           = 0.4  // of the distances, the ones that are drawn evenly
	farShareWithSetups = 0.9  // the same, with set-ups and no edges
	lateShare          = 0.4  // of the positions, the ones that look for a late task
	lateTries          = 16
	longestBlock       = 8 // unless it is a whole run of one kind
)

// The moves that are fitted to set-ups (setups.go).
const (
	mostPlaces         = 24   // of a slot, at which a move looks
	placesPerDistance  = 3    // the most that it looks at, for each place that it goes
	fitEndShare        = 0.5  // of the relocations, the ones that also choose the block's last task
	fitPartnerShare    = 0.75 // of the exchanges
	longestFittedBlock = 14
)

// The shares of the blocks that are a whole run of one kind, and that are short. The others are of one task.
var (
	blockShares           = struct{ family, short float64 }{0, 0.15}
	blockSharesWithSetups = struct{ family, short float64 }{0.25, 0.45}
)

// drawPosition returns a position in the list. Now and then it looks for a task that is late.
func (w *Walker) drawPosition(rng *rand.Rand) int {
	position := rng.IntN(len(w.list))
	mayBeLate := w.model.Weights.Due || w.overruns.count > 0
	if !mayBeLate || rng.Float64() >= lateShare {
		return position
	}
	for range lateTries {
		if t := &w.tasks[w.list[position]]; t.dueWeight > 0 && t.finish > t.due || t.finish > t.limit {
			break
		}
		position = rng.IntN(len(w.list))
	}
	return position
}

// drawBlock appends tasks that follow each other in a slot, from the one at a position in the list. A whole run of one
// kind may begin before it.
func (w *Walker) drawBlock(rng *rand.Rand, position int, block []int) []int {
	first := w.list[position]
	slot, kind := w.tasks[first].slot, w.tasks[first].kind
	shares := blockShares
	if w.slots[slot].setups != nil {
		shares = blockSharesWithSetups
	}
	draw := rng.Float64()
	if draw >= shares.family+shares.short || w.tasks[first].time == 0 {
		return append(block, first)
	}
	family := draw < shares.family
	length := 2 + rng.IntN(1+rng.IntN(longestBlock-1))
	if family {
		length = len(w.list)
		first = w.firstOfRun(first)
	}

	last := w.slots[slot].last
	for _, i := range w.list[w.position[first]:] {
		t := &w.tasks[i]
		if t.slot != slot {
			continue
		}
		if family && t.kind != kind {
			break
		}
		block = append(block, i)
		if len(block) == length || i == last {
			break
		}
	}
	return block
}

// firstOfRun returns the first of the tasks of one kind that lead up to task i in its slot.
func (w *Walker) firstOfRun(i int) int {
	for {
		previous := w.tasks[i].previous
		if previous == w.initial(w.tasks[i].slot) || w.tasks[previous].kind != w.tasks[i].kind {
			return i
		}
		i = previous
	}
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
