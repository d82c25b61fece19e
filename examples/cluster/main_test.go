package main

func Example() {
	main()
	// Output:
	// all is done after 1m15s
	// scan      on store slot 1, from 0s to 1m10s
	// train     on gpu   slot 0, from 20s to 1m10s
	// compact   on store slot 0, from 50s to 1m15s
	// export    on gpu   slot 0, from 0s to 20s
	// preview   is left out: crowded out
	// transcode is left out: fits nowhere
}
