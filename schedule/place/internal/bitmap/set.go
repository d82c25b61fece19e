// Package bitmap has sets of nodes as bitmaps, and an index that filters such a set by an amount, 64 nodes at a time.
package bitmap

import (
	"iter"
	"math/bits"
)

const wordBits = 64

// A Set has a bit for each node. Sets that are combined must have been made for the same number of nodes.
type Set []uint64

// New returns an empty set for so many nodes.
func New(nodes int) Set { return make(Set, (nodes+wordBits-1)/wordBits) }

// Has reports whether the set has a node.
func (s Set) Has(node int) bool { return s[uint(node)/wordBits]>>(uint(node)%wordBits)&1 == 1 }

// Add adds a node.
func (s Set) Add(node int) { s[node/wordBits] |= 1 << (node % wordBits) }

// Remove takes a node out.
func (s Set) Remove(node int) { s[node/wordBits] &^= 1 << (node % wordBits) }

// Subtract takes out the nodes of another set.
func (s Set) Subtract(other Set) {
	for k, word := range other {
		s[k] &^= word
	}
}

// Len counts the nodes.
func (s Set) Len() (count int) {
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// All yields the nodes in rising order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for k, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(k*wordBits + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
