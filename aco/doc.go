// Package aco is ant colony optimisation for any [metasched.Problem].
//
// Ants build vectors one position at a time. They prefer values with much pheromone,
// which good vectors lay, and values that the problem's [metasched.Builder] finds
// desirable given the choices so far:
//
//	result, err := aco.Solver{}.Solve(ctx, problem, metasched.Options{Seed: 1})
//
// Ants work without a builder, but one is what makes them strong: it is where a greedy
// rule for your problem goes, and it can forbid values outright. If the problem has a local search or a walker,
// that improves each ant before it lays pheromone.
//
// [Colony] offers the same system one step at a time, for hybrids and for update rules of your own.
//
// [Trail] is the pheromone of one resource, after the MAG paper, and stands alone: it
// starts from the resource's hardware ([Resources.Pheromone]), falls while work is
// assigned, and is rewarded or penalised when that work ends.
package aco
