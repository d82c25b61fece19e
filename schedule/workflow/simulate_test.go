package workflow_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule/workflow"
)

func simulate(t *testing.T, p workflow.Problem, s workflow.Simulation, o workflow.RunOptions) workflow.Forecast {
	t.Helper()
	forecast, err := workflow.Simulate(t.Context(), p, s, o)
	require.NoError(t, err)
	return forecast
}

const runs = 4000

// assertShare allows four standard errors of so many runs.
func assertShare(t *testing.T, want, got float64) {
	t.Helper()
	assert.InDelta(t, want, got, 4*math.Sqrt(want*(1-want)/runs))
}

func TestAForecastMatchesTheLogNormalFormulas(t *testing.T) {
	const sigma = 0.3
	p := workflow.Problem{Tasks: []workflow.Task{
		{Duration: 100 * time.Second, Due: new(110 * time.Second)},
		{Duration: 80 * time.Second},
	}}
	normal := func(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }
	within := func(limit time.Duration, i int) float64 {
		return normal(math.Log(limit.Seconds()/p.Tasks[i].Duration.Seconds())/sigma + sigma/2)
	}

	f := simulate(t, p, workflow.Simulation{Runs: runs, Noise: sigma}, workflow.RunOptions{Effort: 0.01})
	assertShare(t, 0.5, within(f.Median, 0)*within(f.Median, 1))
	assertShare(t, 0.95, within(f.P95, 0)*within(f.P95, 1))
	assertShare(t, within(110*time.Second, 0), f.OnTime[0])
	assertShare(t, normal(math.Log(100.0/80)/sigma/math.Sqrt2), f.Critical[0])
	assert.InDelta(t, 1, f.Critical[0]+f.Critical[1], 1e-9)
	assert.Equal(t, []float64{1, 1}, []float64{f.Success, f.OnTime[1]})
}

func TestSimulatedFailuresMatchTheFormulasOfReliability(t *testing.T) {
	for name, node := range map[string]reliability.Node{
		"no recovery":    {FailureRate: 0.05},
		"resume":         {FailureRate: 0.2, Recoverable: 0.8, RepairTime: 3},
		"resume, capped": {FailureRate: 0.2, Recoverable: 0.9, RepairTime: 3, MaxRecoveries: new(2)},
		"restart":        {FailureRate: 0.15, Recoverable: 0.9, RepairTime: 2, Restart: true},
		"restart, once":  {FailureRate: 0.1, Recoverable: 1, RepairTime: 2, Restart: true, MaxRecoveries: new(1)},
	} {
		t.Run(name, func(t *testing.T) {
			link := reliability.Link{FailureRate: 0.05}
			p := workflow.Problem{
				Nodes: []workflow.Node{{Name: "store"}, {Name: "flaky", Failures: node, Link: link, Bandwidth: 1}},
				Tasks: []workflow.Task{
					{Name: "input", Pin: "store", Duration: time.Second},
					{Pin: "flaky", Duration: 10 * time.Second, After: []workflow.Dependency{{Task: "input", Bytes: 4}}},
				},
			}
			want, err := reliability.Placement{Node: node, Link: link, Wait: 1, Transfer: 4, Run: 10}.Outcome()
			require.NoError(t, err)

			f := simulate(t, p, workflow.Simulation{Runs: runs}, workflow.RunOptions{MaxFailures: 1, Effort: 0.001})
			success := math.Exp(want.LogSuccess)
			assertShare(t, success, f.Success)
			var sum time.Duration
			for _, makespan := range f.Makespans {
				sum += makespan
			}
			assert.InEpsilon(t, want.Time, sum.Seconds()/float64(len(f.Makespans)), 0.04)

			f = simulate(t, p, workflow.Simulation{Runs: runs}, workflow.RunOptions{MaxFailures: 2, Effort: 0.001})
			assertShare(t, 1-(1-success)*(1-success), f.Success)
		})
	}
}

func TestASimulationEndsOnANodeThatFailsAllTheTime(t *testing.T) {
	p := workflow.Problem{
		Nodes: []workflow.Node{{Failures: reliability.Node{FailureRate: 1e9, Recoverable: 1, RepairTime: 1e-9}}},
		Tasks: []workflow.Task{{Duration: time.Hour}},
	}
	f := simulate(t, p, workflow.Simulation{Runs: 2}, workflow.RunOptions{})
	assert.InEpsilon(t, 2, f.Median.Hours(), 1e-3)
}

func TestAForecastDependsOnTheSeedAndNotOnTheWorkers(t *testing.T) {
	p := generate(1, 40, 4, 15, everything)
	forecast := func(seed uint64, workers int) workflow.Forecast {
		search := metasched.Options{Seed: seed, Workers: workers, Evaluations: 50}
		options := workflow.RunOptions{Search: search, Effort: 0.05}
		return simulate(t, p, workflow.Simulation{Runs: 8, Noise: 0.3}, options)
	}
	assert.Equal(t, forecast(1, 1), forecast(1, 3))
	assert.NotEqual(t, forecast(1, 1).Makespans, forecast(2, 1).Makespans)
}

func TestWithoutNoiseAForecastIsTheExactRun(t *testing.T) {
	p := generate(2, 40, 4, 15, everything&^(transfers|milestones|restrictions|modes|risks))
	options := workflow.RunOptions{Search: metasched.Options{Evaluations: 200}, Effort: 0.0001}
	f := simulate(t, p, workflow.Simulation{Runs: 2}, options)
	assert.Equal(t, runWith(t, p, options, exactly).Makespan, f.P95)
}

func TestBadSimulationsAreRefused(t *testing.T) {
	for want, simulation := range map[string]workflow.Simulation{
		"Runs is -1":    {Runs: -1},
		"Noise is NaN":  {Noise: math.NaN()},
		"Factor is -1,": {Factor: func(*rand.Rand, workflow.Job) float64 { return -1 }},
	} {
		_, err := workflow.Simulate(t.Context(), chain(), simulation, workflow.RunOptions{})
		require.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}

	ctx, cancel := context.WithCancel(t.Context())
	_, err := workflow.Simulate(ctx, chain(), workflow.Simulation{Factor: func(*rand.Rand, workflow.Job) float64 {
		cancel()
		return 1
	}}, workflow.RunOptions{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAJobThatWouldOutlastTheHorizonFails(t *testing.T) {
	endless := func(*rand.Rand, workflow.Job) float64 { return 1e300 }
	f := simulate(t, generate(1, 8, 2, 4, slots), workflow.Simulation{Runs: 2, Factor: endless}, workflow.RunOptions{})
	assert.Zero(t, f.Success)
}
