package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"
)

// A config holds the settings of a service that answers requests in batches.
type config struct {
	threads, batch, connections int
	lingerMs, cacheMB           float64
	codec                       string
}

// codecs holds the milliseconds that each spends on a request, and the factor by which it shrinks that.
var codecs = map[string]struct{ work, ratio float64 }{
	"none": {0, 1}, "lz4": {0.1, 2}, "zstd": {0.3, 4}, "gzip": {0.9, 3.5},
}

var errOutOfMemory = errors.New("the service ran out of memory")

// loadTest stands for a trial run of a real system. It plays the same requests to the service each
// time, and returns the 99th percentile of their latencies, in milliseconds.
func loadTest(ctx context.Context, c config) (float64, error) {
	select {
	case <-time.After(40*time.Millisecond + 200*time.Millisecond/time.Duration(c.threads)):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if c.cacheMB+float64(8*c.threads+2*c.connections+c.threads*c.batch) > 1200 {
		return 0, errOutOfMemory
	}

	const requests, perMs = 2000, 1.5
	rng := rand.New(rand.NewPCG(1, 2))
	arrivals := make([]float64, requests)
	for k := 1; k < requests; k++ {
		arrivals[k] = arrivals[k-1] + rng.ExpFloat64()/perMs
	}
	free := make([]float64, c.threads) // when each thread is
	var latencies []float64
	for len(arrivals) > 0 {
		thread := slices.Index(free, slices.Min(free))
		full := arrivals[min(c.batch, len(arrivals))-1]
		start := max(free[thread], min(arrivals[0]+c.lingerMs, full))
		size := 1
		for size < min(c.batch, len(arrivals)) && arrivals[size] <= start {
			size++
		}
		free[thread] = start + c.serviceTime(size)
		for _, arrival := range arrivals[:size] {
			latencies = append(latencies, free[thread]-arrival)
		}
		arrivals = arrivals[size:]
	}
	slices.Sort(latencies)
	return latencies[requests*99/100], nil
}

// serviceTime is what a batch of so many requests takes, in milliseconds.
func (c config) serviceTime(size int) float64 {
	const cores = 8
	misses := 100 / (100 + c.cacheMB)
	compute := (0.8 + codecs[c.codec].work) * max(1, float64(c.threads)/cores)
	database := 6 * misses * max(1, float64(c.threads)/float64(c.connections)) * (1 + float64(c.connections)/64)
	network := 2 / codecs[c.codec].ratio
	return 9 + float64(size)*(compute+database+network)
}
