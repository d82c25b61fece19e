package greedy

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// unequalNodes returns a model with nodes of so many shapes, and tasks that may use only some of them.
func unequalNodes(rng *rand.Rand, shapes, costs int) *model.Model {
	kinds := make([]model.Node, shapes)
	for k := range kinds {
		room := []int64{500 + rng.Int64N(1000), 500 + rng.Int64N(1000), 0}
		kinds[k] = model.Node{Capacity: room, Free: room, Cost: float64(1 + rng.IntN(costs))}
	}
	m := &model.Model{Resources: 3, Levels: 1, Nodes: make([]model.Node, 300)}
	classes := []*model.Class{m.NewClass(), m.NewClass()}
	for j := range m.Nodes {
		m.Nodes[j] = kinds[rng.IntN(shapes)]
		classes[0].Add(j)
		if j%5 == 0 {
			classes[1].Add(j)
		}
	}
	for i := range 500 {
		needs := []model.Need{{Resource: 0, Amount: 1 + rng.Int64N(1400)}, {Resource: 1, Amount: 1 + rng.Int64N(1400)}}
		task := model.Task{Needs: needs, Class: classes[i%2], Pin: model.None, Current: model.None, Value: 1}
		m.Tasks = append(m.Tasks, task)
	}
	m.Complete()
	return m
}

func TestTheIndexOpensAsGoodANodeAsAScanOfAll(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shapes := range []int{2, 3, 20, 1000} {
		for _, costs := range []int{1, 3, 100} {
			m := unequalNodes(rng, shapes, costs)
			p := NewPlacer(state.New(m), BestFit)
			p.index = newRoomIndex(p.State, shardSize)
			for i := range m.Tasks {
				p.Begin(i)
				want := p.open(i, p.State.Empty.Items())
				p.Begin(i)
				got := p.openByIndex(i)

				require.Equal(t, want.Found(), got.Found())
				require.InDelta(t, want.rank.second, got.rank.second, want.rank.second*1e-12)
				if got.Found() {
					require.True(t, p.State.Empty.Has(got.Node))
					p.State.Put(i, got.Node, got.Cards)
				}
			}
		}
	}
}

func TestATaskIsUnplaceableJustIfNoNodeCouldHoldIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shapes := range []int{1, 3, 1000} {
		m := unequalNodes(rng, shapes, 1)
		for i := range m.Tasks {
			placeable := false
			for j := range m.Nodes {
				placeable = placeable || m.CouldHold(i, j)
			}
			require.Equal(t, !placeable, m.Tasks[i].Unplaceable)
		}
	}
}
