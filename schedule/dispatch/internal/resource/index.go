package resource

import "iter"

// An Index finds the vectors of a numbered list that hold a demand, without looking at the others. It is a segment
// tree of the largest amounts.
type Index struct {
	resources Vector // only the IDs count
	leaves    int    // a power of two
	largest   []int64
}

// NewIndex returns an index of so many empty vectors, for demands of the same resources as the given one.
func NewIndex(demand Vector, count int) *Index {
	leaves := 1
	for leaves < count {
		leaves *= 2
	}
	return &Index{resources: demand, leaves: leaves, largest: make([]int64, 2*leaves*len(demand))}
}

// at returns the largest amounts below a vertex of the tree, whose root is 1.
func (x *Index) at(vertex int) []int64 {
	width := len(x.resources)
	return x.largest[vertex*width : (vertex+1)*width]
}

// Set replaces a vector.
func (x *Index) Set(number int, v Vector) {
	vertex := x.leaves + number
	for k, r := range x.resources {
		x.at(vertex)[k] = v.Of(r.ID)
	}
	for vertex /= 2; vertex > 0; vertex /= 2 {
		largest, left, right := x.at(vertex), x.at(2*vertex), x.at(2*vertex+1)
		for k := range largest {
			largest[k] = max(left[k], right[k])
		}
	}
}

// Holding yields, in rising order, the numbers of the vectors that hold a demand. The demand lists the index's
// resources in their order, with amounts above 0.
func (x *Index) Holding(demand Vector) iter.Seq[int] {
	return func(yield func(int) bool) { x.visit(1, demand, yield) }
}

func (x *Index) visit(vertex int, demand Vector, yield func(int) bool) (more bool) {
	for k, amount := range x.at(vertex) {
		if amount < demand[k].Value {
			return true
		}
	}
	if vertex >= x.leaves {
		return yield(vertex - x.leaves)
	}
	return x.visit(2*vertex, demand, yield) && x.visit(2*vertex+1, demand, yield)
}
