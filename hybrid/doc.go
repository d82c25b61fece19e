// Package hybrid combines searches. Each hybrid is a [metasched.Solver] whose phases
// share one budget.
//
// [Then] runs any solvers in turn, each from the best that the earlier ones found:
//
//	solver := hybrid.Then(ga.Solver{}, sa.Solver{}).WithShares(1, 3)
//
// A [Race] tries several, and gives most of the budget to the one that does best.
//
// [MAG] seeds an ant colony from a genetic algorithm, and [ACOSA] anneals what ants
// build. In both, pheromone chooses the moves of a [metasched.AimedWalker]. Their Solve methods follow the papers'
// steps and use only exported API, so they are models for a hybrid of your own.
//
// Both leave out the ants if Options.Time is under 0.2 s for each million of their trails (see [aco.Colony]), unless
// the problem is costly or MAG has a Mutation.
package hybrid
