package command

import "sync"

// Each calls do for 0 to n-1, with at most parallel calls at once, and waits for them all.
func Each(n, parallel int, do func(i int)) {
	turns := make(chan struct{}, min(n, parallel))
	var calls sync.WaitGroup
	for i := range n {
		turns <- struct{}{}
		calls.Go(func() {
			defer func() { <-turns }()
			do(i)
		})
	}
	calls.Wait()
}
