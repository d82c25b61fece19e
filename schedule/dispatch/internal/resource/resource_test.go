package resource

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASlotIsNoResourceOfTheSameName(t *testing.T) {
	room := Vector{{Slots("gpu"), 8}}.With(map[string]int64{"gpu": 7, "none": 0})
	assert.Len(t, room, 2)
	assert.Equal(t, 3, room.Holds(Vector{{Slots("gpu"), 1}, {Named("gpu"), 2}}))
	assert.Zero(t, room.Holds(Vector{{Named("none"), 1}}))
}

func TestTotalsAreExactPastTheRangeOfAnAmount(t *testing.T) {
	ram := Named("ram")
	huge, one := Vector{{ram, math.MaxInt64}}, Vector{{ram, 1}}
	part, whole := Totals{}, Totals{}
	part.Add(huge)
	whole.Add(one)
	for range 4 {
		whole.Add(huge)
	}
	assert.Equal(t, 0.25, part.DominantShare(whole))
	assert.EqualValues(t, int64(math.MaxInt64), whole.Of(ram))
	for range 4 {
		whole.Remove(huge)
	}
	assert.EqualValues(t, 1, whole.Of(ram))
	whole.Remove(one)
	assert.Empty(t, whole)
}
