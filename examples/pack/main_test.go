package main

func Example() {
	main()
	// Output:
	// a1  []
	// a2  []
	// b1  []
	// b2  [legacy-0 db-0 web-1 web-3]
	// c1  []
	// c2  [db-2 web-0 web-5]
	// gpu [db-1 web-2 web-4 cache-0 ranker-0 ranker-1 ranker-2]
	// 14 of 16 tasks on 3 nodes; objective (their cost, or their balance) 5, lower bound 5, gap 0.00%
	// left out trainer-0: 1 of 7 nodes fit, but no room was found for all the tasks of the training gang: 5 lack devices, 1 lack cpu
	// left out trainer-1: 1 of 7 nodes fit, but no room was found for all the tasks of the training gang: 5 lack devices, 1 lack cpu
}
