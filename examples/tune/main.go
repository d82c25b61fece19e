// Tune finds good settings for a service whose every trial is slow, and may crash. With a journal, you can kill it at
// any moment and run it again: it loses no finished trial. A run with more -trials goes on where the last one ended.
//
//	go run ./examples/tune -journal tune.journal
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/tune"
)

func main() {
	journal := flag.String("journal", "", "the `file` that keeps finished trials, for a later run to resume from")
	trials := flag.Int64("trials", 100, "the number of trials")
	flag.Parse()
	if flag.NArg() > 0 || *trials < 1 {
		log.Fatal("usage: tune [-journal FILE] [-trials N], with N at least 1")
	}
	if err := search(context.Background(), *journal, *trials, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func search(ctx context.Context, journal string, trials int64, out io.Writer) error {
	// Name the settings. Where doubling one matters as much at the low end as at the high, give it a log scale.
	//
	// Other ranges need another journal. To start from what this search has learnt, read its trials with
	// tune.ReadJournal and pass them to NewSpace.
	space, err := tune.NewSpace([]tune.Setting{
		tune.LogInt("threads", 1, 64),
		tune.Log("cacheMB", 8, 1024),
		tune.Real("lingerMs", 0, 16),
		tune.Choice("codec", "none", "lz4", "zstd", "gzip"),
	})
	if err != nil {
		return err
	}

	problem := space.Problem(loadTest, metasched.Costly{
		Journal: journal,

		// The journal is refused under another name. Change it when the load test changes.
		Name: "p99 latency, load test 3",

		// A trial that fails twice is infeasible. Without this, the first failure would end the search.
		Attempts: 2,

		// A worker gets its next trial as soon as it is free. Without this, every run would give the same answer, but
		// each round of trials would wait for its slowest.
		Async: true,
	})

	best := math.Inf(1)
	showGain := func(stats metasched.Stats) {
		if stats.Cost < best {
			best = stats.Cost
			fmt.Fprintf(out, "%8.2f ms after %d trials\n", best, stats.Evaluations)
		}
	}
	options := metasched.Options{Evaluations: trials, Workers: 8, Progress: showGain}
	result, err := sa.Solver{}.Solve(ctx, problem, options)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d trials, %d from the journal, %d crashed\n",
		result.Evaluations, result.Replayed, result.Failures)
	fmt.Fprintf(out, "a p99 of %.2f ms with %v\n", result.Cost, space.Decode(result.Best))
	return nil
}

// codecMs is what each codec adds to a request, in compressing and in sending it.
var codecMs = map[string]float64{"none": 4, "lz4": 2, "zstd": 1, "gzip": 5}

// loadTest stands for a trial run of a real system, and returns the 99th percentile of its latency in milliseconds.
// All the workers call it at once.
func loadTest(ctx context.Context, v tune.Values) (float64, error) {
	threads := float64(v.Int("threads"))
	cacheMB := v.Float("cacheMB")
	lingerMs := v.Float("lingerMs")

	select {
	case <-time.After(40*time.Millisecond + time.Duration(200/threads)*time.Millisecond):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if cacheMB+16*threads > 900 {
		return 0, errors.New("the service ran out of memory")
	}

	queueing := 72/threads + threads/2 // too many threads fight for the cores
	misses := 2000 / (100 + cacheMB)
	batching := lingerMs + 16/(1+lingerMs) // waiting for a larger batch saves work
	return queueing + misses + batching + codecMs[v.Choice("codec")], nil
}
