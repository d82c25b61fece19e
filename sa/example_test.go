package sa_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

// Find the sides, up to 99, of the box of volume 1,001 or more with the least surface.
func Example() {
	problem := metasched.Problem{
		Sizes: []int{100, 100, 100},
		Cost: func(x []int) float64 {
			missing := max(1001-x[0]*x[1]*x[2], 0)
			return float64(2*(x[0]*x[1]+x[1]*x[2]+x[2]*x[0]) + 30*missing)
		},
	}
	result, err := sa.Solver{}.Solve(context.Background(), problem, metasched.Options{Evaluations: 100_000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("surface", result.Cost)
	// Output: surface 620
}

func ExampleAnneal() {
	type point struct{ x, y float64 }
	problem := sa.Problem[point]{
		Cost: func(p point) float64 { return (p.x-3)*(p.x-3) + (p.y+2)*(p.y+2) },
		Neighbor: func(rng *rand.Rand, p point) point {
			return point{p.x + rng.NormFloat64()/4, p.y + rng.NormFloat64()/4}
		},
	}
	best, _, err := sa.Anneal(context.Background(), sa.Solver{}, problem, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %.1f\n", best.x, best.y)
	// Output: 3.0 -2.0
}
