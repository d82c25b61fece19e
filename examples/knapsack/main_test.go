package main

func Example() {
	main()
	// Output:
	// the genetic algorithm packs a value of 1782
	// the optimum, by dynamic programming, is 1782
}
