package reliability_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/reliability"
)

const (
	tiny = math.SmallestNonzeroFloat64
	huge = math.MaxFloat64
)

// These are valid values at the ends of each range, and where the formulas change.
var (
	extremeAmounts = []float64{
		0, math.Copysign(0, -1), tiny, 1e-308, 1e-300, 1e-160, 1e-17, math.Ln2, 1, 33, 700, 720, 750,
		math.MaxInt64, 1e160, 1e300, huge / 2, huge,
	}
	extremeShares = []float64{0, tiny, 1e-300, 1e-17, 0.5, math.Nextafter(1, 0), 1}
	extremeCounts = []int{0, 1, 99, 100, math.MaxInt32, math.MaxInt}
)

func extremeNodes() (nodes []reliability.Node) {
	limits := []*int{nil}
	for _, k := range extremeCounts {
		limits = append(limits, &k)
	}
	for _, rate := range extremeAmounts {
		for _, u := range extremeShares {
			for _, limit := range limits {
				for _, repair := range []float64{0, tiny, 1, huge} {
					for _, restart := range []bool{false, true} {
						nodes = append(nodes, reliability.Node{FailureRate: rate, Recoverable: u, MaxRecoveries: limit, RepairTime: repair, Restart: restart})
					}
				}
			}
		}
	}
	return nodes
}

func TestExtremeAttemptsStayInRange(t *testing.T) {
	for _, node := range extremeNodes() {
		require.NoError(t, node.Validate())
		for _, run := range extremeAmounts {
			got := node.Attempt(run)
			withoutRecovery := -node.FailureRate*run*(1+1e-12) - 1e-300
			if inRange := withoutRecovery <= got.LogSuccess && got.LogSuccess <= 0 && got.Time >= run; !inRange {
				t.Fatalf("%+v with a run of %v: %+v", node, run, got)
			}
		}
	}
}

// Where σt is tiny, a task is expected to restart uσt times, each after half its length.
func TestRareRestartsWithTheLongestRepair(t *testing.T) {
	const run = 1e300
	for _, u := range []float64{tiny, 1e-100, 1} {
		for _, rate := range []float64{tiny, 1e-315} {
			recoveries := u * (rate * run)
			got := reliability.Node{FailureRate: rate, Recoverable: u, RepairTime: huge, Restart: true}.Attempt(run)
			assert.InEpsilon(t, run+recoveries*run/2+recoveries*huge, got.Time, 1e-14)
		}
	}
}

func TestExtremePlacementsMakeAJob(t *testing.T) {
	ends := []float64{0, tiny, 1, huge}
	var tasks []reliability.Outcome
	for _, rate := range ends {
		for _, delay := range ends {
			for _, run := range extremeAmounts {
				for _, u := range extremeShares {
					task := must(reliability.Placement{
						Node: reliability.Node{FailureRate: rate, Recoverable: u, RepairTime: delay, Restart: true},
						Link: reliability.Link{FailureRate: rate}, Wait: delay, Transfer: delay, Run: run,
					}.Outcome())
					require.GreaterOrEqual(t, task.Time, run)
					tasks = append(tasks, task)
				}
			}
		}
	}
	for _, outcome := range append(tasks, must(reliability.Job(tasks))) {
		for _, weight := range extremeAmounts {
			cost, desirability := outcome.Cost(weight), outcome.Desirability(weight)
			if inRange := outcome.LogSuccess <= 0 && cost >= 0 && desirability >= 0 && desirability <= huge; !inRange {
				t.Fatalf("%+v at a weight of %v: cost %v, desirability %v", outcome, weight, cost, desirability)
			}
		}
	}
}

func TestExtremeFormulasStayInRange(t *testing.T) {
	for _, span := range extremeAmounts {
		for _, rate := range extremeAmounts {
			for _, count := range extremeCounts {
				p := must(reliability.FailureCount(rate, span, count))
				require.True(t, p >= 0 && p <= 1, "%d failures at %v in %v: %v", count, rate, span, p)
			}
		}
		for _, share := range extremeShares {
			if span > 0 {
				require.GreaterOrEqual(t, must(reliability.Hazard(share, span)), 0.0)
			}
		}
	}
}

// Rounding can carry the parts of the longest window past the largest number.
func TestTheLongestWindowGivesValidTallies(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 1000 {
		var instants, stretches []reliability.Outage
		start := 0.0
		for _, end := range []float64{huge / 64 * rng.Float64(), huge / 32 * (1 + rng.Float64()), huge / 8 * (1 + rng.Float64()), huge} {
			instants = append(instants, reliability.Outage{Start: start, End: start})
			stretches = append(stretches, reliability.Outage{Start: math.Nextafter(start, inf), End: end})
			start = end
		}
		require.InEpsilon(t, huge, must(reliability.Observe(0, huge, instants)).Failures.Exposure, 1e-14)
		require.InEpsilon(t, huge, must(reliability.Observe(0, huge, stretches)).Repairs.Exposure, 1e-14)
	}
}

func extremeTallies() (tallies []reliability.Tally) {
	ends := []float64{0, tiny, 1e-300, 1, 1e300, huge / 2, huge}
	for _, events := range ends {
		for _, exposure := range ends {
			tallies = append(tallies, reliability.Tally{Events: events, Exposure: exposure})
		}
	}
	return tallies
}

func TestExtremeTalliesPoolToTheExactRate(t *testing.T) {
	sum := func(a, b float64) *big.Float { return new(big.Float).Add(big.NewFloat(a), big.NewFloat(b)) }
	for _, a := range extremeTallies() {
		for _, b := range extremeTallies() {
			got, err := a.Add(b).Rate()
			require.NoError(t, err, "%+v and %+v", a, b)
			want := 0.0
			if events := sum(a.Events, b.Events); events.Sign() > 0 {
				want, _ = events.Quo(events, sum(a.Exposure, b.Exposure)).Float64()
			}
			require.Equal(t, want, got, "%+v and %+v", a, b)
		}
	}
}

func TestExtremeFleetsGiveEstimates(t *testing.T) {
	for _, a := range extremeTallies() {
		for _, b := range extremeTallies() {
			prior, err := reliability.Prior([]reliability.Tally{a, b})
			if a.Events+b.Events > huge || a.Exposure+b.Exposure > huge {
				assertInvalid(t, err, "finite total")
				continue
			}
			require.NoError(t, err)
			require.GreaterOrEqual(t, must(a.Add(prior).Rate()), 0.0)
			low, high, err := a.Add(prior).Interval(0.95)
			require.NoError(t, err)
			require.True(t, 0 <= low && low <= high, "%+v and %+v: %v to %v", a, b, low, high)
		}
	}
}
