package schedule

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// spareRuleShare is the part of a time limit by which the rules that place no more tasks than the
// first ones have to end. Prices make better use of the rest.
const spareRuleShare = 0.1

// packingRules are for when capacity is short. They place more tasks but spread the work less, so each
// group runs only if tasks are still crowded out.
var packingRules = [][]greedy.Rule{
	{greedy.LargestFirst, greedy.SmallestFirst},
	{greedy.FirstFit, greedy.FirstFitDecreasing, greedy.FirstFitDominant, greedy.BestFitDecreasing},
}

// A ruleRun is a greedy rule, with the clock that it has to finish by.
type ruleRun struct {
	rule  greedy.Rule
	clock clock.Clock
}

func runsOf(c clock.Clock, rules ...greedy.Rule) []ruleRun {
	runs := make([]ruleRun, len(rules))
	for k, rule := range rules {
		runs[k] = ruleRun{rule: rule, clock: c}
	}
	return runs
}

// greedyIncumbent returns the best solution of the rules that there is time for.
func (pl planner) greedyIncumbent() (solution, error) {
	best, err := pl.bestOf(pl.firstRules())
	if err != nil {
		return solution{}, err
	}

	ifTime := pl.ruleClock(pricing.TimeShare)
	for _, rules := range packingRules {
		if best.plan.crowded() {
			packed, _ := pl.bestOf(runsOf(ifTime, rules...))
			best = pl.better(best, packed)
		}
	}
	if best.plan.crowded() && !ifTime.Expired() {
		relocated, _ := pl.check(greedy.Relocate(pl.model, ifTime, best.assignment))
		best = pl.better(best, relocated)
	}
	return best, nil
}

// firstRules returns the rules that run whether or not capacity is short.
func (pl planner) firstRules() []ruleRun {
	m := pl.model
	always := pl.clock.Unstoppable()
	runs := runsOf(always, greedy.MCT, greedy.FIFO)
	runs = append(runs, ruleRun{rule: greedy.LongestFirst, clock: pl.ruleClock(spareRuleShare)})
	if m.Pairs()*float64(m.Tasks) <= float64(m.Thresholds.QuadraticWork) {
		runs = append(runs, runsOf(always, greedy.MinMin, greedy.MaxMin, greedy.Sufferage)...)
	}

	// The rules so far are blind to these two features, and can be several times too high.
	ifTime := pl.ruleClock(pricing.TimeShare)
	if m.HasCosts {
		runs = append(runs, ruleRun{rule: greedy.Cheapest, clock: ifTime})
	}
	eligible := m.Summary.Eligible
	flexibilityVaries := len(eligible) > 0 && slices.Max(eligible) > 2*slices.Min(eligible)
	if flexibilityVaries {
		runs = append(runs, ruleRun{rule: greedy.LeastFlexibleFirst, clock: ifTime})
	}
	return runs
}

// ruleClock returns the clock for a rule that has to end by a share of the time limit. On a small problem,
// every rule runs whatever the limit.
func (pl planner) ruleClock(share float64) clock.Clock {
	if pl.model.Pairs() <= float64(pl.model.Thresholds.LinearWork) {
		return pl.clock.Unstoppable()
	}
	return pl.clock.Share(share)
}

// bestOf runs rules in parallel, and holds no more of their plans in memory than run at once. A poor rule
// may overflow a Duration where a better one does not, so there is an error only if all fail.
func (pl planner) bestOf(runs []ruleRun) (solution, error) {
	var best solution
	var firstErr error
	quickestCheck := time.Duration(math.MaxInt64)
	for batch := range slices.Chunk(runs, pl.clock.Workers()) {
		solutions := make([]solution, len(batch))
		errs := make([]error, len(batch))
		parallel.For(len(batch), len(batch), func(k int) {
			solutions[k], errs[k] = pl.runRule(batch[k])
		})

		for k, s := range solutions {
			best = pl.better(best, s)
			firstErr = cmp.Or(firstErr, errs[k])
			if s.exists() {
				quickestCheck = min(quickestCheck, s.checkTime)
			}
		}
	}

	if !best.exists() {
		return solution{}, firstErr
	}
	best.checkTime = quickestCheck // one pause of the machine must not make a planner skip its search
	return best, nil
}

// runRule returns the rule's solution, or none if its clock expires first.
func (pl planner) runRule(run ruleRun) (solution, error) {
	if run.clock.Expired() {
		return solution{}, nil
	}
	a, done := run.rule(pl.model, run.clock)
	if !done || run.clock.Expired() {
		return solution{}, nil
	}
	return pl.check(a)
}
