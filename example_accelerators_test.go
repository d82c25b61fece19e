package metasched_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/sa"
)

// This is the problem of docs/searches.md: share out parcels between vans, so that their loads are even.
// x[i] is the van of parcel i.

const vans = 3

var weights = []float64{19, 17, 14, 13, 11, 9, 8, 6, 5, 3}

func loadsOf(x []int) (loads [vans]float64) {
	for parcel, van := range x {
		loads[van] += weights[parcel]
	}
	return loads
}

func sumOfSquares(loads [vans]float64) (sum float64) {
	for _, load := range loads {
		sum += load * load
	}
	return sum
}

func parcels() metasched.Problem {
	return metasched.Problem{
		Sizes: slices.Repeat([]int{vans}, len(weights)),
		Cost:  func(x []int) float64 { return sumOfSquares(loadsOf(x)) },
	}
}

// A loader moves one parcel at a time to another van.
type loader struct {
	x          []int
	loads      [vans]float64
	parcel, to int // the move that was last proposed
}

func newLoader(x []int) *loader { return &loader{x: slices.Clone(x), loads: loadsOf(x)} }

func (l *loader) Propose(rng *rand.Rand) (delta float64, ok bool) {
	l.parcel = rng.IntN(len(l.x))
	l.to = rng.IntN(vans)
	from, weight := l.x[l.parcel], weights[l.parcel]
	return 2 * weight * (l.loads[l.to] + weight - l.loads[from]), l.to != from
}

func (l *loader) Accept() {
	l.loads[l.x[l.parcel]] -= weights[l.parcel]
	l.loads[l.to] += weights[l.parcel]
	l.x[l.parcel] = l.to
}

func (l *loader) Cost() float64  { return sumOfSquares(l.loads) }
func (l *loader) CopyTo(x []int) { copy(x, l.x) }

func ExampleWalker() {
	problem := parcels()
	problem.NewWalker = func(x []int) metasched.Walker { return newLoader(x) }
	if err := sa.CheckWalker(problem, 1, 1000); err != nil {
		log.Fatal(err)
	}

	result, err := sa.Solver{}.Solve(context.Background(), problem, metasched.Options{Evaluations: 5000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loadsOf(result.Best))
	// Output: [35 35 35]
}

// A descent makes the moves that lower the cost, until a whole round of tries finds none.
type descent struct {
	rng    *rand.Rand
	loader *loader
}

func (d *descent) Begin(from []int) { d.loader = newLoader(from) }

func (d *descent) Advance(evaluations int64) (spent int64, ended bool) {
	for ; spent < evaluations && !ended; spent++ {
		ended = true
		for range weights { // so many moves take about as long as one call of Cost
			if delta, ok := d.loader.Propose(d.rng); ok && delta < 0 {
				d.loader.Accept()
				ended = false
			}
		}
	}
	return spent, ended
}

func (d *descent) Best() ([]int, float64) { return d.loader.x, d.loader.Cost() }

func ExampleLocalSearch() {
	problem := parcels()
	problem.NewLocalSearch = func(rng *rand.Rand, _ func() bool) metasched.LocalSearch[[]int] {
		return &descent{rng: rng}
	}

	result, err := ga.Solver{}.Solve(context.Background(), problem, metasched.Options{Evaluations: 5000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loadsOf(result.Best))
	// Output: [35 35 35]
}
