package costly

import (
	"math"
	"slices"
)

// A state tells what the table knows of a vector.
type state uint8

const (
	absent     state = iota // nothing: its evaluation was given up
	journalled              // its values are in the journal, and the search has not asked for them yet
	pending                 // a round is evaluating it
	known                   // the search has had its values
	refused                 // it has a violation, and gets no entry
)

// seen reports whether the search has asked for the vector before.
func (s state) seen() bool { return s == pending || s == known }

// A table holds vectors by their whole keys, so no two are ever confused.
type table struct {
	width   int // values for each entry
	index   map[string]int
	keys    []string
	entries []entry
	values  []float64

	// The first entries are the earlier results: the known ones, and then the journal's in its order.
	given, loaded int

	history []int32 // the entries whose values the search has learnt, in that order
	passed  int     // the entries before this one are in the history
}

type entry struct {
	state     state
	failed    bool
	inHistory bool
}

// capacity returns how many vectors a search may see within so many bytes. There is room for as
// many again from a journal, which a search with another seed never asks for.
func capacity(memory int64, keyLength, width int) int64 {
	const overhead = 96 // of the map and the slices, just after they have grown
	each := int64(keyLength+8*width)*5/4 + overhead
	return min(max(memory/each/2, 1), math.MaxInt32/2)
}

func newTable(width, expected int) table {
	return table{width: width, index: make(map[string]int, expected)}
}

// at returns the number of a key's entry, which it adds if there is none.
func (t *table) at(key []byte) int {
	id, ok := t.index[string(key)]
	if !ok {
		id = len(t.entries)
		t.keys = append(t.keys, string(key))
		t.index[t.keys[id]] = id
		t.entries = append(t.entries, entry{})
		t.values = append(t.values, make([]float64, t.width)...)
	}
	return id
}

// journalOnlyFailed reports whether the table has entries from the journal, and all of those are failures.
func (t *table) journalOnlyFailed() bool {
	fromJournal := t.entries[t.given:]
	return len(fromJournal) > 0 && !slices.ContainsFunc(fromJournal, func(e entry) bool { return !e.failed })
}

func (t *table) valuesOf(id int) []float64 { return t.values[id*t.width:][:t.width] }
