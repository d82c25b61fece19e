package ls

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/localsearch"
)

// A Problem is a search over states of your own type, for [Improve]. With several workers, the searches run on
// several goroutines at once.
type Problem[S any] struct {
	_ [0]func()

	// Start is the state from which every search begins.
	Start S

	// Cost scores a state, by the rules of [metasched.Problem.Cost]. It is called for Start and for each new
	// best state, and gives the figure for progress reports and for Options.Target.
	Cost func(state S) float64

	// Compare is below 0 if a is the better state. It may tell states apart that cost the same, as a score with
	// several levels does. Nil compares the costs that the searches give.
	Compare func(a, b S) int

	// Clone returns a copy of a state. Nil means that no search changes a state that its Best has returned.
	Clone func(state S) S

	// NewLocalSearch returns search number k, from 0, so that the searches may be of different kinds. The other
	// arguments are as in [metasched.Problem.NewLocalSearch].
	NewLocalSearch func(k int, rng *rand.Rand, stop func() bool) metasched.LocalSearch[S]

	// Round is how many evaluations each search makes before they compare their states. 0 means 1,000.
	Round int64
}

// Improve runs several local searches at once, and returns the best state, which is Start if none was better.
//
// After each round, a search that is behind begins anew from the best state. So does one that has ended, and so
// a search that draws random numbers gets further tries. There is a search for each worker if Options.Time is set,
// and at least two. An iteration is a round.
//
// The default budget is 20,000 evaluations. Options.Starts and Options.Elite are about vectors, and must not be set.
func Improve[S any](ctx context.Context, problem Problem[S], options metasched.Options) (S, metasched.Stats, error) {
	if err := problem.validate(options); err != nil {
		return problem.Start, metasched.Stats{}, err
	}
	i := improver[S]{problem: problem, best: costed[S]{state: problem.Start}}
	stats, err := metasched.Spend(ctx, options, func(budget *metasched.Budget) error {
		i.run(budget)
		return nil
	})
	return i.best.state, stats, err
}

func (p Problem[S]) validate(options metasched.Options) error {
	switch {
	case p.Cost == nil || p.NewLocalSearch == nil:
		return metasched.Invalidf("ls: Problem.Cost or Problem.NewLocalSearch is nil, want two funcs")
	case p.Round < 0:
		return metasched.Invalidf("ls: Problem.Round is %d, want at least 0", p.Round)
	case len(options.Starts) > 0 || options.Elite != 0:
		return metasched.Invalidf("ls: Options.Starts or Options.Elite is set, want neither with Improve")
	}
	return nil
}

// An improver is one call of Improve.
type improver[S any] struct {
	problem  Problem[S]
	budget   *metasched.Budget
	searches []*search[S]
	best     costed[S]
}

type costed[S any] struct {
	state S
	cost  float64
}

// A search is a local search, with the outcome of its last round.
type search[S any] struct {
	metasched.LocalSearch[S]
	mustBegin bool
	spent     int64
	best      costed[S]
}

func (i *improver[S]) run(budget *metasched.Budget) {
	i.budget = budget
	i.best.cost = i.problem.Cost(i.best.state)
	budget.Count(1, 0)
	budget.Record(i.best.cost, 0)

	for k := range max(localsearch.Workers(budget), 2) {
		local := i.problem.NewLocalSearch(k, budget.NewRand(), budget.Stopped)
		i.searches = append(i.searches, &search[S]{LocalSearch: local, mustBegin: true})
	}
	for budget.Next() {
		i.advance()
		i.shareBest()
	}
}

func (i *improver[S]) advance() {
	const defaultRound = 1000
	affordable := i.budget.EvaluationsLeft() / int64(len(i.searches))
	quota := max(min(cmp.Or(i.problem.Round, defaultRound), affordable), 1)
	i.budget.Parallel(len(i.searches), func(k int) {
		s := i.searches[k]
		if s.mustBegin {
			s.Begin(i.best.state)
		}
		s.spent, s.mustBegin = s.Advance(quota)
		s.best.state, s.best.cost = s.Best()
	})
	for _, s := range i.searches {
		i.budget.Count(min(max(s.spent, 1), i.budget.EvaluationsLeft()), 0)
	}
}

// shareBest takes over the round's best state, unless that is worse than an earlier one.
func (i *improver[S]) shareBest() {
	leader := slices.MinFunc(i.searches, func(a, b *search[S]) int { return i.compare(a.best, b.best) })
	order := i.compare(leader.best, i.best)
	if order <= 0 {
		i.best = leader.best
		if i.problem.Clone != nil {
			i.best.state = i.problem.Clone(i.best.state)
		}
	}
	if order < 0 {
		i.budget.Record(i.problem.Cost(i.best.state), 0)
		i.budget.ResetStall()
	}
	for _, s := range i.searches {
		if i.compare(i.best, s.best) < 0 {
			s.mustBegin = true
		}
	}
}

func (i *improver[S]) compare(a, b costed[S]) int {
	if i.problem.Compare != nil {
		return i.problem.Compare(a.state, b.state)
	}
	return cmp.Compare(a.cost, b.cost)
}
