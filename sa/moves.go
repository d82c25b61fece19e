package sa

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/permute"
)

// A neighbourhood makes the moves of a problem that has no walker.
type neighbourhood interface {
	// step changes x, which is a copy of the current vector.
	step(rng *rand.Rand, x []int)

	// arrive is told each vector that becomes the current one.
	arrive(x []int)
}

// neighbourhoods returns a func that makes the one that suits a problem's shape.
func neighbourhoods(problem metasched.Problem) func() neighbourhood {
	n := len(problem.Sizes)
	switch problem.Shape {
	case metasched.ShapePosition:
		return func() neighbourhood { return stateless(exchange) }
	case metasched.ShapeOrder:
		return func() neighbourhood { return stateless(reorder) }
	case metasched.ShapeAdjacency:
		return func() neighbourhood { return &tourMoves{where: make([]int, n), partners: make([][partners]int32, n)} }
	default:
		return func() neighbourhood { return reassign(problem.Sizes) }
	}
}

type stateless func(rng *rand.Rand, x []int)

func (s stateless) step(rng *rand.Rand, x []int) { s(rng, x) }
func (stateless) arrive([]int)                   {}

// other draws one of the values below size that differ from value.
func other(rng *rand.Rand, value, size int) int {
	v := rng.IntN(size - 1)
	if v >= value {
		v++
	}
	return v
}

// reassign changes one value, changes two, or exchanges two.
func reassign(sizes []int) stateless {
	var free []int // the positions that have more than one value
	for i, size := range sizes {
		if size > 1 {
			free = append(free, i)
		}
	}
	return func(rng *rand.Rand, x []int) {
		i, j := free[rng.IntN(len(free))], free[rng.IntN(len(free))]
		switch kind := rng.IntN(8); {
		case kind < 3 && x[i] != x[j] && x[i] < sizes[j] && x[j] < sizes[i]:
			x[i], x[j] = x[j], x[i]
		case kind == 3 && i != j:
			x[i], x[j] = other(rng, x[i], sizes[i]), other(rng, x[j], sizes[j])
		default:
			x[i] = other(rng, x[i], sizes[i])
		}
	}
}

func exchange(rng *rand.Rand, x []int) {
	i := rng.IntN(len(x))
	j := other(rng, i, len(x))
	x[i], x[j] = x[j], x[i]
}

// reorder mostly moves one value, which keeps the order of all others.
func reorder(rng *rand.Rand, x []int) {
	if rng.Float64() < exchangeShare {
		exchange(rng, x)
		return
	}
	from := rng.IntN(len(x))
	permute.Move(x, from, other(rng, from, len(x)))
}

// tourMoves are 2-opt and Or-opt moves, each of which joins two values. Hardly any pair is worth
// joining, and Cost does not tell which. So it learns neighbour lists: the partners that each value has had lately.
type tourMoves struct {
	where    []int // the position of each value
	partners [][partners]int32
	started  bool
}

func (t *tourMoves) arrive(x []int) {
	from := x[len(x)-1]
	for _, to := range x {
		if !t.started || !permute.Adjacent(t.where[from], t.where[to], len(x)) {
			t.meet(from, to)
			t.meet(to, from)
		}
		from = to
	}
	t.started = true
	permute.Invert(t.where, x)
}

// meet makes b the first of a's partners. They are counted from 1, so that 0 is none.
func (t *tourMoves) meet(a, b int) {
	list, last := t.partners[a][:], partners-1
	if at := slices.Index(list, int32(b+1)); at >= 0 {
		last = at
	}
	copy(list[1:last+1], list)
	list[0] = int32(b + 1)
}

// partner returns the position of a value to join to that at position i: mostly an earlier partner, or one of theirs.
func (t *tourMoves) partner(rng *rand.Rand, x []int, i int) int {
	for tries := 0; tries < 4 && rng.Float64() < partnerShare; tries++ {
		b := t.partners[x[i]][rng.IntN(partners)]
		if b > 0 && rng.IntN(2) == 0 {
			b = t.partners[b-1][rng.IntN(partners)]
		}
		if b > 0 && t.where[b-1] != i && !permute.Adjacent(i, t.where[b-1], len(x)) {
			return t.where[b-1]
		}
	}
	return other(rng, i, len(x))
}

func (t *tourMoves) step(rng *rand.Rand, x []int) {
	i := rng.IntN(len(x))
	j := t.partner(rng, x, i)
	low, high, side := min(i, j), max(i, j), rng.IntN(2)
	switch {
	case high-low == 1:
		x[i], x[j] = x[j], x[i]
	case rng.Float64() >= orOptShare:
		slices.Reverse(x[low+side : high+side])
	default:
		orOpt(x, i, j, min(1+rng.IntN(3), high-low-1), side)
	}
}

// orOpt takes so many values, from position i toward j. It puts them before the value at j, or with
// a side of 1 after it, so that the values of i and j meet.
func orOpt(x []int, i, j, count, side int) {
	if i < j {
		rotate(x[i:j+side], count)
		if side == 0 {
			slices.Reverse(x[j-count : j])
		}
		return
	}
	rotate(x[j+side:i+1], i+1-j-side-count)
	if side == 1 {
		slices.Reverse(x[j+1:][:count])
	}
}

// rotate moves the first so many values to the end.
func rotate(x []int, count int) {
	slices.Reverse(x[:count])
	slices.Reverse(x[count:])
	slices.Reverse(x)
}
