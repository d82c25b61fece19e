package reliability_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/reliability"
)

var (
	inf        = math.Inf(1)
	badAmounts = []float64{-1, math.NaN(), inf, -inf}
	never      = reliability.Outcome{LogSuccess: -inf, Time: inf}
)

// amounts draws from all of float64's range, and often from its ends.
var amounts = rapid.OneOf(
	rapid.SampledFrom([]float64{0, math.Copysign(0, -1), math.SmallestNonzeroFloat64, 1, math.MaxFloat64}),
	rapid.Float64Range(0, 1000),
	powersOfTen(-320, 308),
)

func powersOfTen(low, high float64) *rapid.Generator[float64] {
	return rapid.Map(rapid.Float64Range(low, high), func(e float64) float64 { return math.Pow(10, e) })
}

var shares = rapid.OneOf(rapid.SampledFrom([]float64{0, 1e-12, 1 - 1e-12, 1}), rapid.Float64Range(0, 1))

// assertClose compares relative to want, which may be 0.
func assertClose(t assert.TestingT, want, got, tolerance float64) {
	assert.InDelta(t, want, got, tolerance*math.Abs(want)+1e-300)
}

// referenceCases are for t = 10, σ = 0.1, u = 0.6 and ε = 0.5.
var referenceCases = []struct {
	name          string
	restart       bool
	limit         *int
	success, time float64
}{
	{"resume 0", false, new(0), 0.36788, 10},
	{"resume 1", false, new(1), 0.58861, 10.75},
	{"resume 3", false, new(3), 0.66807, 11.17621},
	{"resume unlimited", false, nil, 0.67032, 11.2},
	{"restart 0", true, new(0), 0.36788, 10},
	{"restart 1", true, new(1), 0.50741, 11.69944},
	{"restart 3", true, new(3), 0.58040, 13.25386},
	{"restart unlimited", true, nil, 0.59266, 13.77620},
}

func referenceNode(restart bool, limit *int) reliability.Node {
	return reliability.Node{FailureRate: 0.1, Recoverable: 0.6, RepairTime: 2, Restart: restart, MaxRecoveries: limit}
}

func TestAttemptMatchesReferenceValues(t *testing.T) {
	for _, c := range referenceCases {
		got := referenceNode(c.restart, c.limit).Attempt(10)
		assert.InDelta(t, c.success, math.Exp(got.LogSuccess), 5e-6, c.name)
		assert.InDelta(t, c.time, got.Time, 5e-6, c.name)
	}
}

// simulate plays one task out, failure by failure.
func simulate(rng *rand.Rand, n reliability.Node, run float64) (elapsed float64, ok bool) {
	left := run
	for recoveries := 0; ; recoveries++ {
		up := rng.ExpFloat64() / n.FailureRate
		if up >= left {
			return elapsed + left, true
		}
		if rng.Float64() >= n.Recoverable || n.MaxRecoveries != nil && recoveries == *n.MaxRecoveries {
			return 0, false
		}
		elapsed += up + rng.ExpFloat64()*n.RepairTime
		if !n.Restart {
			left -= up
		}
	}
}

// assertSimulated allows four standard errors.
func assertSimulated(t *testing.T, want reliability.Outcome, trial func(*rand.Rand) (float64, bool)) {
	t.Helper()
	const trials = 100_000
	rng := rand.New(rand.NewPCG(1, 2))
	var times []float64
	for range trials {
		if elapsed, ok := trial(rng); ok {
			times = append(times, elapsed)
		}
	}
	p, successes := math.Exp(want.LogSuccess), float64(len(times))
	assert.InDelta(t, p, successes/trials, 4*math.Sqrt(p*(1-p)/trials))
	mean, deviation := stat.MeanStdDev(times, nil)
	assert.InDelta(t, want.Time, mean, 4*stat.StdErr(deviation, successes))
}

func TestAttemptMatchesSimulation(t *testing.T) {
	nodes := map[string]reliability.Node{
		"many failures, low cap":  {FailureRate: 4, Recoverable: 1, RepairTime: 1, MaxRecoveries: new(35)},
		"many failures, high cap": {FailureRate: 4, Recoverable: 0.99, RepairTime: 1, MaxRecoveries: new(45)},
		"many restarts":           {FailureRate: 0.3, Recoverable: 0.95, RepairTime: 1, MaxRecoveries: new(9), Restart: true},
		"certain recovery":        {FailureRate: 0.2, Recoverable: 1, Restart: true},
	}
	for _, c := range referenceCases {
		nodes[c.name] = referenceNode(c.restart, c.limit)
	}
	for name, node := range nodes {
		t.Run(name, func(t *testing.T) {
			assertSimulated(t, node.Attempt(10), func(rng *rand.Rand) (float64, bool) { return simulate(rng, node, 10) })
		})
	}
}

