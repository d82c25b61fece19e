// Package parallel runs the rounds of a loop on several goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// For calls do(0) to do(n-1) on at most the given number of goroutines, the
// caller's among them, and returns when all calls have. If one panics, no more
// are begun and the panic continues on the caller's goroutine.
func For(workers, n int, do func(k int)) {
	if workers <= 1 || n <= 1 {
		for k := range n {
			do(k)
		}
		return
	}
	var (
		next    atomic.Int64
		rethrow atomic.Pointer[func()]
		group   sync.WaitGroup
	)
	work := func() {
		defer func() {
			if value := recover(); value != nil {
				next.Store(int64(n))
				rethrow.CompareAndSwap(nil, new(func() { panic(value) }))
			}
		}()
		for k := next.Add(1) - 1; k < int64(n); k = next.Add(1) - 1 {
			do(int(k))
		}
	}
	for range min(workers, n) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	if f := rethrow.Load(); f != nil {
		(*f)()
	}
}
