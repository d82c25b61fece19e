package localsearch

import (
	"math"
	"math/rand/v2"
)

// Improve makes a search from each of xs, and returns the results of the searches that have ended before the run
// did. Each of those vectors is changed in place. It begins no iteration of the run.
func (p *Pool) Improve(xs [][]int) (results []Result, err error) {
	batches := make([]batch, p.Size())
	clients := make([]Client, p.Size())
	for k := range batches {
		clients[k] = &batches[k]
	}
	for k, x := range xs {
		b := &batches[k%len(batches)]
		b.waiting = append(b.waiting, x)
	}

	// The workers stop when they run out of starts, so a round may as well be long enough for all.
	searches := 2 * math.Ceil(float64(len(xs))/float64(p.Size()))
	busy := true
	for busy && err == nil && !p.run.Stopped() {
		busy, err = p.Round(clients, searches)
	}
	for _, b := range batches {
		results = append(results, b.results...)
	}
	return results, err
}

// A batch is one worker's part of the vectors.
type batch struct {
	waiting [][]int // the first is being searched
	results []Result
}

func (b *batch) Start(_ *rand.Rand, x []int) bool {
	if len(b.waiting) == 0 {
		return false
	}
	copy(x, b.waiting[0])
	return true
}

func (b *batch) Finish(result Result) {
	copy(b.waiting[0], result.X)
	result.X = b.waiting[0]
	b.results = append(b.results, result)
	b.waiting = b.waiting[1:]
}
