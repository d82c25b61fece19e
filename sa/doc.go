// Package sa is simulated annealing, for any [metasched.Problem] and for states of
// your own type.
//
// A chain makes small random moves. It takes every move that is no worse, and a worse
// one with odds that fall as the temperature does ([Metropolis]). The zero [Solver]
// finds the temperatures by itself and fits its cooling to the budget:
//
//	result, err := sa.Solver{}.Solve(ctx, problem, metasched.Options{Time: time.Second})
//
// By default each move is the problem's Neighbor or suits its Shape, and costs a call of Cost. Give the problem a
// [metasched.Walker], which prices a move by what it changes, and a search makes far more moves in
// the same time. [CheckWalker] tells whether yours is right.
//
// On a [metasched.Costly] problem with Ordered positions, the zero Solver lets a model of the trials so far choose its
// steps. That is the recipe for tuning settings with few, slow trials.
//
// [Anneal] runs the same loop over any type, such as a tree, given a cost and a way to step to a neighbour.
package sa
