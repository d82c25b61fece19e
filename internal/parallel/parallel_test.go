package parallel

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachRoundRunsOnce(t *testing.T) {
	for _, workers := range []int{0, 1, 3, 200} {
		counts := make([]int, 100)
		For(workers, len(counts), func(k int) { counts[k]++ })
		assert.Equal(t, slices.Repeat([]int{1}, 100), counts)
	}
}

func TestAPanicOnAnotherGoroutineReachesTheCaller(t *testing.T) {
	var both sync.WaitGroup // holds each round until the other has a goroutine too
	both.Add(2)
	assert.PanicsWithValue(t, "boom", func() {
		For(2, 2, func(int) {
			both.Done()
			both.Wait()
			panic("boom")
		})
	})
}
