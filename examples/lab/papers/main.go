// Papers reruns the experiments of the MAG, ACOSA and DANF papers. For each it prints
// tables in Markdown and draws a figure. docs/papers.md discusses the results.
//
// Usage:
//
//	papers [-only name] [-seeds 30] [-evaluations 5000] [-out out]
//
// A seed draws both the instance and the algorithms' random choices, and all lines of
// a table meet the same instances. Budgets are counts, so only the times that are
// measured in milliseconds differ from run to run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/metasched/metasched/examples/lab/internal/progress"
)

const mostSeeds = 10_000

func experiments() []experiment {
	return []experiment{magSearch(), magJobs(), acosaRecovery(), acosaTasks(), acosaWeight(), danfJobs(), danfMarks()}
}

func main() {
	log.SetFlags(0)
	err := run(context.Background(), experiments(), os.Args[1:], os.Stdout, os.Stderr)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		log.Fatal("papers: ", err)
	}
}

func run(ctx context.Context, chosen []experiment, args []string, stdout, stderr io.Writer) error {
	var names []string
	for _, e := range chosen {
		names = append(names, e.name)
	}
	flags := flag.NewFlagSet("papers", flag.ContinueOnError)
	flags.SetOutput(stderr)
	only := flags.String("only", "", "run just this `experiment`: "+strings.Join(names, ", "))
	seeds := flags.Int("seeds", 30, "repetitions of each measurement")
	evaluations := flags.Int64("evaluations", 5000, "budget of each search")
	out := flags.String("out", "out", "`folder` for the figures")
	if err := flags.Parse(args); err != nil {
		return err
	}
	k := slices.Index(names, *only)
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("%q is not a flag; -only chooses an experiment", flags.Arg(0))
	case *seeds < 2 || *seeds > mostSeeds:
		return fmt.Errorf("-seeds is %d, want 2 to %d", *seeds, mostSeeds)
	case *evaluations < 1:
		return fmt.Errorf("-evaluations is %d, want at least 1", *evaluations)
	case k >= 0:
		chosen = chosen[k : k+1]
	case *only != "":
		return fmt.Errorf("-only is %q, want one of %s", *only, strings.Join(names, ", "))
	}
	if err := os.MkdirAll(*out, 0o777); err != nil {
		return err
	}

	fmt.Fprintf(stdout, "Means of %d seeds with 95%% confidence intervals; %d evaluations a search.\n", *seeds, *evaluations)
	for _, e := range chosen {
		bar := progress.New(stderr, e.name, *seeds*len(e.xs))
		results, err := e.run(ctx, *seeds, *evaluations, bar.Step)
		bar.Close()
		if err != nil {
			return err
		}
		if err := results.draw(filepath.Join(*out, e.name+".png")); err != nil {
			return err
		}
		results.print(stdout)
	}
	return nil
}
