package aco_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/reliability"
)

const (
	tiny = math.SmallestNonzeroFloat64
	huge = math.MaxFloat64
)

var (
	belowOne  = math.Nextafter(1, 0)
	positives = []float64{tiny, 3 * tiny, 1e-300, 1, 3, 1e300, huge / 2, huge}
	amounts   = append([]float64{0}, positives...)
)

func pick(rng *rand.Rand, values ...float64) float64 { return values[rng.IntN(len(values))] }

func TestExtremePheromoneMatchesExactArithmetic(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	resources := func(r [4]float64) aco.Resources {
		return aco.Resources{CPU: r[0], Memory: r[1], Disk: r[2], Bandwidth: r[3]}
	}
	for range 20_000 {
		var have, enough, weights [4]float64
		var sum, total big.Float
		for k := range have {
			have[k], enough[k], weights[k] = pick(rng, amounts...), pick(rng, amounts...), pick(rng, amounts...)
			term := big.NewFloat(weights[k])
			total.Add(&total, term)
			if have[k] < enough[k] {
				term.Quo(term.Mul(term, big.NewFloat(have[k])), big.NewFloat(enough[k]))
			}
			sum.Add(&sum, term)
		}
		if total.Sign() == 0 {
			continue
		}
		want, _ := sum.Quo(&sum, &total).Float64()
		got := resources(have).Pheromone(resources(enough), resources(weights))
		require.InDelta(t, want, got, 1e-14*want+1e-300, "%v of %v, weighed by %v", have, enough, weights)
		require.LessOrEqual(t, got, 1.0)
	}
}

func TestExtremeTrailsStayWithinTheirBounds(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		a, b := pick(rng, positives...), pick(rng, positives...)
		rules := aco.TrailRules{
			Decay: pick(rng, tiny, 0.5, belowOne), Recovery: pick(rng, amounts...),
			Reward: new(pick(rng, 0, belowOne)), Penalty: new(pick(rng, 0, belowOne)), Min: min(a, b), Max: max(a, b),
		}
		trail, err := aco.NewTrail(pick(rng, 0, 1, math.Inf(1)), rules)
		require.NoError(t, err)
		steps := []func(){
			trail.Assign, trail.Release, trail.Reward, trail.Penalize,
			func() { trail.Seed(1) }, func() { trail.Evaporate(pick(rng, tiny, 0.5, 1)) },
		}
		for range 50 {
			steps[rng.IntN(len(steps))]()
			require.True(t, trail.Level() >= rules.Min && trail.Level() <= rules.Max, "%+v: %v", rules, trail.Level())
		}
	}
}

// extremeProblem has one position, whose last value is forbidden and whose first is not.
// It fails the test if an ant chooses the last, as one does whose odds are NaN.
func extremeProblem(t *testing.T, rng *rand.Rand) metasched.Problem {
	t.Helper()
	const size = 4
	var desirability, prior, cost [size]float64
	var labels [size]int
	for v := range size {
		node := reliability.Node{FailureRate: pick(rng, amounts...), Recoverable: pick(rng, 0, tiny, 1), RepairTime: pick(rng, amounts...), Restart: true}
		desirability[v] = node.Attempt(pick(rng, amounts...)).Desirability(pick(rng, amounts...))
		prior[v], cost[v] = pick(rng, positives...), pick(rng, -1, 1)*pick(rng, amounts...)
		labels[v] = int(pick(rng, 0, 1, 1<<26-1))
	}
	desirability[0], desirability[size-1] = pick(rng, positives...), 0
	return metasched.Problem{
		Sizes:      []int{size},
		Cost:       func(x []int) float64 { return cost[x[0]] },
		Prior:      func(_, v int) float64 { return prior[v] },
		Labels:     func(_, v int) int { return labels[v] },
		NewBuilder: func() metasched.Builder { return watched{fixed{0, desirability[:]}, t} },
	}
}

// watched is a builder that fails a test when a forbidden value is chosen.
type watched struct {
	fixed
	t *testing.T
}

func (w watched) Choose(v int) { require.Positive(w.t, w.desirability[v], w.desirability) }

func extremeSettings(rng *rand.Rand) aco.Solver {
	return aco.Solver{
		Ants: 2, Alpha: new(pick(rng, 0, tiny, 1, 16)), Beta: new(pick(rng, 0, tiny, 2, 16)),
		Evaporation: pick(rng, tiny, belowOne, 1), Floor: pick(rng, 0, tiny, 1),
	}
}

func TestExtremeColoniesKeepTheirPheromoneInRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		problem, settings := extremeProblem(t, rng), extremeSettings(rng)
		_, err := metasched.Search(t.Context(), problem, metasched.Options{Evaluations: 100}, func(run *metasched.Run) error {
			colony, err := aco.NewColony(run, settings)
			require.NoError(t, err)
			updates := []func(x []int, share float64){
				colony.Deposit, colony.Reward, colony.Penalize,
				func([]int, float64) { colony.Evaporate() }, func(x []int, _ float64) { colony.Seed([][]int{x, x}) },
			}
			for run.Next() {
				best, _, err := colony.Construct()
				require.NoError(t, err)
				updates[rng.IntN(len(updates))](best, pick(rng, 0, tiny, 1))
				for v := range problem.Sizes[0] {
					level := colony.Pheromone(0, v)
					require.True(t, level > 0 && level >= settings.Floor && level <= 1, "%+v: %v", settings, level)
				}
			}
			return nil
		})
		require.NoError(t, err)
	}
}

func TestSolversOfAntsSolveExtremeProblems(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		problem, settings := extremeProblem(t, rng), extremeSettings(rng)
		mag := hybrid.MAG{ACO: settings, Reward: new(pick(rng, 0, 1)), Penalty: new(pick(rng, 0, 1))}
		for _, solver := range []metasched.Solver{settings, hybrid.ACOSA{ACO: settings}, mag} {
			result, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 400})
			require.NoError(t, err)
			require.Equal(t, problem.Cost(result.Best), result.Cost)
		}
	}
}
