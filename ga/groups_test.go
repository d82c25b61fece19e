package ga_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/ga"
)

func TestGroupsTakesTheLargestGroupFromEachParentInTurn(t *testing.T) {
	// The sizes of the groups are such that there are no ties in the first two turns.
	child := []int{0, 0, 0, 1, 1, 1, 1, 2, 2, 2}
	mate := []int{1, 2, 0, 0, 0, 1, 0, 2, 1, 2}
	ga.Groups(rand.New(rand.NewPCG(1, 1)), child, mate)
	assert.Equal(t, slices.Repeat(child[3:4], 4), child[3:7], "the child's own largest")
	assert.Equal(t, []int{child[1], child[1]}, []int{child[7], child[9]}, "the mate's largest of what is left")
	assert.NotEqual(t, child[1], child[3])
	assert.Equal(t, []int{1, 2, 0, 0, 0, 1, 0, 2, 1, 2}, mate)
}

func TestTheNamesOfGroupsDoNotMatter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		x, renamed, names := make([]int, 30), make([]int, 30), rng.Perm(7)
		for i := range x {
			x[i] = rng.IntN(7)
			renamed[i] = names[x[i]]
		}
		assert.Zero(t, ga.GroupDistance(x, renamed))
		child := slices.Clone(x)
		ga.Groups(rng, child, renamed)
		assert.Zero(t, ga.GroupDistance(x, child))
		assert.Zero(t, ga.GroupDistance(child, x))
	}
	assert.Equal(t, 1.0, ga.GroupDistance([]int{0, 0, 0, 1, 1, 1}, []int{5, 5, 2, 2, 2, 2}))
}