// plainAttempt sums the formulas as written, for a task of length 1, with so
// many bits that nothing cancels or underflows.
func plainAttempt(n reliability.Node) reliability.Outcome {
	z := func() *big.Float { return new(big.Float).SetPrec(1200) }
	num := func(v float64) *big.Float { return z().SetFloat64(v) }
	one, x, u := num(1), num(n.FailureRate), num(n.Recoverable)

	// q = 1/(e^(x/2²⁰))^(2²⁰), where the inner series converges quickly.
	growth, small := num(1), z().SetMantExp(x, -20)
	for i, term := 1.0, num(1); i < 100; i++ {
		growth.Add(growth, term.Quo(term.Mul(term, small), num(i)))
	}
	for range 20 {
		growth.Mul(growth, growth)
	}
	q := z().Quo(one, growth)

	ratio, delay := z().Mul(u, x), num(n.RepairTime)
	if n.Restart {
		failed := z().Sub(one, q)
		ratio.Mul(u, failed)
		delay.Add(delay, z().Sub(z().Quo(one, x), z().Quo(q, failed)))
	}
	p, weighted, term := z().Set(q), z(), z().Set(q)
	for i := 1.0; i <= float64(*n.MaxRecoveries); i++ {
		if term.Mul(term, ratio); !n.Restart {
			term.Quo(term, num(i))
		}
		p.Add(p, term)
		weighted.Add(weighted, z().Mul(term, num(i)))
	}
	extra, _ := z().Mul(z().Quo(weighted, p), delay).Float64()

	if loss, _ := z().Sub(one, p).Float64(); loss < 0.5 {
		return reliability.Outcome{LogSuccess: math.Log1p(-loss), Time: 1 + extra}
	}
	exponent := p.MantExp(p)
	mantissa, _ := p.Float64()
	return reliability.Outcome{LogSuccess: math.Log(mantissa) + float64(exponent)*math.Ln2, Time: 1 + extra}
}

func TestAttemptMatchesHighPrecisionSums(t *testing.T) {
	for _, restart := range []bool{false, true} {
		for _, x := range []float64{1e-18, 1e-6, 0.09, 0.11, 0.7, 3, 31, 33, 99, 101, 499, 700, 740, 5000} {
			for _, u := range []float64{1e-9, 0.5, 0.9, 1 - 1e-12, 1} {
				for _, k := range []int{1, 2, 7, 32, 100, 500} {
					node := reliability.Node{FailureRate: x, Recoverable: u, MaxRecoveries: &k, RepairTime: 3, Restart: restart}
					want, got := plainAttempt(node), node.Attempt(1)
					assertClose(t, want.LogSuccess, got.LogSuccess, 1e-11)
					assertClose(t, want.Time, got.Time, 1e-11)
					require.False(t, t.Failed(), "%+v with k = %d", node, k)
				}
			}
		}
	}
}

func TestHugeCapIsNoCap(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		node := reliability.Node{Recoverable: shares.Draw(t, "u"), RepairTime: 1, Restart: rapid.Bool().Draw(t, "restart")}
		node.FailureRate = powersOfTen(-20, 8).Draw(t, "rate")
		if node.Restart {
			node.FailureRate = min(node.FailureRate, 12) // e^12 tries stay far below the cap
		}
		want := node.Attempt(1)
		node.MaxRecoveries = new(math.MaxInt)
		got := node.Attempt(1)
		assertClose(t, want.LogSuccess, got.LogSuccess, 1e-12)
		assertClose(t, want.Time, got.Time, 1e-12)
	})
}

// Ramanujan showed that P(N ≤ k) tends to 1/2 + (2/3)/√(2πk) for a mean of k.
func TestHugeCapAtTheMean(t *testing.T) {
	for _, k := range []int{1e9, math.MaxInt} {
		mean := float64(k)
		got := reliability.Node{FailureRate: mean, Recoverable: 1, MaxRecoveries: &k}.Attempt(1)
		// Rounding the mean to a float64 already moves P by about this much.
		tolerance := 0x1p-52 * math.Sqrt(mean)
		assert.InDelta(t, 0.5+2/(3*math.Sqrt(2*math.Pi*mean)), math.Exp(got.LogSuccess), tolerance)
	}
}

