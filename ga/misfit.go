package ga

import (
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/vector"
)

// A misfit is the panic of an operator that was given a vector of the wrong shape. A [Crossover] has no other way to
// tell.
type misfit struct{ error }

func requirePermutations(operator string, xs ...[]int) {
	for _, x := range xs {
		if !vector.IsPermutation(x) {
			const text = "ga: the crossover %s got a vector that is no permutation, " +
				"want another crossover, or a Problem.Shape other than ShapeFree"
			panic(misfit{metasched.Invalidf(text, operator)})
		}
	}
}

// catchMisfit is deferred. It turns a misfit into an error, and lets any other panic go on.
func catchMisfit(err *error) {
	switch value := recover().(type) {
	case nil:
	case misfit:
		*err = value.error
	default:
		panic(value)
	}
}

// isOneOf reports whether a func has the same code as one of some others.
func isOneOf[F Crossover | Mutation](f F, known ...F) bool {
	code := reflect.ValueOf(f).Pointer()
	return slices.ContainsFunc(known, func(k F) bool { return reflect.ValueOf(k).Pointer() == code })
}

// tryOperators applies any of this package's operators that the settings name to some random vectors, so that one
// which does not suit the problem's shape is refused before anything is evaluated. The user's own are not called
// outside a search, since they may keep state.
func tryOperators(settings Solver, problem metasched.Problem) (err error) {
	const tries = 8
	if !isOneOf(settings.Crossover, OnePoint, TwoPoint, Uniform, Groups, Cycle, Order, Edge) {
		settings.Crossover = nil
	}
	if !isOneOf(settings.Mutate, Reset, Polynomial, Swap, Insert, Reverse) {
		settings.Mutate = nil
	}
	space := metasched.Problem{Sizes: problem.Sizes, Shape: problem.Shape, Repair: problem.Repair}
	o := newOperators(settings.withDefaults(space), space)
	if settings.Crossover == nil && settings.Mutate == nil || len(o.free) == 0 {
		return nil
	}
	defer catchMisfit(&err)

	rng := rand.New(rand.NewPCG(1, 1))
	n := len(problem.Sizes)
	child, first, second := make([]int, n), make([]int, n), make([]int, n)
	for _, parent := range [][]int{first, second} {
		problem.Draw(rng, parent)
		if err := problem.Check(parent); err != nil {
			return err
		}
	}
	for range tries {
		copy(child, first)
		o.settings.Crossover(rng, child, second)
		o.vary(rng, child)
		if err := vector.Check(child, problem.Sizes, problem.Shape != metasched.ShapeFree); err != nil {
			return metasched.Invalidf("ga: Crossover or Mutate does not suit %v: a child %w", problem.Shape, err)
		}
	}
	return nil
}
