package model

import "slices"

// Resources is what tasks need and what nodes have, with the resources numbered from 0.
type Resources struct {
	Count int
	Needs Column[[]Need]
	Room  Room // before any task is placed
}

// A Need is the amount, above 0, of one resource that a task holds.
type Need struct {
	Resource int
	Amount   int64
}

// Room is what is left of each resource on each node.
type Room struct {
	Resources int // how many there are

	// Left holds resource r of node j at j·Resources + r. It is below 0 on a node that is
	// over capacity.
	Left []int64
}

// Clone returns a copy to take from.
func (r Room) Clone() Room { return Room{Resources: r.Resources, Left: slices.Clone(r.Left)} }

// On returns what is left on node j.
func (r Room) On(j int) []int64 { return r.Left[j*r.Resources:][:r.Resources] }

// Fits reports whether node j has room for the needs.
func (r Room) Fits(j int, needs []Need) bool {
	for _, n := range needs {
		if n.Amount > r.Left[j*r.Resources+n.Resource] {
			return false
		}
	}
	return true
}

// Take reserves the needs on node j, whether they fit or not.
func (r Room) Take(j int, needs []Need) {
	for _, n := range needs {
		r.Left[j*r.Resources+n.Resource] -= n.Amount
	}
}

// Release undoes Take.
func (r Room) Release(j int, needs []Need) {
	for _, n := range needs {
		r.Left[j*r.Resources+n.Resource] += n.Amount
	}
}

// Needs returns what task i holds on its node.
func (m *Model) Needs(i int) []Need { return m.Resources.Needs.At(i) }
