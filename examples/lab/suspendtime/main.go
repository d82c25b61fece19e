// Suspendtime compares powersave with Slurm's own power saving on a simulated cluster, as energy against the waiting
// of jobs.
//
// Usage:
//
//	suspendtime -trace jobs.tsv [-from 12h] [-until 24h] [-all]
//
// The trace is in the format of https://github.com/SWIMProjectUCB/SWIM. The output depends on the options alone.
//
// Nodes have 32 cores, and draw 5 W off, 50 W idle and 300 W full. A job takes a core for each GB, and 30 s plus its
// bytes at 2 MB/s. The controller has its defaults, but for a WakeTimeout above the boot, and runs beside
// SuspendTime=3600. Each baseline gets its best settings in hindsight: a SuspendTime from 10 s to 12 h, then also 1 to
// 32 idle nodes that are exempt, then also a script that wakes nodes to refill those. Its wait is interpolated at the
// controller's energy.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/metasched/metasched/examples/lab/internal/clustersim"
)

type options struct {
	trace       string
	from, until time.Duration
	all         bool
}

// longestReplay bounds the time that a comparison takes.
const longestReplay = 31 * 24 * time.Hour

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.trace, "trace", "", "`path` of a SWIM trace (required)")
	flag.DurationVar(&o.from, "from", 0, "count from this `time` in the trace; earlier jobs are a warm-up")
	flag.DurationVar(&o.until, "until", 24*time.Hour, "replay the jobs until this `time`")
	flag.BoolVar(&o.all, "all", false, "print every policy's energy and waiting, in place of the summary")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("suspendtime: unexpected argument %q; give a trace with -trace", flag.Arg(0))
	}
	if err := run(os.Stdout, o); err != nil {
		log.Fatal("suspendtime: ", err)
	}
}

func run(w io.Writer, o options) error {
	trace, err := readTrace(o)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if o.all {
		fmt.Fprintln(table, "scenario\tpolicy\tkWh\twait, s\tboots")
	} else {
		fmt.Fprintln(table, "scenario\talways on, kWh\tpowersave, kWh\tits wait, s\tSuspendTime\texempt\trefilled")
	}
	for _, s := range scenarios {
		c, err := compare(s.cluster, s.workload(trace, o.from))
		if err != nil {
			return err
		}
		if o.all {
			c.printAll(table, s.name)
		} else {
			c.printSummary(table, s.name)
		}
	}
	return table.Flush()
}

// readTrace returns the jobs up to o.until, in the order of their arrival.
func readTrace(o options) ([]clustersim.Job, error) {
	switch {
	case o.trace == "":
		return nil, errors.New("-trace is required")
	case o.from < 0 || o.until > longestReplay:
		return nil, fmt.Errorf("-from is %v and -until %v, want both from 0s to 31 days", o.from, o.until)
	}
	file, err := os.Open(o.trace)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	jobs, err := clustersim.ReadTrace(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.trace, err)
	}
	jobs = slices.DeleteFunc(jobs, func(j clustersim.Job) bool { return j.Submit >= o.until })
	if !slices.ContainsFunc(jobs, func(j clustersim.Job) bool { return j.Submit >= o.from }) {
		return nil, fmt.Errorf("%s has no job from %v until %v", o.trace, o.from, o.until)
	}
	slices.SortStableFunc(jobs, func(a, b clustersim.Job) int { return cmp.Compare(a.Submit, b.Submit) })
	return jobs, nil
}
