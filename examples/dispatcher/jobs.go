package main

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/metasched/metasched/schedule/dispatch"
)

const (
	rounds = 5
	chunks = 12   // map tasks in a round
	width  = 1000 // numbers in a chunk
)

func countJob(round int) string { return fmt.Sprint("count ", round) }
func sumJob(round int) string   { return fmt.Sprint("sum ", round) }

// jobs returns the map stage and the reduce stage of each round. Each waits for the one before it.
func jobs() (all []dispatch.Job) {
	var previous []string
	for round := range rounds {
		all = append(all,
			dispatch.Job{Name: countJob(round), Kind: "count", Tasks: make([]dispatch.Task, chunks), After: previous},
			dispatch.Job{Name: sumJob(round), Kind: "sum", Tasks: make([]dispatch.Task, 1), After: []string{countJob(round)}},
		)
		previous = []string{sumJob(round)}
	}
	return all
}

// results holds what each task has computed, by job and task.
type results map[string]map[int]result

type result struct {
	Value  int
	Worker string
}

// code returns the code of an attempt's task. It shares no memory with the results.
func (r results) code(attempt dispatch.Attempt) func() int {
	round, isSum := strings.CutPrefix(attempt.Job, "sum")
	if !isSum {
		return func() int { return countPrimes(attempt.Task) }
	}
	var counts []int
	for _, count := range r["count"+round] {
		counts = append(counts, count.Value)
	}
	return func() (sum int) {
		for _, count := range counts {
			sum += count
		}
		return sum
	}
}

func countPrimes(chunk int) (count int) {
	for n := chunk * width; n < (chunk+1)*width; n++ {
		if big.NewInt(int64(n)).ProbablyPrime(0) { // exact below 2⁶⁴
			count++
		}
	}
	return count
}
