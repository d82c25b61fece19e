package moves

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/permute"
	"github.com/metasched/metasched/internal/tour"
)

// These constants were chosen by measurement, on tours of TSPLIB.
const (
	orOptShare   = 0.4 // of the moves
	longestOrOpt = 3   // the most values that such a move takes along
	partnerShare = 0.8 // of the moves, which join former partners
	partners     = 8   // how many each value remembers
	partnerTries = 4
)

// tourMoves are 2-opt and Or-opt moves, each of which joins two values. Hardly any pair is worth joining, and
// Cost does not tell which. So it learns neighbour lists: the partners that each value has had lately.
type tourMoves struct {
	where    []int             // the position of each value
	partners [][partners]int32 // counted from 1, so that 0 is none
	started  bool
}

// newTourMoves begins the lists with the cheapest links, if the problem tells them.
func newTourMoves(problem metasched.Problem) *tourMoves {
	n := len(problem.Sizes)
	t := &tourMoves{where: make([]int, n), partners: make([][partners]int32, n)}
	if model := tour.Of(problem); model != nil {
		for a := range n {
			for _, b := range slices.Backward(model.Successors(nil, a)) {
				t.remember(a, b)
			}
		}
	}
	return t
}

func (t *tourMoves) Arrive(x []int) {
	from := x[len(x)-1]
	for _, to := range x {
		if !t.started || !permute.Adjacent(t.where[from], t.where[to], len(x)) {
			t.remember(from, to)
			t.remember(to, from)
		}
		from = to
	}
	t.started = true
	permute.Invert(t.where, x)
}

// remember makes b the first of a's partners.
func (t *tourMoves) remember(a, b int) {
	list := t.partners[a][:]
	last := partners - 1
	if at := slices.Index(list, int32(b+1)); at >= 0 {
		last = at
	}
	copy(list[1:last+1], list)
	list[0] = int32(b + 1)
}

// partner returns the position of a value to join to the value at position i. That is mostly an earlier
// partner, or one of theirs.
func (t *tourMoves) partner(rng *rand.Rand, x []int, i int) int {
	for range partnerTries {
		if rng.Float64() >= partnerShare {
			break
		}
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

func (t *tourMoves) Step(rng *rand.Rand, x []int) {
	i := rng.IntN(len(x))
	j := t.partner(rng, x, i)
	side := rng.IntN(2)
	low, high := min(i, j), max(i, j)
	switch {
	case high-low == 1:
		x[i], x[j] = x[j], x[i]
	case rng.Float64() >= orOptShare:
		slices.Reverse(x[low+side : high+side])
	default:
		count := min(1+rng.IntN(longestOrOpt), high-low-1)
		orOpt(x, i, j, count, side)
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
