package main

func Example() {
	main()
	// Output:
	// pheromone alone: free of clashes: false (evaluation limit)
	// with a builder: free of clashes: true (target reached)
}
