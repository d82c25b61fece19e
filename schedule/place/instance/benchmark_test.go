package instance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

// vectorPacking returns a file of different items, which take from a quarter of most up to most of a million.
func vectorPacking(items, resources, most int) string {
	rng := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	fmt.Fprintf(&text, "%d\n%s\n%d\n", resources, strings.Repeat("1000000 ", resources), items)
	for range items {
		for range resources {
			fmt.Fprint(&text, most/4+rng.IntN(most-most/4), " ")
		}
		text.WriteString("1\n")
	}
	return text.String()
}

// BenchmarkVectorPacking reads and solves 50,000 items with a limit of 100 ms, which the first plan takes longer than.
func BenchmarkVectorPacking(b *testing.B) {
	for _, resources := range []int{1, 2, 5, 10} {
		for _, most := range []int{50_000, 400_000, 800_000} {
			b.Run(fmt.Sprintf("resources=%d/most=%d", resources, most), func(b *testing.B) {
				text := vectorPacking(50_000, resources, most)
				var plan place.Plan
				for b.Loop() {
					p, _, err := ReadVectorPacking(strings.NewReader(text))
					require.NoError(b, err)
					plan, err = place.Solve(b.Context(), p, nil, metasched.Options{Time: 100 * time.Millisecond})
					require.NoError(b, err)
				}
				b.ReportMetric(float64(plan.NodesUsed), "nodes")
			})
		}
	}
}
