package reliability_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/reliability"
)

func TestJobOfPlacementsMatchesSimulation(t *testing.T) {
	placements := []reliability.Placement{
		{Node: referenceNode(true, new(2)), Link: reliability.Link{FailureRate: 0.05}, Wait: 4, Transfer: 3, Run: 6},
		{Node: referenceNode(false, nil), Link: reliability.Link{FailureRate: 0.2}, Transfer: 1, Run: 9},
	}
	var tasks []reliability.Outcome
	for _, p := range placements {
		tasks = append(tasks, must(p.Outcome()))
	}
	assertSimulated(t, must(reliability.Job(tasks)), func(rng *rand.Rand) (total float64, ok bool) {
		for _, p := range placements {
			elapsed, ok := simulate(rng, p.Node, p.Run)
			if !ok || rng.ExpFloat64()/p.Link.FailureRate < p.Transfer {
				return 0, false
			}
			total += p.Wait + p.Transfer + elapsed
		}
		return total, true
	})
}

func TestJobOfAMillionTasks(t *testing.T) {
	// A product of probabilities would be 0 for the first rate and 1 for the second.
	for _, rate := range []float64{0.1, 1e-20} {
		task := reliability.Node{FailureRate: rate}.Attempt(3)
		job := must(reliability.Job(slices.Repeat([]reliability.Outcome{task}, 1e6)))
		assertClose(t, -3e6*rate, job.LogSuccess, 1e-10)
		assert.Equal(t, 3e6, job.Time)
	}
	assert.Zero(t, must(reliability.Job(nil)))
	assert.Equal(t, never, must(reliability.Job([]reliability.Outcome{never, {}})))
}

func TestCostAndDesirability(t *testing.T) {
	for _, c := range []struct {
		name                       string
		outcome                    reliability.Outcome
		weight, cost, desirability float64
	}{
		{"ordinary", reliability.Outcome{LogSuccess: -1, Time: 6}, 0.5, 4, 0.25},
		{"free", reliability.Outcome{}, 1, 0, math.MaxFloat64},
		{"time ignored", reliability.Outcome{LogSuccess: -2, Time: inf}, 0, 2, 0.5},
		{"impossible", never, 0, inf, 0},
		{"probability above 1", reliability.Outcome{LogSuccess: 1}, 1, inf, 0},
		{"NaN time", reliability.Outcome{Time: math.NaN()}, 1, inf, 0},
		{"NaN weight", reliability.Outcome{}, math.NaN(), inf, 0},
		{"negative weight", reliability.Outcome{Time: 1}, -1, inf, 0},
	} {
		assert.Equal(t, c.cost, c.outcome.Cost(c.weight), c.name)
		assert.Equal(t, c.desirability, c.outcome.Desirability(c.weight), c.name)
	}
}

func TestInvalidPlacementsAndJobs(t *testing.T) {
	for _, bad := range badAmounts {
		for field, p := range map[string]reliability.Placement{
			"Node.FailureRate":   {Node: reliability.Node{FailureRate: bad}},
			"Link.FailureRate":   {Link: reliability.Link{FailureRate: bad}},
			"Placement.Wait":     {Wait: bad},
			"Placement.Transfer": {Transfer: bad},
			"Placement.Run":      {Run: bad},
		} {
			_, err := p.Outcome()
			assertInvalid(t, err, field)
		}
	}
	_, err := reliability.Job([]reliability.Outcome{{}, {LogSuccess: math.NaN()}})
	assertInvalid(t, err, "task 1")
}
