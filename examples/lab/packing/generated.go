package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/metasched/metasched/schedule/place"
)

// A generator returns a problem, and the objective to hold its plan against.
type generator func(seed uint64) (p place.Problem, reference float64, err error)

// generators returns all, by name.
func (c config) generators() map[string]generator {
	all := map[string]generator{}
	for name, f := range profiles {
		all["planted/"+name] = f.withOptimum
		all["damaged/"+name] = f.damaged
	}
	for name, r := range repetitions {
		all["copies/"+name] = func(seed uint64) (place.Problem, float64, error) {
			p, optimum := r.repeat(seed)
			return p, optimum, nil
		}
	}
	for name, f := range fleets {
		all["running/"+name] = func(seed uint64) (place.Problem, float64, error) {
			fresh, running, err := f.start(seed)
			if err != nil {
				return running, 0, err
			}
			plan, err := place.Solve(context.Background(), fresh, nil, c.options)
			return running, plan.Objective, err
		}
	}
	return all
}

// withOptimum has Evaluate check the planted plan, and so gets the optimum.
func (f profile) withOptimum(seed uint64) (place.Problem, float64, error) {
	p, assignment, devices := f.plant(seed)
	plan, err := place.Evaluate(context.Background(), p, assignment, devices)
	return p, plan.Objective, err
}

// damaged returns a planted cluster that is running, but with one task in twenty on a random node, which overfills
// nodes and breaks rules. Three spare nodes are to be drained. The moves allowed just suffice to undo the damage.
func (f profile) damaged(seed uint64) (place.Problem, float64, error) {
	const drained, damagedOneIn = 3, 20

	p, assignment, devices := f.plant(seed)
	plan, err := place.Evaluate(context.Background(), p, assignment, devices)
	rng := rand.New(rand.NewPCG(seed, 29))
	for i, j := range assignment {
		if len(devices[i]) == 0 && rng.IntN(damagedOneIn) == 0 {
			j = rng.IntN(len(p.Nodes))
			p.Objective.MaxMoves++
		}
		p.Tasks[i].Current = p.Nodes[j].Name
		p.Tasks[i].CurrentDevices = devices[i]
	}

	left := drained
	for j := range p.Nodes {
		if left > 0 && !slices.Contains(assignment, j) {
			p.Nodes[j].Drain = true
			left--
		}
	}
	return p, plan.Objective, err
}

// measureGenerated prints a line for each generator whose name matches.
func (c config) measureGenerated(out io.Writer) error {
	all := c.generators()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !c.generated.MatchString(name) {
			continue
		}
		if err := c.measureGenerator(name, all[name], out); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (c config) measureGenerator(name string, generate generator, out io.Writer) error {
	var excesses []float64
	tasks := 0
	flaws := 0 // tasks that are left out, violations, and soft rules that are broken
	for seed := c.firstCluster; seed < c.firstCluster+c.clusters; seed++ {
		p, reference, err := generate(seed)
		if err != nil {
			return err
		}
		plan, err := place.Solve(context.Background(), p, nil, c.options)
		if err != nil {
			return err
		}

		excesses = append(excesses, percentAbove(plan.Objective, reference))
		tasks += len(p.Tasks)
		flaws += len(plan.Unplaced) + len(plan.Violations) + len(plan.Unmet)
		if c.each {
			fmt.Fprintf(out, "  seed %d: %.2f against %.2f, bound %.2f, %d moves, %d violations, %v\n",
				seed, plan.Objective, reference, plan.Bound, len(plan.Moves), len(plan.Violations), plan.Stats.Elapsed)
		}
	}
	fmt.Fprintf(out, "%-17s %6d tasks: %5.2f%% above, at worst %5.2f%%; %d flaws\n",
		name, tasks/len(excesses), stat.Mean(excesses, nil), slices.Max(excesses), flaws)
	return nil
}
