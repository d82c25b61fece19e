// Package solvertest checks that a solver keeps the contracts that package metasched
// lists. Call it from a test of your own solver:
//
//	func TestContracts(t *testing.T) {
//		solvertest.Check(t, mySolver{})
//	}
//
// The checks use small seeded problems and budgets counted in evaluations, so they are
// quick and repeat exactly. They judge conduct, not quality: random search passes. A
// solver built on [metasched.Search] gets most of them for free.
//
// [CheckExtras] adds checks for a solver that takes permutations, constraints, local searches or costly evaluations.
//
// Two things cannot be seen from outside and are left to your own tests: that the
// solver refuses bad values of its own settings, and that it prints nothing.
package solvertest
