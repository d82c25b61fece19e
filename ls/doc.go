// Package ls drives local searches, such as a tabu search or ruin and recreate. You write the search, as a
// [metasched.LocalSearch], and the package adds the budget, the workers and the progress reports.
//
// [Solver] is iterated local search, for a [metasched.Problem] that has a NewLocalSearch:
//
//	result, err := ls.Solver{}.Solve(ctx, problem, metasched.Options{Time: time.Second, Workers: 2})
//
// The same problem makes ga.Solver a memetic algorithm, which is often better still.
//
// [Improve] is for states of your own type, and for scores that one number cannot hold.
package ls
