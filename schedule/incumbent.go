package schedule

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// An outset is all that is known before a search.
type outset struct {
	incumbent solution // the best of the greedy rules, which depends on the problem alone
	kept      solution // as much of an earlier plan as can be, if there is one
	best      solution // of those two and the caller's starts

	starts []model.Assignment // all of them, the incumbent last
	prices *pricing.Result    // of the tasks that best places
	pairs  *pricing.Pairs
}

// outset returns the solutions that need no search. Each of lists has a node for every task.
func (pl planner) outset(lists [][]int) (o outset, err error) {
	// Of equal plans the earliest is kept, so a start is given up only for a gain.
	consider := func(s solution, _ error) solution {
		if s.exists() {
			o.best, o.starts = pl.better(o.best, s), append(o.starts, s.assignment)
		}
		return s
	}
	if pl.home != nil {
		o.kept = consider(pl.check(greedy.Complete(pl.model, *pl.home)))
	}
	for k, nodes := range lists {
		if err := pl.problem.checkNodes(fmt.Sprintf("Options.Starts[%d]", k), nodes); err != nil {
			return o, err
		}
		consider(pl.check(greedy.OnNodes(pl.model, nodes)))
	}
	o.incumbent, err = pl.greedyIncumbent()
	consider(o.incumbent, err)
	return o, err
}

// searchStarts leaves out an incumbent that is far from the bound, where nothing but time counts:
// prices build a better start then, and this one would only take up a chain and memory.
func (o outset) searchStarts(m *model.Model) []model.Assignment {
	const far = 1.02
	if m.MakespanOnly() && o.incumbent.plan.Objective*timing.Second > far*o.prices.Bound {
		return o.starts[:len(o.starts)-1]
	}
	return o.starts
}

// spareRuleShare is the part of a time limit by which the rules that place no more tasks than the
// first ones have to end. Prices make better use of the rest.
const spareRuleShare = 0.1

// greedyIncumbent returns the best solution of the rules that there is time for.
func (pl planner) greedyIncumbent() (solution, error) {
	m := pl.model
	always, ifTime, ifQuick := pl.clock.Unstoppable(), pl.clock.Share(pricing.TimeShare), pl.clock.Share(spareRuleShare)
	if m.Pairs() <= float64(m.Thresholds.LinearWork) {
		ifTime, ifQuick = always, always
	}
	runs := []ruleRun{{greedy.MCT, always}, {greedy.FIFO, always}, {greedy.LongestFirst, ifQuick}}
	if m.Pairs()*float64(m.Tasks) <= float64(m.Thresholds.QuadraticWork) {
		runs = append(runs, ruleRun{greedy.MinMin, always}, ruleRun{greedy.MaxMin, always}, ruleRun{greedy.Sufferage, always})
	}
	// The first rules are blind to these two features, and can be several times too high.
	if m.HasCosts {
		runs = append(runs, ruleRun{greedy.Cheapest, ifTime})
	}
	if choices := m.Summary.Eligible; len(choices) > 0 && slices.Max(choices) > 2*slices.Min(choices) {
		runs = append(runs, ruleRun{greedy.LeastFlexibleFirst, ifTime})
	}
	best, err := pl.bestOf(runs)

	// The rules that place more spread the work less, so they run only while they are needed.
	for _, rules := range [][]greedy.Rule{
		{greedy.LargestFirst, greedy.SmallestFirst},
		{greedy.FirstFit, greedy.FirstFitDecreasing, greedy.FirstFitDominant, greedy.BestFitDecreasing},
	} {
		if runs = runs[:0]; best.plan.crowded() {
			for _, rule := range rules {
				runs = append(runs, ruleRun{rule, ifTime})
			}
			packed, _ := pl.bestOf(runs)
			best = pl.better(best, packed)
		}
	}
	if best.plan.crowded() && !ifTime.Expired() {
		relocated, _ := pl.check(greedy.Relocate(m, ifTime, best.assignment))
		best = pl.better(best, relocated)
	}
	return best, err
}

type ruleRun struct {
	rule  greedy.Rule
	clock clock.Clock
}

// bestOf runs rules in parallel, and keeps the plans of no more than run at once. A poor rule
// may overflow a Duration where a better one does not, so there is an error only if all fail.
func (pl planner) bestOf(runs []ruleRun) (best solution, err error) {
	quickest := time.Duration(math.MaxInt64)
	for batch := range slices.Chunk(runs, pl.clock.Workers()) {
		solutions, errs := make([]solution, len(batch)), make([]error, len(batch))
		parallel.For(len(batch), len(batch), func(k int) {
			if c := batch[k].clock; !c.Expired() {
				if a, done := batch[k].rule(pl.model, c); done && !c.Expired() {
					solutions[k], errs[k] = pl.check(a)
				}
			}
		})
		for k, s := range solutions {
			if best, err = pl.better(best, s), cmp.Or(err, errs[k]); s.exists() {
				quickest = min(quickest, s.checkTime)
			}
		}
	}
	if best.exists() {
		best.checkTime = quickest // one pause of the machine must not talk a planner out of its search
		return best, nil
	}
	return best, err
}
