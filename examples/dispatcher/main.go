// Dispatcher is a small working scheduler. Four worker goroutines count primes at
// unequal speeds, and one of them is flaky. The dispatcher is told none of this. Each
// round is a map stage and a reduce stage, after which the program prints who did the
// work and what the dispatcher has learnt.
//
// Kill it at any moment and start it again, and it goes on from its file, which it removes at the end.
//
//	go run ./examples/dispatcher [-state dispatcher.state]
//
// Read jobs.go for the jobs, master.go for how a dispatcher is embedded, store.go for how it is
// saved, and worker.go for a node's loop.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"text/tabwriter"
	"time"
)

func main() {
	log.SetFlags(0)
	path := flag.String("state", "dispatcher.state", "`file` in which the master keeps its state")
	flag.Parse()
	if err := run(context.Background(), *path, os.Stdout); err != nil {
		log.Fatal("dispatcher: ", err)
	}
}

func run(ctx context.Context, path string, w io.Writer) error {
	m, err := newMaster(path)
	if err != nil {
		return err
	}
	if len(m.results[countJob(0)]) > 0 {
		fmt.Fprintln(w, "Going on from", path)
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
		if err := printRound(ctx, m, round, w); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

// printRound waits for a round's end.
func printRound(ctx context.Context, m *master, round int, w io.Writer) error {
	sum, err := m.await(ctx, sumJob(round), 1)
	if err != nil {
		return err
	}
	counts, err := m.await(ctx, countJob(round), chunks)
	if err != nil {
		return err
	}
	done := map[string]int{}
	for _, count := range counts {
		done[count.Worker]++
	}
	fmt.Fprintf(w, "Round %d: %d primes below %d\n", round+1, sum[0].Value, chunks*width)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tworker\tchunks\tpredicted\tfailures/s\tpheromone")
	for _, n := range m.dispatcher.Snapshot().Nodes {
		// The tasks give no Duration, so a pace is the seconds that one takes.
		fmt.Fprintf(table, "\t%s\t%d\t%.0f ms\t%.1f\t%.2f\n", n.Name, done[n.Name], 1000*n.Pace["count"], n.FailureRate, n.Pheromone)
	}
	return table.Flush()
}