func TestHugeCapNearTheMeanMatchesTheSum(t *testing.T) {
	k := min(20_000_000_000, math.MaxInt)
	limit := float64(k)
	deviation := math.Sqrt(limit)
	for _, z := range []float64{-1.01, -0.99, -0.3, 0, 0.3, 0.99, 1.01} {
		mean := limit + z*deviation

		// Terms are relative to that of k failures, and negligible ten deviations away.
		var within, beyond, shortfall float64
		for i, down, up := 0.0, 1.0, 1.0; i < 10*deviation; i++ {
			up *= mean / (limit + i + 1)
			within, beyond, shortfall = within+down, beyond+up, shortfall+i*down
			down *= (limit - i) / mean
		}
		got := reliability.Node{FailureRate: mean, Recoverable: 1, MaxRecoveries: &k, RepairTime: 1}.Attempt(1)
		assertClose(t, -math.Log1p(beyond/within), got.LogSuccess, 1e-10)
		assertClose(t, 1+limit-shortfall/within, got.Time, 1e-14)
	}
}

func TestAttemptStaysInRange(t *testing.T) {
	limits := rapid.Ptr(rapid.OneOf(rapid.IntRange(0, 50), rapid.IntMin(0)), true)
	proptest.Check(t, func(t *rapid.T) {
		rate, run := amounts.Draw(t, "rate"), amounts.Draw(t, "run")
		for _, restart := range []bool{false, true, false, true, false, true} {
			got := reliability.Node{
				FailureRate: rate, Recoverable: shares.Draw(t, "u"), MaxRecoveries: limits.Draw(t, "k"),
				RepairTime: amounts.Draw(t, "repair"), Restart: restart,
			}.Attempt(run)
			assert.LessOrEqual(t, got.LogSuccess, 0.0)
			assert.GreaterOrEqual(t, got.LogSuccess, -rate*run*(1+1e-12)-1e-300, "recovery never harms")
			assert.GreaterOrEqual(t, got.Time, run)
		}
	})
}

func TestZeroValuesNeverFail(t *testing.T) {
	require.NoError(t, reliability.Node{}.Validate())
	require.NoError(t, reliability.Link{}.Validate())
	assert.Equal(t, "{0 5}", fmt.Sprint(reliability.Node{}.Attempt(5)))
	assert.Equal(t, "0", fmt.Sprint(reliability.Link{}.LogSuccess(5)))
}

func TestEndlessRestartsSucceedAfterInfiniteTime(t *testing.T) {
	got := reliability.Node{FailureRate: 1, Recoverable: 1, Restart: true}.Attempt(1e6)
	assert.Equal(t, reliability.Outcome{Time: inf}, got)
}

func TestInvalidNodesAndLinks(t *testing.T) {
	check := func(node reliability.Node, message string) {
		assertInvalid(t, node.Validate(), message)
		assert.Equal(t, never, node.Attempt(0), message)
		assert.Equal(t, never, node.Attempt(1), message)
	}
	check(reliability.Node{Recoverable: 1.5}, "reliability: Node.Recoverable is 1.5, want 0 to 1")
	check(reliability.Node{MaxRecoveries: new(-1)}, "Node.MaxRecoveries is -1, want at least 0")
	for _, bad := range badAmounts {
		check(reliability.Node{FailureRate: bad}, "Node.FailureRate")
		check(reliability.Node{Recoverable: bad}, "Node.Recoverable")
		check(reliability.Node{RepairTime: bad}, "Node.RepairTime")
		assert.Equal(t, never, reliability.Node{}.Attempt(bad))

		link := reliability.Link{FailureRate: bad}
		assertInvalid(t, link.Validate(), "Link.FailureRate")
		assert.Equal(t, -inf, link.LogSuccess(0))
		assert.Equal(t, -inf, reliability.Link{}.LogSuccess(bad))
	}
}

func assertInvalid(t *testing.T, err error, message string) {
	t.Helper()
	assert.ErrorIs(t, err, reliability.ErrInvalid)
	assert.ErrorContains(t, err, message)
}

func TestAttemptAllocatesNothing(t *testing.T) {
	for _, c := range referenceCases {
		node := referenceNode(c.restart, c.limit)
		assert.Zero(t, testing.AllocsPerRun(10, func() { node.Attempt(10); node.Attempt(1e4) }), c.name)
	}
}

func BenchmarkAttempt(b *testing.B) {
	for _, c := range referenceCases {
		node := referenceNode(c.restart, c.limit)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				node.Attempt(0.1)
			}
		})
	}
}
