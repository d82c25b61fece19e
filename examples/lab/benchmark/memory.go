package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// watchMemory gives back what earlier runs left behind, and starts to sample the memory
// that the runtime holds from the system, garbage included. The func that it returns
// ends the watch and gives the peak in bytes. The runtime returns memory slowly, so
// rare samples miss little, and they leave the cores to the solver.
func watchMemory() (peak func() uint64) {
	debug.FreeOSMemory()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	held := func() uint64 {
		metrics.Read(samples)
		return samples[0].Value.Uint64() - samples[1].Value.Uint64()
	}
	most := held()
	stop, result := make(chan struct{}), make(chan uint64)
	go func() {
		ticks := time.Tick(25 * time.Millisecond)
		for {
			select {
			case <-ticks:
				most = max(most, held())
			case <-stop:
				result <- max(most, held())
				return
			}
		}
	}()
	return func() uint64 {
		close(stop)
		return <-result
	}
}
