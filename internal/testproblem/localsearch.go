package testproblem

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// Lock returns a problem that costs 0 for one vector and 1 for all others. Its local search sets one position
// right for each evaluation.
func Lock(n int) metasched.Problem {
	key := rand.New(rand.NewPCG(1, 1)).Perm(n)
	cost := func(x []int) float64 {
		if slices.Equal(x, key) {
			return 0
		}
		return 1
	}
	return metasched.Problem{
		Sizes: slices.Repeat([]int{n}, n),
		Cost:  cost,
		NewLocalSearch: func(*rand.Rand, func() bool) metasched.LocalSearch[[]int] {
			return &sweep{cost: cost, mend: func(x []int, i int) { x[i] = key[i] }}
		},
	}
}

// Traps returns a problem of so many blocks of five bits, which lie scattered over the vector. A block costs 0 if
// all its bits are 1, and otherwise one more than the number of its ones, so small steps lead away from the
// optimum. The local search takes those steps. The crossover takes whole blocks from either parent.
func Traps(blocks int) metasched.Problem {
	const bits = 5
	ones := func(x []int, block int) (count int) {
		for i := block; i < len(x); i += blocks {
			count += x[i]
		}
		return count
	}
	cost := func(x []int) (sum float64) {
		for block := range blocks {
			sum += float64((ones(x, block) + 1) % (bits + 1))
		}
		return sum
	}
	mend := func(x []int, i int) {
		x[i] = 0
		if ones(x, i%blocks) == bits-1 {
			x[i] = 1
		}
	}
	return metasched.Problem{
		Sizes: slices.Repeat([]int{2}, blocks*bits),
		Cost:  cost,
		NewLocalSearch: func(*rand.Rand, func() bool) metasched.LocalSearch[[]int] {
			return &sweep{cost: cost, mend: mend}
		},
		Crossover: func(rng *rand.Rand, child, mate []int) {
			for block := range blocks {
				if rng.IntN(2) == 0 {
					for i := block; i < len(child); i += blocks {
						child[i] = mate[i]
					}
				}
			}
		},
	}
}

// A sweep mends each position once, from the first to the last.
type sweep struct {
	cost func(x []int) float64
	mend func(x []int, i int)
	x    []int
	next int
}

func (s *sweep) Begin(from []int) {
	s.x = append(s.x[:0], from...)
	s.next = 0
}

func (s *sweep) Advance(evaluations int64) (spent int64, ended bool) {
	for ; spent < evaluations && s.next < len(s.x); spent++ {
		s.mend(s.x, s.next)
		s.next++
	}
	return spent, s.next == len(s.x)
}

func (s *sweep) Best() ([]int, float64) { return s.x, s.cost(s.x) }
