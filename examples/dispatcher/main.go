// Dispatcher is a small working scheduler. Four worker goroutines count primes at
// unequal speeds, and one of them is flaky. The dispatcher is told none of this. Each
// round is a map stage and a reduce stage, after which the program prints who did the
// work and what the dispatcher has learnt.
//
// Read main.go for the jobs, master.go for how a dispatcher is embedded, and worker.go
// for a node's loop.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/big"
	"os"
	"sync"
	"text/tabwriter"
	"time"
)

const (
	rounds = 5
	chunks = 12   // map tasks in a round
	width  = 1000 // numbers in a chunk
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal("dispatcher: ", err)
	}
}

func run(ctx context.Context, w io.Writer) error {
	m, err := newMaster()
	if err != nil {
		return err
	}
	// The first error of any goroutine stops them all.
	ctx, stop := context.WithCancelCause(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop(nil)
	for _, worker := range []worker{
		{name: "fast", pace: 20 * time.Millisecond},
		{name: "flaky", pace: 40 * time.Millisecond, failEvery: 2},
		{name: "slow", pace: 400 * time.Millisecond},
		{name: "steady", pace: 40 * time.Millisecond},
	} {
		if err := m.join(worker.name); err != nil {
			return err
		}
		group.Go(func() { stop(worker.serve(ctx, m)) })
	}
	group.Go(func() { stop(m.watch(ctx)) })

	for round := range rounds {
		began := time.Now()
		primes, done, err := countPrimes(ctx, m, round)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "Round %d: %d primes below %d, in %v\n", round+1, primes, chunks*width, time.Since(began).Round(time.Millisecond))
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "\tworker\tchunks\tpredicted\tfailures/s\tpheromone")
		for _, n := range m.dispatcher.Snapshot().Nodes {
			// The tasks give no Duration, so a pace is the seconds that one takes.
			fmt.Fprintf(table, "\t%s\t%d\t%.0f ms\t%.1f\t%.2f\n", n.Name, done[n.Name], 1000*n.Pace["count"], n.FailureRate, n.Pheromone)
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// countPrimes runs the two stages, and also returns how many chunks each worker did.
func countPrimes(ctx context.Context, m *master, round int) (primes int, done map[string]int, err error) {
	counts, err := m.runStage(ctx, fmt.Sprint("count ", round), "count", chunks, func(chunk int) (count int) {
		for n := chunk * width; n < (chunk+1)*width; n++ {
			if big.NewInt(int64(n)).ProbablyPrime(0) { // exact below 2⁶⁴
				count++
			}
		}
		return count
	})
	if err != nil {
		return 0, nil, err
	}
	sums, err := m.runStage(ctx, fmt.Sprint("sum ", round), "sum", 1, func(int) (sum int) {
		for _, count := range counts {
			sum += count.value
		}
		return sum
	})
	if err != nil {
		return 0, nil, err
	}
	done = map[string]int{}
	for _, count := range counts {
		done[count.worker]++
	}
	return sums[0].value, done, nil
}
