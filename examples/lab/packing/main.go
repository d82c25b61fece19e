// Packing measures package place: on vector-packing instances whose optimum is proven, and on generated clusters.
//
//	packing -best best-known.csv [-half tune|held-out] [-add nothing|rule|card] FOLDER...
//	packing -generated REGEXP [-first 1] [-clusters 3]
//
// Both take -time, -evaluations, -workers, -seed and -each. The CSV file has the columns file, lower_bound, best_known
// and best_heuristic, with paths from its own folder.
//
// The generators' names begin with
//   - planted/ for clusters with rules and cards, and copies/ for many tasks of few sizes, held against their optimum;
//   - damaged/ for planted clusters that need repair, held against the cost before the damage;
//   - running/ for running clusters with free moves, held against the plan for the same tasks as new.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/examples/lab/internal/bestknown"
)

type config struct {
	options metasched.Options
	each    bool

	half, add string
	records   bestknown.Table

	generated              *regexp.Regexp
	firstCluster, clusters uint64
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "packing:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) (err error) {
	var c config
	flags := flag.NewFlagSet("packing", flag.ContinueOnError)
	flags.DurationVar(&c.options.Time, "time", time.Second, "time limit of a run")
	flags.Int64Var(&c.options.Evaluations, "evaluations", 0, "limit on the steps of a run")
	flags.IntVar(&c.options.Workers, "workers", 2, "goroutines")
	flags.Uint64Var(&c.options.Seed, "seed", 0, "random seed of the search")
	flags.BoolVar(&c.each, "each", false, "also print a line for each run")
	best := flags.String("best", "best-known.csv", "CSV `file` of the bounds and the best known results")
	flags.StringVar(&c.half, "half", "", "tune for the first, third and so on of a folder's files, or held-out for the rest")
	flags.StringVar(&c.add, "add", "nothing", "rule for a rule that forbids nothing, or card for a tiny share of a card")
	flags.Func("generated", "measure the generators whose names match a `regexp`", func(text string) (err error) {
		c.generated, err = regexp.Compile(text)
		return err
	})
	flags.Uint64Var(&c.firstCluster, "first", 1, "seed of the first generated cluster; tuning used those below 100")
	flags.Uint64Var(&c.clusters, "clusters", 3, "clusters of each generator")
	if err := flags.Parse(args); err != nil {
		return err
	}

	switch {
	case !slices.Contains([]string{"", "tune", "held-out"}, c.half) || additions[c.add] == nil || c.clusters == 0:
		return errors.New("want a -half and an -add that -h lists, and -clusters above 0")
	case (c.generated == nil) == (flags.NArg() == 0):
		return errors.New("want either folders or -generated")
	case c.generated != nil:
		return c.measureGenerated(out)
	}

	if c.records, err = bestknown.Read(*best); err != nil {
		return err
	}
	for _, folder := range flags.Args() {
		if err := c.measureFolder(folder, out); err != nil {
			return err
		}
	}
	return nil
}

func percentAbove(figure, reference float64) float64 { return 100 * (figure/reference - 1) }
