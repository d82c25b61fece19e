// Package tour is what follows from knowing the cost of each link of a tour: candidate lists, a greedy start, a 3-opt
// local search, a walker and edge assembly crossover.
//
// The searches work on an undirected graph. Where links cost the same both ways, its vertices are the tour's values.
// Otherwise each value has two vertices, an exit and an entry, which every tour must join (Jonker and Volgenant, 1983).
package tour

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// FewestValues is the length of the shortest tour that has room for the moves.
const FewestValues = 8

// Candidates is how many of its cheapest links are listed for each value, if it has so many.
const Candidates = 12

// Relative to the typical cheapest link, costs are capped at mostCost, so that sums with a forbidden link stay
// precise. A gain below leastGain may then be a rounding error.
const mostCost, leastGain = 1e9, 1e-6

// A Model is a problem's links, with the cheapest ones listed. It is read-only.
type Model struct {
	// Exact tells whether the sum of a tour's links is all that matters. If not, they only guide a search.
	Exact bool

	scale, offset float64 // see [Model.CostOf]

	values   int
	link     func(a, b int) float64
	directed bool
	nearest  [][]candidate // by vertex, cheapest first

	typical float64 // the size of a value's cheapest link
	lowest  float64 // of all links
}

// A candidate is a vertex at the far end of a cheap link.
type candidate struct {
	vertex int32
	cost   float64
}

// Workers is what a model needs of a search's budget.
type Workers interface {
	Parallel(n int, do func(k int))
	Stopped() bool
}

// NewModel looks at every link between so many values, at least [FewestValues]. It returns nil if the workers are
// stopped first, and an error for a link that is NaN or -Inf.
func NewModel(values int, link func(a, b int) float64, workers Workers) (*Model, error) {
	m := &Model{values: values, link: link, scale: 1}
	successors, err := listCheapest(values, link, workers)
	if successors == nil {
		return nil, err
	}
	m.nearest = successors
	m.measure()
	m.directed = m.differsByDirection()

	if m.directed {
		predecessors, err := listCheapest(values, func(b, a int) float64 { return link(a, b) }, workers)
		if predecessors == nil {
			return nil, err
		}
		for _, row := range successors {
			for k := range row {
				row[k].vertex = m.entry(int(row[k].vertex))
			}
		}
		m.nearest = slices.Concat(successors, predecessors)
	}
	for u, row := range m.nearest {
		for k := range row {
			row[k].cost = m.cost(int32(u), row[k].vertex)
		}
	}
	return m, nil
}

// listCheapest returns the candidates of each value, or nil if there is an error or the workers are stopped.
func listCheapest(values int, link func(a, b int) float64, workers Workers) ([][]candidate, error) {
	rows := make([][]candidate, values)
	errs := make([]error, values)
	memory := make([]candidate, values*Candidates)
	workers.Parallel(values, func(a int) {
		if !workers.Stopped() {
			rows[a], errs[a] = cheapestFrom(a, values, link, memory[a*Candidates:][:0:Candidates])
		}
	})
	if slices.ContainsFunc(rows, func(row []candidate) bool { return row == nil }) {
		return nil, cmp.Or(errs...)
	}
	return rows, nil
}

// cheapestFrom fills a row with the candidates of a. Of equal links it takes those to the values just after a, so
// that the values do not all list the same few.
func cheapestFrom(a, values int, link func(a, b int) float64, row []candidate) ([]candidate, error) {
	dearest := math.NaN() // of a full row
	b := a
	for range values - 1 {
		b++
		if b == values {
			b = 0
		}
		cost := link(a, b)
		if cost >= dearest {
			continue
		}
		if math.IsNaN(cost) || math.IsInf(cost, -1) {
			return nil, fmt.Errorf("the Link between %d and %d is %v, want a number or +Inf", a, b, cost)
		}

		row = row[:min(len(row)+1, cap(row))]
		at := len(row) - 1
		for ; at > 0 && row[at-1].cost > cost; at-- {
			row[at] = row[at-1]
		}
		row[at] = candidate{int32(b), cost}
		if len(row) == cap(row) {
			dearest = row[len(row)-1].cost
		}
	}
	return row, nil
}

// measure finds the scale of the links.
func (m *Model) measure() {
	var sizes []float64
	m.lowest = math.Inf(1)
	for a, row := range m.nearest {
		m.lowest = min(m.lowest, row[0].cost)
		size := math.Abs(m.link(a, (a+m.values/2)%m.values)) // for a value whose candidates are all free
		if k := slices.IndexFunc(row, func(c candidate) bool { return c.cost != 0 }); k >= 0 {
			size = math.Abs(row[k].cost)
		}
		if size > 0 && size < math.MaxFloat64/mostCost/float64(m.values) {
			sizes = append(sizes, size)
		}
	}
	m.typical = 1
	if len(sizes) > 0 {
		slices.Sort(sizes)
		m.typical = sizes[len(sizes)/2]
	}
}

// differsByDirection compares each value's candidates, and its link to the next value, with the way back.
func (m *Model) differsByDirection() bool {
	differs := func(a, b int) bool { return math.Abs(m.capped(a, b)-m.capped(b, a)) > leastGain*m.typical }
	for a, row := range m.nearest {
		if differs(a, (a+1)%m.values) {
			return true
		}
		for _, c := range row {
			if differs(a, int(c.vertex)) {
				return true
			}
		}
	}
	return false
}

func (m *Model) capped(a, b int) float64 {
	cost := m.link(a, b)
	if most := mostCost * m.typical; cost > most {
		return most
	}
	return cost
}

// vertices returns the size of the graph.
func (m *Model) vertices() int { return len(m.nearest) }

// entry returns the vertex at which a tour reaches a value. It leaves at the vertex of the value's own number.
func (m *Model) entry(value int) int32 {
	if m.directed {
		return int32(value + m.values)
	}
	return int32(value)
}

// cost returns the cost of an edge. An edge that every tour has costs -Inf, and one that none may have +Inf.
func (m *Model) cost(u, v int32) float64 {
	a, b := int(min(u, v)), int(max(u, v))
	if m.directed {
		b -= m.values
		switch {
		case a >= m.values || b < 0:
			return math.Inf(1)
		case a == b:
			return math.Inf(-1)
		}
	}
	return m.capped(a, b)
}

// Directed reports whether a link may cost more one way than the other.
func (m *Model) Directed() bool { return m.directed }

// Successors appends the candidates that may follow a value to a list, cheapest first.
func (m *Model) Successors(list []int, value int) []int {
	for _, c := range m.nearest[value] {
		list = append(list, int(c.vertex)%m.values)
	}
	return list
}

// Nearness is about the inverse of a link's cost, without a unit. It is above 0 and finite.
func (m *Model) Nearness(a, b int) float64 {
	const leastShare = 0.1 // of the typical link, that even a free one counts as
	above := m.capped(a, b) - min(m.lowest, 0)
	return 1 / (min(above/m.typical, mostCost) + leastShare)
}

// A Carrier holds a model, or nil. A problem embeds one, which hands the model from phase to phase and to the
// solvers' packages without making it public.
type Carrier struct{ model *Model }

// Carry returns the carrier of a model.
func Carry(m *Model) Carrier { return Carrier{m} }

func (c Carrier) carried() *Model { return c.model }

// Of returns the model that a problem carries, or nil.
func Of(problem interface{ carried() *Model }) *Model { return problem.carried() }
