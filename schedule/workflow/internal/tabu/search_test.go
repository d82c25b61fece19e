package tabu

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// randomModel has transfers, lags, releases, set-ups, slots and tasks of no length. Its last node has the calendar.
func randomModel(t *testing.T, rng *rand.Rand, tasks int, last *calendar.Calendar) *model.Model {
	t.Helper()
	m := &model.Model{Tasks: make([]model.Task, tasks), Weights: model.Weights{Makespan: 1}}
	for j := range 3 {
		setups := map[[2]int]int64{}
		if j == 0 {
			setups[[2]int{1, 2}], setups[[2]int{2, 1}] = 3, 5
		}
		m.Nodes = append(m.Nodes, model.Node{
			Slots:  1 + rng.IntN(2),
			Timing: timing.NewNode(1, 1e9, reliability.Node{}, reliability.Link{}),
			Setups: model.NewSetups(setups, 3),
		})
	}
	m.Nodes[2].Calendars = []*calendar.Calendar{last}
	for i := range tasks {
		m.Pending, m.Tasks[i].Release, m.Tasks[i].Kind = append(m.Pending, i), rng.Int64N(30), 1+rng.IntN(2)
		for range min(rng.IntN(3), i) {
			parent, e := rng.IntN(i), model.Edge{Task: i, Lag: rng.Int64N(3), Bytes: float64(rng.IntN(3))}
			m.Tasks[parent].Children = append(m.Tasks[parent].Children, e)
			e.Task = parent
			m.Tasks[i].Parents = append(m.Tasks[i].Parents, e)
		}
	}
	randomPair := func(int, int) (model.Pair, error) { return model.Pair{Time: rng.Int64N(15)}, nil }
	require.NoError(t, m.SetPairs(randomPair, 3*tasks))
	return m
}

// plainPaths finds the longest paths by Bellman and Ford's method, from the slots' sequences alone.
func plainPaths(g *graph) (finish, tail []int64) {
	m := g.model
	type arc struct {
		from, to int
		length   int64
	}
	var arcs []arc
	for i := range m.Tasks {
		finish, tail = append(finish, m.Tasks[i].Release+g.ops[i].time), append(tail, g.ops[i].time)
		for _, e := range m.Tasks[i].Parents {
			arcs = append(arcs, arc{e.Task, i, m.Delay(e, int(g.ops[e.Task].node), int(g.ops[i].node))})
		}
	}
	for _, k := range g.slots {
		for at := 1; at < len(k.sequence); at++ {
			a, b := int(k.sequence[at-1]), int(k.sequence[at])
			arcs = append(arcs, arc{a, b, m.Nodes[k.node].Setups.Between(m.Tasks[a].Kind, m.Tasks[b].Kind)})
		}
	}
	for range m.Tasks {
		for _, a := range arcs {
			finish[a.to] = max(finish[a.to], finish[a.from]+a.length+g.ops[a.to].time)
			tail[a.from] = max(tail[a.from], g.ops[a.from].time+a.length+tail[a.to])
		}
	}
	return finish, tail
}

func TestPathsStayRightAfterEveryMove(t *testing.T) {
	moves := 0
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		m := randomModel(t, rng, 40, nil)
		generator := serial.NewGenerator(serial.NewLayout(m))
		s := New(m, rng, 0, func() bool { return false })
		s.Begin(generator.HEFT())
		for range 100 {
			made, _ := s.Advance(1)
			moves += int(made)
			var finish, tail []int64
			for _, o := range s.graph.ops[:len(m.Tasks)] {
				finish, tail = append(finish, o.finish), append(tail, o.tail)
			}
			wantFinish, wantTail := plainPaths(s.graph)
			require.Equal(t, [][]int64{wantFinish, wantTail}, [][]int64{finish, tail})
		}
		best := s.Best()
		generator.Generate(best)
		require.LessOrEqual(t, best.Makespan, s.bestMakespan)
	}
	require.Greater(t, moves, 1500)
}

func TestTheLongestPathCountsEveryTaskOnANodeThatCloses(t *testing.T) {
	closing, err := calendar.New([]calendar.Period{{Start: 25, End: model.Horizon}}, 0)
	require.NoError(t, err)
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		m := randomModel(t, rng, 40, closing)
		s := New(m, rng, 0, func() bool { return false })
		s.Begin(serial.NewGenerator(serial.NewLayout(m)).HEFT())
		for range 100 {
			s.Advance(1)
			longest := int64(0)
			for v, o := range s.graph.ops[:len(m.Tasks)] {
				longest = max(longest, o.finish+s.graph.deliveryOn(int32(v), int(o.node)))
			}
			require.Equal(t, longest, s.graph.makespan)
		}
	}
}
