package main

func Example() {
	main()
	// Output:
	// weight  minutes  all tasks succeed
	//      0       14                25%
	//      1       17                62%
	//      5       25                83%
	//     50       38                97%
}
