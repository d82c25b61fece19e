package ga

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheFrontIsBoundedDuringTheSearch(t *testing.T) {
	for size, want := range map[int]int{10: 2000, 1200: 2400} {
		a, most := archive{size: size}, 0
		for _, v := range rand.New(rand.NewPCG(1, 1)).Perm(4000) {
			a.add(&individual{costs: []float64{float64(v), float64(-v)}})
			most = max(most, len(a.Costs))
		}
		assert.InDelta(t, want, most, 1)
	}
}
