package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

type config struct {
	file, gantt string
	json        bool
	options     metasched.Options
	cluster     []workflow.Node
}

func parseFlags(args []string, log io.Writer) (c config, err error) {
	flags := flag.NewFlagSet("workflow", flag.ContinueOnError)
	flags.SetOutput(log)
	flags.DurationVar(&c.options.Time, "time", time.Second, "time limit; 0 for a fixed budget, with which a seed always gives the same plan")
	flags.IntVar(&c.options.Workers, "workers", runtime.GOMAXPROCS(0), "goroutines")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "random seed")
	flags.BoolVar(&c.json, "json", false, "print the plan as JSON")
	flags.StringVar(&c.gantt, "gantt", "", "also draw the plan, into this SVG `file`")
	speeds := flags.String("speeds", "1,1.5,2,3", "for a .json file: the speed of each node")
	slots := flags.Int("slots", 4, "for a .json file: the slots of each node")
	bandwidth := flags.Float64("bandwidth", 12_500_000, "for a .json file: bytes a second between nodes; 0 if transfers take no time")
	if err := flags.Parse(args); err != nil {
		return c, err
	}
	if c.file = flags.Arg(0); flags.NArg() > 1 {
		return c, fmt.Errorf("%q follows the file, want one file, and the flags before it", flags.Arg(1))
	}
	if *slots < 1 {
		return c, errors.New("-slots is below 1, want at least that")
	}
	for word := range strings.SplitSeq(*speeds, ",") {
		speed, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || !(speed > 0) {
			return c, fmt.Errorf("-speeds has %q, want numbers above 0, with commas between them", word)
		}
		c.cluster = append(c.cluster, workflow.Node{Name: fmt.Sprint("node ", len(c.cluster)), Speed: speed, Slots: *slots, Bandwidth: *bandwidth})
	}
	return c, nil
}
