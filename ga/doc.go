// Package ga is a genetic algorithm for any [metasched.Problem]. A chromosome is the
// problem's vector: gene i takes the values 0 to Sizes[i]-1.
//
// The zero [Solver] is the adaptive algorithm of the MAG paper, with 50 individuals of
// which the best survives:
//
//	result, err := ga.Solver{}.Solve(ctx, problem, metasched.Options{Seed: 1})
//
// Each generation, [Solver.Select] chooses two parents for every child. The child
// begins as a copy of the first, is crossed with the second with probability Pc, has
// genes mutated with probability Pm, and is mended by the problem's Repair. Pc and Pm
// adapt: they are low for the fittest and high for the rest.
//
// If the problem has a local search or a walker, the same solver is a memetic algorithm, which is far stronger: it
// improves every child, and fits its population to the budget. For a tour with a Link, it crosses by edge assembly.
// [Population] offers all these forms one step at a time, for islands and the like.
//
// Every step is a func that you can replace, with one from here or with your own:
//
//	solver := ga.Solver{Crossover: ga.Uniform, MutationRate: ga.Fixed(0.05)}
//
// The default mutation takes a gene's values for unrelated choices. If they are the steps of a number,
// mark it in [metasched.Problem.Ordered]. If they only name groups, use [Groups].
//
// For a constraint, a Violation or a Repair works much better than a cost of +Inf, which tells
// the search nothing about how to do better. For permutations, the problem's Shape chooses
// the operators. Several workers pay off once a call of Cost takes some microseconds.
//
// # Several objectives
//
// [NSGA2] takes a [MultiProblem], whose vectors have several costs, and returns the [Front]: the
// vectors that cannot be bettered in one cost without a loss in another. It has the same operators.
//
//	problem := ga.MultiProblem{Sizes: sizes, Objectives: 2, Cost: timeAndEnergy}
//	front, err := ga.NSGA2{}.Solve(ctx, problem, metasched.Options{Seed: 1})
package ga
