package tune_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/tune"
)

// runJob stands for a slow run of a real job, and returns its seconds.
func runJob(_ context.Context, v tune.Values) (float64, error) {
	threads := float64(v.Int("threads"))
	seconds := 288/threads + 2*threads + 10*math.Abs(math.Log(v.Float("cacheMB")/300))
	if v.Choice("codec") != "lz4" {
		seconds += 20
	}
	return seconds, nil
}

func Example() {
	space, err := tune.NewSpace([]tune.Setting{
		tune.Int("threads", 1, 64),
		tune.Log("cacheMB", 16, 4096),
		tune.Choice("codec", "none", "lz4", "zstd"),
	})
	if err != nil {
		log.Fatal(err)
	}
	problem := space.Problem(runJob, metasched.Costly{Async: true})
	result, err := sa.Solver{}.Solve(context.Background(), problem, metasched.Options{Evaluations: 100})
	if err != nil {
		log.Fatal(err)
	}
	best := space.Decode(result.Best)
	fmt.Printf("%.0f s with %s threads and %s\n", result.Cost, best["threads"], best["codec"])
	// Output: 48 s with 12 threads and lz4
}
