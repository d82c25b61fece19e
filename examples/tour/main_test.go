package main

func Example() {
	main()
	// Output:
	// a tour of 36.0 (target reached)
}
