package main

import (
	"testing"

	"github.com/metasched/metasched/solvertest"
)

func TestContracts(t *testing.T) { solvertest.Check(t, memetic{rounds: 4}) }

func Example() {
	main()
	// Output:
	// the tables differ by 0 years (target reached)
}
