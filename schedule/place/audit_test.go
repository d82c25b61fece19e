package place_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place"
)

func layoutOf(plan place.Plan) layout { return layout{plan.Assignment, plan.Devices}.clone() }

// audit checks all that a plan claims against the oracle, and returns its score.
func audit(t *testing.T, p place.Problem, plan place.Plan) score {
	t.Helper()
	o, l := newOracle(p), layoutOf(plan)
	require.Empty(t, o.fault(l))
	s := o.score(l)
	require.InDelta(t, s[objectivePart], plan.Objective, 1e-9)
	require.InDelta(t, o.penalty(l), plan.Penalty, 1e-9)
	require.LessOrEqual(t, plan.Bound, plan.Objective)
	require.LessOrEqual(t, plan.PenaltyBound, plan.Penalty)

	o.auditViolations(t, plan, s)
	o.auditWaves(t, plan)
	o.auditReasons(t, plan)
	return s
}

func (o oracle) auditViolations(t *testing.T, plan place.Plan, s score) {
	t.Helper()
	l := layoutOf(plan)
	listed := map[place.ViolationKind]float64{}
	for _, v := range slices.Concat(plan.Violations, plan.Unmet) {
		if v.Kind == place.RuleBroken {
			require.EqualValues(t, o.rules[v.Index].brokenBy(l), v.Amount)
		}
	}
	for _, v := range plan.Violations {
		listed[v.Kind] += float64(v.Amount)
	}
	require.Equal(t, s[overloadPart] > 0, listed[place.Overfull] > 0)
	require.Equal(t, s[undrainedPart], listed[place.NotDrained])
	require.Equal(t, s[brokenPart], listed[place.RuleBroken])
	require.Equal(t, plan.Penalty > 0, len(plan.Unmet) > 0)
	require.True(t, len(plan.Violations) == 0 || plan.Gap() > 0)
}

// auditWaves carries the moves out, and looks at the cluster at some moments within each wave.
func (o oracle) auditWaves(t *testing.T, plan place.Plan) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 1))
	l := o.start()
	for wave := range plan.Waves() {
		o.auditStartOfWave(t, l, wave, plan)

		var next layout
		for range min(len(wave), 4) { // orders in which the moves may end
			next = l.clone()
			for _, k := range rng.Perm(len(wave)) {
				m := wave[k]
				next.nodes[m.Task] = m.To
				next.cards[m.Task] = plan.Devices[m.Task]
				for _, r := range o.rules {
					member := r.subject[m.Task] || r.other[m.Task]
					mindsOrder := member && r.hardWithDomains() && r.Kind != place.Together
					require.True(t, !mindsOrder || r.keptOnTheWay(next), "%v, in wave %d", r.Rule, m.Wave)
				}
			}
		}
		l = next
		for _, r := range o.rules {
			require.True(t, r.Kind != place.Together || r.Weight > 0 || r.keptOnTheWay(l), "%v", r.Rule)
		}
	}
	for i, j := range plan.Assignment {
		require.True(t, o.home[i] < 0 || l.nodes[i] == j, "every move is listed")
	}
}

// auditStartOfWave checks the moment at which each task of a wave is on both its nodes.
func (o oracle) auditStartOfWave(t *testing.T, l layout, wave []place.Move, plan place.Plan) {
	t.Helper()
	arrivals := layout{slices.Repeat([]int{-1}, len(l.nodes)), plan.Devices}
	moving := map[int]int{}
	for _, m := range wave {
		require.Equal(t, [2]int{l.nodes[m.Task], plan.Assignment[m.Task]}, [2]int{m.From, m.To})
		arrivals.nodes[m.Task] = m.To
		moving[m.From]++
		moving[m.To]++
	}

	for _, m := range wave {
		load, other := o.load(l, m.To), o.load(layout{}, m.To)
		for resource, amount := range o.load(arrivals, m.To) {
			load[resource] += amount - other[resource]
		}
		require.True(t, o.fitsLoad(arrivals, m.Task, load), "a move has room beside all of its wave")
	}
	for j, count := range moving {
		require.True(t, o.Nodes[j].MaxMoving == 0 || count <= o.Nodes[j].MaxMoving)
	}
	for _, r := range o.rules {
		subjects := slices.DeleteFunc(slices.Clone(wave), func(m place.Move) bool { return !r.subject[m.Task] })
		require.True(t, r.Kind != place.MovingAtMost || len(subjects) <= r.Limit)
	}
}

// mostReasonsAudited keeps the audit of a large plan quick.
const mostReasonsAudited = 12

func (o oracle) auditReasons(t *testing.T, plan place.Plan) {
	t.Helper()
	l := layoutOf(plan)
	var left []int
	for i, j := range plan.Assignment {
		if j < 0 {
			left = append(left, i)
		}
	}
	require.Len(t, plan.Unplaced, len(left))

	for k, u := range plan.Unplaced {
		require.Equal(t, left[k], u.Task)
		require.Contains(t, u.String(), fmt.Sprint(" of ", len(o.Nodes), " nodes fit"))
		inGang := slices.ContainsFunc(o.rules, func(r plainRule) bool {
			return r.Kind == place.AllOrNothing && r.subject[u.Task]
		})
		searched := plan.Stats.Stop != 0
		require.True(t, u.Fits == 0 || inGang || !searched, "task %d: %v", u.Task, u)

		fits := 0
		for j := 0; j < len(o.Nodes) && k < mostReasonsAudited; j++ {
			if o.takes(l, u.Task, j) {
				fits++
			}
		}
		require.True(t, fits == u.Fits || k >= mostReasonsAudited, "task %d fits %d nodes: %v", u.Task, fits, u)
	}
}
