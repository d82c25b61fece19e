// Package fittree keeps items in order, and finds the first whose amounts fit within limits.
//
// It is a treap in which each subtree knows its least amount in each dimension, so a search passes over one that has
// nothing small enough. With one dimension that varies, a search takes logarithmic time. The least product of the
// amounts is kept too, which rules out most subtrees whose items are each small in another dimension.
package fittree

import (
	"cmp"
	"iter"
	"math"
)

// A Key orders entries, by its fields in turn. No two in a tree have the same Serial.
type Key struct {
	Class  int
	Rank   float64
	Tie    float64
	Serial uint64
}

// Compare returns a negative number if k comes before the other, and a positive one if after.
func (k Key) Compare(other Key) int {
	switch {
	case k.Class != other.Class:
		return cmp.Compare(k.Class, other.Class)
	case k.Rank != other.Rank:
		return cmp.Compare(k.Rank, other.Rank)
	case k.Tie != other.Tie:
		return cmp.Compare(k.Tie, other.Tie)
	}
	return cmp.Compare(k.Serial, other.Serial)
}

// An Entry is an item's place in one tree at a time. It must not be copied, and its Key must not change while it is
// in a tree.
type Entry[T comparable] struct {
	// A search reads only the first few fields of most entries, so they lie together.
	least        []int64
	leastProduct float64
	inline       [4]int64 // the memory of least and amounts if they fit, which saves cache misses
	left, right  *Entry[T]
	amounts      []int64

	Key     Key
	product float64
	item    T
}

// Init sets the item and the amounts of an entry that is in no tree. Amounts are at least 0, and all entries of a tree
// have equally many.
func (e *Entry[T]) Init(item T, amounts []int64) {
	both := append(append(e.inline[:0], amounts...), amounts...)
	e.item = item
	e.least, e.amounts = both[:len(amounts)], both[len(amounts):]
	e.product = product(amounts)
}

// product never falls as an amount rises.
func product(amounts []int64) float64 {
	p := 1.0
	for _, amount := range amounts[:min(len(amounts), 16)] { // more could overflow
		p *= float64(amount)
	}
	return p
}

// weight is the treap's priority: the finaliser of SplitMix64 spreads serials as random numbers would be.
func (e *Entry[T]) weight() uint64 {
	x := (e.Key.Serial ^ e.Key.Serial>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// A Tree is empty at its zero value.
type Tree[T comparable] struct{ root *Entry[T] }

// Empty reports whether the tree has no entry.
func (t *Tree[T]) Empty() bool { return t.root == nil }

// First returns the first item, or the zero value.
func (t *Tree[T]) First() (item T) {
	for e := t.root; e != nil; e = e.left {
		item = e.item
	}
	return item
}

// All yields the items in order. The tree must not change meanwhile.
func (t *Tree[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) { t.root.visit(yield) }
}

func (e *Entry[T]) visit(yield func(T) bool) (more bool) {
	return e == nil || e.left.visit(yield) && yield(e.item) && e.right.visit(yield)
}

// Least returns the least amount in each dimension, of a tree that is not empty. It is valid until the tree changes.
func (t *Tree[T]) Least() []int64 { return t.root.least }

// Insert adds an entry.
func (t *Tree[T]) Insert(e *Entry[T]) {
	at, weight := &t.root, e.weight()
	for *at != nil && (*at).weight() > weight {
		above := *at
		above.leastProduct = min(above.leastProduct, e.product)
		for k, amount := range e.amounts {
			above.least[k] = min(above.least[k], amount)
		}
		if e.Key.Compare(above.Key) < 0 {
			at = &above.left
		} else {
			at = &above.right
		}
	}
	e.left, e.right = split(*at, e.Key)
	*at = e.refresh()
}

// Delete removes an entry that is in the tree.
func (t *Tree[T]) Delete(e *Entry[T]) { t.root = t.root.without(e) }

func (e *Entry[T]) without(gone *Entry[T]) *Entry[T] {
	switch {
	case e == gone:
		rest := merge(e.left, e.right)
		e.left, e.right = nil, nil
		return rest
	case gone.Key.Compare(e.Key) < 0:
		e.left = e.left.without(gone)
	default:
		e.right = e.right.without(gone)
	}
	return e.refresh()
}

func split[T comparable](e *Entry[T], key Key) (before, after *Entry[T]) {
	switch {
	case e == nil:
		return nil, nil
	case e.Key.Compare(key) < 0:
		e.right, after = split(e.right, key)
		return e.refresh(), after
	}
	before, e.left = split(e.left, key)
	return before, e.refresh()
}

func merge[T comparable](before, after *Entry[T]) *Entry[T] {
	switch {
	case before == nil || after == nil:
		return cmp.Or(before, after)
	case before.weight() > after.weight():
		before.right = merge(before.right, after)
		return before.refresh()
	}
	after.left = merge(before, after.left)
	return after.refresh()
}

func (e *Entry[T]) refresh() *Entry[T] {
	copy(e.least, e.amounts)
	e.leastProduct = e.product
	for _, child := range [...]*Entry[T]{e.left, e.right} {
		if child != nil {
			e.leastProduct = min(e.leastProduct, child.leastProduct)
			for k, amount := range child.least {
				e.least[k] = min(e.least[k], amount)
			}
		}
	}
	return e
}

// Next returns the first item after a key whose amounts are within the limits, or the zero value. A nil key comes
// before all, and an amount past the end of the limits has none. An item whose amounts all reach an excluded list's
// is passed over too.
func (t *Tree[T]) Next(after *Key, limits []int64, excluded ...[]int64) (item T) {
	f := filter{limits: limits, product: math.Inf(1), excluded: excluded}
	if !t.Empty() && len(limits) == len(t.Least()) {
		f.product = product(limits)
	}
	if e := t.root.next(after, &f); e != nil {
		return e.item
	}
	return item
}

func (e *Entry[T]) next(after *Key, f *filter) *Entry[T] {
	for ; e != nil && e.leastProduct <= f.product && f.passes(e.least); e = e.right {
		if after != nil && e.Key.Compare(*after) <= 0 {
			continue
		}
		if found := e.left.next(after, f); found != nil {
			return found
		}
		if f.passes(e.amounts) {
			return e
		}
		after = nil // all that is to the right comes after the key
	}
	return nil
}

// A filter says which amounts a search wants. What it refuses, it also refuses in larger amounts.
type filter struct {
	limits   []int64
	product  float64 // of the limits
	excluded [][]int64
}

func (f *filter) passes(amounts []int64) bool {
	if !within(amounts, f.limits) {
		return false
	}
	for _, least := range f.excluded {
		if within(least, amounts) {
			return false
		}
	}
	return true
}

func within(amounts, limits []int64) bool {
	for k, limit := range limits {
		if amounts[k] > limit {
			return false
		}
	}
	return true
}
