package pareto

import "slices"

// An Archive holds vectors of which none dominates or equals another in its costs, in the
// lexicographic order of their costs. Its zero value is empty.
type Archive struct {
	Vectors [][]int
	Costs   [][]float64
}

// Add reports whether no member dominates or equals costs. If so, copies of x and costs take the
// place of the members that they dominate.
func (a *Archive) Add(x []int, costs []float64) bool {
	at, _ := slices.BinarySearchFunc(a.Costs, costs, slices.Compare)
	// Only an equal or earlier member can cover it, and the nearest are the likeliest to.
	for k := min(at, len(a.Costs)-1); k >= 0; k-- {
		if covers(a.Costs[k], costs) {
			return false
		}
	}
	end := at
	for k := at; k < len(a.Costs); k++ {
		if !covers(costs, a.Costs[k]) {
			if end < k {
				a.move(k, end)
			}
			end++
		}
	}
	a.Vectors = slices.Insert(a.Vectors[:end], at, append([]int{}, x...))
	a.Costs = slices.Insert(a.Costs[:end], at, slices.Clone(costs))
	return true
}

func (a *Archive) move(from, to int) {
	a.Vectors[to] = a.Vectors[from]
	a.Costs[to] = a.Costs[from]
}

// Thin leaves at most keep members, which the func [Thin] chooses.
func (a *Archive) Thin(keep int) {
	kept := Thin(a.Costs, keep)
	slices.Sort(kept)
	for at, k := range kept {
		a.move(k, at)
	}
	a.Vectors = slices.Delete(a.Vectors, len(kept), len(a.Vectors))
	a.Costs = slices.Delete(a.Costs, len(kept), len(a.Costs))
}
