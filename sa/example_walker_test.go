package sa_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

var weights = []float64{31, 17, 8, 23, 42, 5, 19, 11}

// tilt returns how much heavier pan 1 is than pan 0.
func tilt(pan []int) (sum float64) {
	for i, weight := range weights {
		sum += weight * float64(2*pan[i]-1)
	}
	return sum
}

// scales is a Walker. It keeps the tilt, so it prices a move without adding up all weights.
type scales struct {
	pan        []int
	tilt, next float64
	moved      int
}

func (s *scales) Propose(rng *rand.Rand) (delta float64, ok bool) {
	s.moved = rng.IntN(len(s.pan))
	s.next = s.tilt - 2*weights[s.moved]*float64(2*s.pan[s.moved]-1)
	return math.Abs(s.next) - s.Cost(), true
}

func (s *scales) Accept()        { s.pan[s.moved], s.tilt = 1-s.pan[s.moved], s.next }
func (s *scales) Cost() float64  { return math.Abs(s.tilt) }
func (s *scales) CopyTo(x []int) { copy(x, s.pan) }

// Balance weights on two pans, with a walker that is checked first.
func ExampleCheckWalker() {
	problem := metasched.Problem{
		Sizes:     slices.Repeat([]int{2}, len(weights)),
		Cost:      func(pan []int) float64 { return math.Abs(tilt(pan)) },
		NewWalker: func(pan []int) metasched.Walker { return &scales{pan: slices.Clone(pan), tilt: tilt(pan)} },
	}
	if err := sa.CheckWalker(problem, 1, 1000); err != nil {
		log.Fatal(err)
	}
	result, err := sa.Solver{}.Solve(context.Background(), problem, metasched.Options{Target: new(0.0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Cost, result.Stop)
	// Output: 0 target reached
}
