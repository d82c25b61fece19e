package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/place/instance"
)

// additions change a file's problem in ways that leave its optimum as it is.
var additions = map[string]func(*place.Problem){
	"nothing": func(*place.Problem) {},
	"rule": func(p *place.Problem) {
		p.Rules = []place.Rule{{Kind: place.Spread, MaxSkew: len(p.Tasks)}}
	},
	"card": func(p *place.Problem) {
		for i := range p.Tasks {
			p.Tasks[i].Devices = place.DeviceDemand{Count: 1, Share: 1}
		}
		for j := range p.Nodes {
			p.Nodes[j].Devices = make([]place.Device, 1)
		}
	},
}

// measureFolder prints a folder's means, in percent.
func (c config) measureFolder(folder string, out io.Writer) error {
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var excess, greedyExcess, publishedExcess []float64
	for k, file := range files {
		path := filepath.Join(folder, file.Name())
		record := c.records.Of(path)
		inHalf := c.half == "" || (k%2 == 0) == (c.half == "tune")
		if proven := record.Best > 0 && record.Bound == record.Best; !proven || !inHalf {
			continue
		}
		greedy, plan, err := c.solveFile(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}

		excess = append(excess, percentAbove(plan.Objective, record.Best))
		greedyExcess = append(greedyExcess, percentAbove(greedy.Objective, record.Best))
		publishedExcess = append(publishedExcess, percentAbove(record.Heuristic, record.Best))
		if c.each {
			fmt.Fprintf(out, "  %-24s %4.0f, optimum %4.0f, best fit %4.0f, bound %4.0f\n",
				file.Name(), plan.Objective, record.Best, greedy.Objective, plan.Bound)
		}
	}

	missed := slices.DeleteFunc(slices.Clone(excess), func(percent float64) bool { return percent == 0 })
	fmt.Fprintf(out, "%s: %.2f%% above the optimum, reached in %d of %d runs; ",
		filepath.Base(folder), stat.Mean(excess, nil), len(excess)-len(missed), len(excess))
	fmt.Fprintf(out, "best fit %.1f%%; the best published heuristic %.1f%%\n",
		stat.Mean(greedyExcess, nil), stat.Mean(publishedExcess, nil))
	return nil
}

func (c config) solveFile(path string) (greedy, plan place.Plan, err error) {
	file, err := os.Open(path)
	if err != nil {
		return greedy, plan, err
	}
	p, _, err := instance.ReadVectorPacking(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return greedy, plan, err
	}
	additions[c.add](&p)

	greedy, err = place.BestFit(context.Background(), p)
	if err != nil {
		return greedy, plan, err
	}
	plan, err = place.Solve(context.Background(), p, nil, c.options)
	return greedy, plan, err
}
