// Example tunes a simulated controller on Temporal workers. With a server running, start any number
// of workers, and then the search. Kill any of them and start it again, and no finished trial is lost.
//
//	go run ./example -work
//	go run ./example -journal tune.journal
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/temporal"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/tune"
)

// gains returns the settings, and the ID under which the search and the workers meet. With the fingerprint in it, a
// worker whose ranges differ gets no trials.
func gains() (*tune.Space, temporal.ID, error) {
	space, err := tune.NewSpace([]tune.Setting{
		tune.Log("p", 0.1, 100), tune.Log("i", 0.1, 100), tune.Log("d", 0.1, 100),
	})
	if err != nil {
		return nil, temporal.ID{}, err
	}
	return space, temporal.ID{Name: "pid-gains", Version: "2-" + space.Fingerprint()}, nil
}

// settle returns the integral of the error of a PID controller that moves a mass on a spring by 1.
func settle(ctx context.Context, gain tune.Values) (float64, error) {
	select { // in place of the time that a real simulation takes
	case <-time.After(200 * time.Millisecond):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	const step, maxForce = 0.01, 5
	p, i, d := gain.Float("p"), gain.Float("i"), gain.Float("d")
	var position, speed, integral, cost float64
	for range 1000 {
		miss := 1 - position
		integral += step * miss
		force := p*miss + i*integral - d*speed
		speed += step * (max(-maxForce, min(force, maxForce)) - position)
		position += step * speed
		cost += step * math.Abs(miss)
	}
	return cost, nil
}

// work evaluates vectors until ctx ends.
func work(ctx context.Context, c client.Client) error {
	space, id, err := gains()
	if err != nil {
		return err
	}
	cost := func(ctx context.Context, x []int) (float64, error) { return settle(ctx, space.Decode(x)) }
	w, err := temporal.NewWorker(c, id, cost, worker.Options{MaxConcurrentActivityExecutionSize: 8})
	if err != nil {
		return err
	}
	stop := make(chan any)
	context.AfterFunc(ctx, func() { close(stop) })
	return w.Run(stop)
}

func search(ctx context.Context, c client.Client, journal string, options metasched.Options, out io.Writer) error {
	space, id, err := gains()
	if err != nil {
		return err
	}
	evaluator, err := temporal.NewEvaluator(c, id, temporal.Options{})
	if err != nil {
		return err
	}
	problem := space.Problem(nil, metasched.Costly{Journal: journal, Name: id.String(), Async: true})
	problem.Evaluate = evaluator.Evaluate
	options.Progress = func(stats metasched.Stats) { fmt.Fprintln(out, stats) }
	result, err := sa.Solver{}.Solve(ctx, problem, options)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "gains %v, error %.4f\n", space.Decode(result.Best), result.Cost)
	return nil
}

func run() error {
	address := flag.String("address", client.DefaultHostPort, "the Temporal server's host and port")
	isWorker := flag.Bool("work", false, "be a worker, not the search")
	journal := flag.String("journal", "", "the file from which the search resumes")
	evaluations := flag.Int64("evaluations", 100, "the search's budget")
	slots := flag.Int("slots", 8, "the slots of all workers together")
	flag.Parse()

	slog.SetLogLoggerLevel(slog.LevelWarn)
	c, err := client.Dial(client.Options{HostPort: *address, Logger: sdklog.NewStructuredLogger(slog.Default())})
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if *isWorker {
		return work(ctx, c)
	}
	return search(ctx, c, *journal, metasched.Options{Evaluations: *evaluations, Workers: *slots}, os.Stdout)
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
