package sequence

import (
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Nearly every random move adds a long set-up, and is priced only to be refused. So in a slot with set-ups, a move
// looks along the slot for the places to cut and join it that add the least.

// A cheapest keeps the choice that adds the least set-up, of those that it is offered.
type cheapest struct {
	choice int
	added  int64
}

func cheapestOr(fallback int) cheapest { return cheapest{fallback, math.MaxInt64} }

func (c *cheapest) offer(choice int, added int64) {
	if added < c.added {
		*c = cheapest{choice, added}
	}
}

// setup returns the set-up of a slot between two tasks, the second of which may be None.
func (w *Walker) setup(slot, from, to int) int64 {
	setups := w.slots[slot].setups
	if setups == nil || to == model.None {
		return 0
	}
	return setups.Between(w.tasks[from].kind, w.tasks[to].kind)
}

// needsSetups reports whether task i would have set-ups in a slot.
func (w *Walker) needsSetups(i, slot int) bool {
	return w.slots[slot].setups != nil && w.tasks[i].time > 0
}

// drawPlaces returns how many places of a slot a move looks at, if it goes so far along the list.
func (w *Walker) drawPlaces(rng *rand.Rand, distance int) int {
	return 1 + rng.IntN(min(2+placesPerDistance*distance/w.slotCount(), mostPlaces))
}

// fitRelocation moves a target to a better place near it. Half the time it then also chooses the block's last task.
func (w *Walker) fitRelocation(rng *rand.Rand, block []int, to target) ([]int, target) {
	first := block[0]
	places := w.drawPlaces(rng, max(to.position-w.position[first], w.position[first]-to.position))
	if rng.Float64() >= fitEndShare {
		return block, w.bestTarget(block, to, places, block[len(block)-1])
	}
	to = w.bestTarget(block[:1], to, places, model.None)

	longest := 1 + rng.IntN(longestFittedBlock)
	follower := w.firstFrom(to.position, to.slot)
	return w.bestBlock(block[:1], longest, to.slot, follower, w.tasks[first].previous), to
}

// bestTarget returns the place where a block adds the least set-up, of so many around a target. Last is the block's
// last task, or None if that is still to be chosen.
func (w *Walker) bestTarget(block []int, near target, places, last int) target {
	begin, end := w.position[block[0]], w.position[block[len(block)-1]]
	slot := near.slot
	best := cheapestOr(near.position)
	position := max(near.position-places*w.slotCount()/2, 0)
	before := w.lastBefore(position, slot)
	for range places {
		after := w.firstFrom(position, slot)
		within := begin < position && position <= end
		same := after == block[0] || before == block[len(block)-1]
		if !within && !same {
			added := w.setup(slot, before, block[0]) - w.setup(slot, before, after)
			if last != model.None {
				added += w.setup(slot, last, after)
			}
			best.offer(position, added)
		}
		if after == model.None {
			break
		}
		before = after
		position = w.position[after] + 1
	}
	return target{slot, best.choice}
}

// bestBlock extends a block of one task to the length at which its move adds the least set-up. In its new slot it will
// come before follower, and in its old one the tasks after it will come after leader.
func (w *Walker) bestBlock(block []int, longest, newSlot, follower, leader int) []int {
	oldSlot := w.tasks[block[0]].slot
	best := cheapestOr(1)
	for {
		last := block[len(block)-1]
		next := w.next(last)
		if next == follower && newSlot == oldSlot {
			break
		}
		closing := w.setup(oldSlot, leader, next) - w.setup(oldSlot, last, next)
		best.offer(len(block), closing+w.setup(newSlot, last, follower))
		if next == model.None || len(block) == longest {
			break
		}
		block = append(block, next)
	}
	return block[:best.choice]
}

// drawPartner appends the block to exchange with another. It begins at a position in the list, or soon after it.
func (w *Walker) drawPartner(rng *rand.Rand, other []int, position int, block []int) []int {
	first, last := other[0], other[len(other)-1]
	otherSlot, leader := w.tasks[first].slot, w.tasks[first].previous
	i := w.list[position]
	slot := w.tasks[i].slot
	if !w.needsSetups(first, slot) || !w.needsSetups(i, otherSlot) || rng.Float64() >= fitPartnerShare {
		return w.drawBlock(rng, position, block)
	}

	best := cheapestOr(i)
	for places := w.drawPlaces(rng, position-w.position[first]); places > 0 && i != model.None; places-- {
		before := w.tasks[i].previous
		best.offer(i, w.setup(otherSlot, leader, i)+w.setup(slot, before, first)-w.setup(slot, before, i))
		i = w.next(i)
	}
	longest := 1 + rng.IntN(longestFittedBlock)
	return w.bestBlock(append(block, best.choice), longest, otherSlot, w.next(last), last)
}
