package main

func Example() {
	main()
	// Output:
	// from 110.6 to 36.0 (target reached)
}
