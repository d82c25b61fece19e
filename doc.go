// Package metasched holds what all the library's searches share: the [Problem], the
// [Solver] interface, the [Options] and the [Result].
//
// To place tasks on nodes, start with package schedule. To solve a problem of your
// own, describe it as a vector of integers and a cost, and hand it to a solver from
// package ga, aco, sa, ls or hybrid:
//
//	problem := metasched.Problem{Sizes: []int{4, 4, 9}, Cost: cost}
//	result, err := ga.Solver{}.Solve(ctx, problem, metasched.Options{Seed: 1})
//
// [Problem.Shape] makes the vectors permutations, [Problem.Ordered] marks numbers, and [Problem.Violation] adds
// constraints. What gains most is to tell the solvers what you know, as a [Walker], a [LocalSearch] or a tour's
// [Problem.Link]: each solver uses what the problem offers. For a cost that is slow, remote or can fail, there is
// [Problem.Evaluate], and [Costly] has a journal from which a search resumes. Package tune makes such a problem of
// named settings.
//
// # What every solver promises
//
// Package solvertest checks these contracts, for the library's solvers and for yours. Its Check covers the
// first eight. The last two, and what concerns Shape, Violation and local searches, are optional extras there.
//
//  1. Result.Cost is Cost(Result.Best), scored afresh rather than summed from deltas,
//     and is never worse than a warm start. Best is feasible, and is the best that was scored even
//     if the search fails.
//  2. Without Options.Time or Costly.Async, the result depends only on the problem, the settings and the
//     seed, not on Options.Workers or GOMAXPROCS. This holds within one version of the
//     library and one processor architecture.
//  3. A limit that is reached is a [Stop] reason, not an error. When the context ends,
//     the best result so far comes with the context's error.
//  4. The phases of a hybrid share one budget, one target and one stream of progress
//     reports. A stall ends only the current phase.
//  5. Costs may be negative, zero, equal or huge. +Inf means infeasible, and finding
//     nothing else is [ErrInfeasible]. NaN or -Inf is [ErrCost]. A space with one point
//     returns at once.
//  6. Inputs are not modified, a result shares no memory with anything, and no goroutine
//     outlives the call. A panic in one of your funcs reaches the caller's goroutine.
//  7. A bad setting gives an error that matches [ErrInvalid] and names the field, its
//     value and the allowed range.
//  8. There is no global state, and nothing is logged or printed.
//  9. Cost sees only vectors of the problem's sizes and [Shape]. Any other, such as one from a faulty
//     Init or Repair, is [ErrInvalid]. A warm start is scored once.
//  10. A [Costly] search evaluates no vector twice, and none that has a violation. Without Options.Time or
//     Costly.Async, its result does not depend on Costly.PerCall, on the order in which calls finish, or on where it
//     was killed and resumed. It is never worse than a result in its journal or in Costly.Known.
//
// # Writing a solver
//
// [Search] does the bookkeeping that these promises need. A solver calls it with a
// func that produces vectors and hands them to the [Run]; a hybrid runs other solvers
// as phases with [Run.Sub]. The example of Search is a complete solver. For states
// that are not vectors, [Spend] gives the [Budget] alone.
package metasched
