// Package resource counts what nodes have and tasks hold. The slots of a pool are a resource like any other.
package resource

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unique"
)

// A Name names a resource, or a pool of slots.
type Name struct {
	Text  string
	Slots bool
}

func (n Name) String() string {
	switch {
	case !n.Slots:
		return fmt.Sprintf("%q", n.Text)
	case n.Text == "":
		return "slots"
	}
	return fmt.Sprintf("%q slots", n.Text)
}

// An ID is a name that is quick to compare.
type ID = unique.Handle[Name]

// An Amount is so much of one resource.
type Amount struct {
	ID    ID
	Value int64
}

// A Vector lists each resource once. One that it does not list is 0.
type Vector []Amount

// Slots returns the ID of a pool's slots.
func Slots(pool string) ID { return unique.Make(Name{pool, true}) }

// Named returns the ID of any other resource.
func Named(name string) ID { return unique.Make(Name{Text: name}) }

// With appends the amounts that are above 0, by name.
func (v Vector) With(amounts map[string]int64) Vector {
	first := len(v)
	for name, value := range amounts {
		if value > 0 {
			v = append(v, Amount{Named(name), value})
		}
	}
	slices.SortFunc(v[first:], func(a, b Amount) int { return strings.Compare(a.ID.Value().Text, b.ID.Value().Text) })
	return v
}

// Check returns an error for the first amount, by name, that is below 0.
func Check(field string, amounts map[string]int64) error {
	for _, value := range amounts {
		if value < 0 {
			names := slices.Sorted(maps.Keys(amounts))
			name := names[slices.IndexFunc(names, func(name string) bool { return amounts[name] < 0 })]
			return fmt.Errorf("its %s[%q] is %d, want at least 0", field, name, amounts[name])
		}
	}
	return nil
}

// Index returns where v lists a resource, or -1.
func (v Vector) Index(id ID) int {
	for k := range v {
		if v[k].ID == id {
			return k
		}
	}
	return -1
}

// Of returns the amount of a resource.
func (v Vector) Of(id ID) int64 {
	if k := v.Index(id); k >= 0 {
		return v[k].Value
	}
	return 0
}

// Holds returns how many times v holds a demand, whose amounts are above 0.
func (v Vector) Holds(demand Vector) int {
	times := int64(math.MaxInt)
	for _, need := range demand {
		have := v.Of(need.ID)
		if have < need.Value {
			return 0
		}
		times = min(times, have/need.Value)
	}
	return int(times)
}

// Allows is Holds for a vector of limits, in which a resource that is not listed has no limit.
func (v Vector) Allows(demand Vector) int {
	times := int64(math.MaxInt)
	for _, limit := range v {
		if need := demand.Of(limit.ID); need > 0 {
			times = min(times, max(limit.Value, 0)/need)
		}
	}
	return int(times)
}

// Add adds a multiple of the other vector, which may be negative. It leaves out the resources that v does not list.
func (v Vector) Add(other Vector, times int) {
	for _, amount := range other {
		if k := v.Index(amount.ID); k >= 0 {
			v[k].Value += int64(times) * amount.Value
		}
	}
}

// Subtract lowers each amount by a sum.
func (v Vector) Subtract(t Totals) {
	for k := range v {
		v[k].Value -= t.Of(v[k].ID)
	}
}

// LimitOf is Of for a vector of limits, in which a resource that is not listed has no limit.
func (v Vector) LimitOf(id ID) int64 {
	if k := v.Index(id); k >= 0 {
		return v[k].Value
	}
	return math.MaxInt64
}

// Overdrawn reports whether v is below 0 in a resource that a demand lists.
func (v Vector) Overdrawn(demand Vector) bool {
	return slices.ContainsFunc(v, func(a Amount) bool { return a.Value < 0 && demand.Index(a.ID) >= 0 })
}

// Limit lowers each amount to the other's.
func (v Vector) Limit(other Vector) {
	for k := range v {
		v[k].Value = min(v[k].Value, other.Of(v[k].ID))
	}
}

// Overlaps reports whether the two list a resource in common.
func (v Vector) Overlaps(other Vector) bool {
	return slices.ContainsFunc(v, func(a Amount) bool { return other.Index(a.ID) >= 0 })
}

// SameResources reports whether the two list the same resources in the same order, in any amounts.
func (v Vector) SameResources(other Vector) bool {
	return slices.EqualFunc(v, other, func(a, b Amount) bool { return a.ID == b.ID })
}

// Totals holds sums of vectors. They have 128 bits, so they are exact in any order.
type Totals map[ID]total

type total struct{ high, low uint64 }

// Add adds a vector.
func (t Totals) Add(v Vector) {
	for _, a := range v {
		low, carry := bits.Add64(t[a.ID].low, uint64(a.Value), 0)
		t[a.ID] = total{t[a.ID].high + carry, low}
	}
}

// Remove takes out a vector that was added.
func (t Totals) Remove(v Vector) {
	for _, a := range v {
		low, borrow := bits.Sub64(t[a.ID].low, uint64(a.Value), 0)
		if left := (total{t[a.ID].high - borrow, low}); left != (total{}) {
			t[a.ID] = left
		} else {
			delete(t, a.ID)
		}
	}
}

// Of returns the sum for a resource, or the most that an amount can be.
func (t Totals) Of(id ID) int64 {
	if sum := t[id]; sum.high == 0 && sum.low < math.MaxInt64 {
		return int64(sum.low)
	}
	return math.MaxInt64
}

// DominantShare returns the largest share that t has of any resource of the whole, which includes it.
func (t Totals) DominantShare(whole Totals) (share float64) {
	for id, part := range t {
		share = max(share, part.float()/whole[id].float())
	}
	return share
}

// DominantShareWith is DominantShare if a multiple of a vector were added.
func (t Totals) DominantShareWith(v Vector, times int, whole Totals) float64 {
	share := t.DominantShare(whole)
	for _, a := range v {
		share = max(share, (t[a.ID].float()+float64(times)*float64(a.Value))/whole[a.ID].float())
	}
	return share
}

func (t total) float() float64 { return float64(t.high)*(1<<64) + float64(t.low) }
