package greedy

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// binPacking returns a model of equal nodes, and of tasks that each lack some of the resources.
func binPacking(tasks, nodes, resources int) *model.Model {
	const capacity = 1000

	rng := rand.New(rand.NewPCG(1, uint64(resources)))
	m := &model.Model{Resources: resources + 1, Levels: 1, Nodes: make([]model.Node, nodes)}
	room := make([]int64, m.Resources)
	for r := range resources {
		room[r] = capacity
	}
	class := m.NewClass()
	for j := range m.Nodes {
		m.Nodes[j] = model.Node{Capacity: room, Free: room, Cost: 1}
		class.Add(j)
	}
	for range tasks {
		task := model.Task{Class: class, Pin: model.None, Current: model.None, Value: 1}
		for r := range resources {
			if rng.IntN(10) > 0 {
				task.Needs = append(task.Needs, model.Need{Resource: r, Amount: 1 + rng.Int64N(capacity/2)})
			}
		}
		m.Tasks = append(m.Tasks, task)
	}
	m.Complete()
	return m
}

// fillByPlainScans places the tasks without an index, and ranks every empty node.
func fillByPlainScans(m *model.Model) *state.State {
	p := NewPlacer(state.New(m), BestFit)
	p.uniform = false
	p.placeUnits(m.Units, nil)
	return p.State
}

func fillByIndex(m *model.Model, shardSize int) *state.State {
	p := NewPlacer(state.New(m), BestFit)
	p.placeUnits(m.Units, newRoomIndex(p.State, shardSize))
	return p.State
}

func TestOneShardChangesNoChoice(t *testing.T) {
	for _, resources := range []int{1, 2, 5, mostScales + 2} {
		for _, nodes := range []int{200, 1500} {
			m := binPacking(1500, nodes, resources)
			assert.Equal(t, fillByPlainScans(m).Node, fillByIndex(m, shardSize).Node)
		}
	}
}

func TestShardsTakeFewMoreNodes(t *testing.T) {
	m := binPacking(3000, 3000, 2)
	s := fillByIndex(m, 256)
	require.Zero(t, s.Waiting.Len())
	require.Zero(t, s.Overfull.Len())
	assert.InEpsilon(t, fillByPlainScans(m).InUse.Len(), s.InUse.Len(), 0.03)
}

func TestNoTaskWaitsWhileAnyShardHasRoom(t *testing.T) {
	m := binPacking(2000, 300, 2)
	s := fillByIndex(m, 64)
	require.Positive(t, s.Waiting.Len())
	for _, i := range s.Waiting.Items() {
		for j := range m.Nodes {
			if model.Fits(m.Tasks[i].Needs, s.Free(j)) {
				t.Fatalf("task %d waits, though node %d has room", i, j)
			}
		}
	}
}
