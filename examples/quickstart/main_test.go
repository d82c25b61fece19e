package main

// Of all 6,561 assignments, only this one finishes in 36m30s.
func Example() {
	main()
	// Output:
	// makespan 36m30s, lower bound 36m30s, gap 0.00%
	//   new      36m30s  bill, back-up, train-model
	//   usual     36m0s  send-digests, thumbnails, reindex
	//   old       36m0s  rotate-logs, report
	// first come, first served would take 47m0s
}
