// Scheduler is a second scheduler for a Kubernetes cluster. It places the pods whose spec.schedulerName is its name, in
// batches, on as few nodes as it can. Run scheduler -h for the flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/metasched/metasched/contrib/kubernetes/internal/connect"
	"github.com/metasched/metasched/contrib/kubernetes/internal/scheduler"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	if err := run(ctx, os.Args[1:], os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "scheduler:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, log io.Writer) error {
	config := scheduler.Config{Log: slog.New(slog.NewTextHandler(log, nil)), Workers: runtime.GOMAXPROCS(0)}
	flags := flag.NewFlagSet("scheduler", flag.ContinueOnError)
	flags.SetOutput(log)
	kubeconfig := flags.String("kubeconfig", "", "`file` that names the cluster; by default that of kubectl, or the pod's own cluster")
	flags.StringVar(&config.Name, "name", "metasched", "spec.schedulerName of the pods to place")
	flags.DurationVar(&config.Time, "time", 2*time.Second, "most time for the plan of a large batch")
	flags.DurationVar(&config.Quiet, "quiet", 100*time.Millisecond, "time without a change after which a batch is planned")
	flags.BoolVar(&config.DryRun, "dry-run", false, "log what would be done, and write nothing, not even a lease")
	elect := flags.Bool("leader-elect", true, "schedule only while holding a lease of the scheduler's name")
	namespace := flags.String("lease-namespace", "kube-system", "`namespace` of that lease")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 || config.Name == "" || config.Time <= 0 || config.Quiet <= 0 {
		return errors.New("want only flags, with a -name, and with -time and -quiet above 0")
	}
	server, err := connect.Load(*kubeconfig)
	if err != nil {
		return err
	}
	if config.Client, err = connect.Client(server); err != nil {
		return err
	}
	if *elect && !config.DryRun {
		return scheduler.Lead(ctx, config, *namespace, 15*time.Second)
	}
	return scheduler.Run(ctx, config)
}
