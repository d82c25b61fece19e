package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

type size struct{ tasks, nodes int }

// times gives the seconds that task i takes on node j.
type times func(i, j int) float64

// A family is a recipe for random instances.
type family struct {
	name     string
	sizes    []size // unless the user gives one
	noMatrix bool   // each time is computed when the solver asks for it
	draw     func(rng *rand.Rand, s size) times
}

// families lists the recipes. Those with whole times follow Fanjul-Peyro and Ruiz. Even
// identical and proportional nodes reach the solver as bare times, so that it is told
// nothing of their structure.
func families() []family {
	var grid []size
	for _, tasks := range []int{100, 200, 500, 1000} {
		for nodes := 10; nodes <= 50; nodes += 10 {
			grid = append(grid, size{tasks, nodes})
		}
	}
	usual, huge := []size{{1000, 20}}, []size{{100_000, 1000}}
	return []family{
		{name: "integer", sizes: grid, draw: func(rng *rand.Rand, _ size) times {
			return wholeNoise(rng, 1, 100)
		}},
		{name: "identical", sizes: usual, draw: func(rng *rand.Rand, s size) times {
			work := fromOneTo(rng, s.tasks, 100)
			return func(i, _ int) float64 { return work[i] }
		}},
		{name: "proportional", sizes: usual, draw: func(rng *rand.Rand, s size) times {
			work, speed := fromOneTo(rng, s.tasks, 100), fromOneTo(rng, s.nodes, 4)
			return func(i, j int) float64 { return work[i] / speed[j] }
		}},
		{name: "few-type", sizes: usual, draw: func(rng *rand.Rand, _ size) times {
			const types = 4
			onType := noise(rng, 1, 100)
			return func(i, j int) float64 { return onType(i, j%types) }
		}},
		{name: "narrow", sizes: usual, draw: func(rng *rand.Rand, _ size) times {
			return wholeNoise(rng, 100, 120)
		}},
		{name: "task-correlated", sizes: usual, draw: func(rng *rand.Rand, _ size) times {
			base, extra := wholeNoise(rng, 1, 100), wholeNoise(rng, 1, 20)
			return func(i, j int) float64 { return base(i, 0) + extra(i, j) }
		}},
		{name: "node-correlated", sizes: usual, draw: func(rng *rand.Rand, _ size) times {
			base, extra := wholeNoise(rng, 1, 100), wholeNoise(rng, 1, 20)
			return func(i, j int) float64 { return base(0, j) + extra(i, j) }
		}},
		{name: "func-unrelated", sizes: huge, noMatrix: true, draw: func(rng *rand.Rand, _ size) times {
			return noise(rng, 1, 100)
		}},
		{name: "func-speeds", sizes: huge, noMatrix: true, draw: func(rng *rand.Rand, s size) times {
			work, speed, factor := fromOneTo(rng, s.tasks, 100), fromOneTo(rng, s.nodes, 4), noise(rng, 0.8, 1.2)
			return func(i, j int) float64 { return work[i] / speed[j] * factor(i, j) }
		}},
	}
}

func familyNames() string {
	names := []string{sweepName}
	for _, f := range families() {
		names = append(names, f.name)
	}
	return strings.Join(names, ", ")
}

// fromOneTo returns n values, uniform from 1 to high.
func fromOneTo(rng *rand.Rand, n int, high float64) []float64 {
	values := make([]float64, n)
	for k := range values {
		values[k] = 1 + (high-1)*rng.Float64()
	}
	return values
}

// noise returns independent times, uniform from low to below high. Each is a hash of
// its pair, so none has to be stored.
func noise(rng *rand.Rand, low, high float64) times {
	key := rng.Uint64()
	return func(i, j int) float64 {
		// SplitMix64, which is made to turn consecutive states into unrelated numbers.
		z := key + (uint64(i)<<32|uint64(j))*0x9e3779b97f4a7c15
		z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return low + (high-low)*float64(int64((z^z>>31)>>11))/(1<<53)
	}
}

// wholeNoise is noise in whole numbers from low to high.
func wholeNoise(rng *rand.Rand, low, high int) times {
	fraction := noise(rng, 0, float64(high-low+1))
	return func(i, j int) float64 { return float64(low + int(fraction(i, j))) }
}

// generate returns the instances of a spec such as "narrow" or "identical:3000x12".
func generate(spec string, seed uint64, draws int) ([]instance, error) {
	name, sizeText, sized := strings.Cut(spec, ":")
	if name == sweepName {
		if sized {
			return nil, fmt.Errorf("-families has %q, want %s with no size", spec, sweepName)
		}
		return sweep(seed, draws), nil
	}
	all := families()
	k := slices.IndexFunc(all, func(f family) bool { return f.name == name })
	if k < 0 {
		return nil, fmt.Errorf("-families has %q, want some of %s", name, familyNames())
	}
	f := all[k]
	if sized {
		s, err := f.parseSize(sizeText)
		if err != nil {
			return nil, fmt.Errorf("-families has %q: %w", spec, err)
		}
		f.sizes = []size{s}
	}
	var instances []instance
	for _, s := range f.sizes {
		for draw := range uint64(draws) {
			instances = append(instances, instance{
				set:  spec,
				name: fmt.Sprintf("%s/%dx%d-%d", name, s.tasks, s.nodes, seed+draw),
				load: func() (schedule.Problem, error) { return f.problem(s, seed+draw) },
			})
		}
	}
	return instances, nil
}

func (f family) parseSize(text string) (size, error) {
	const mostTasks, mostNodes = 10_000_000, 100_000
	before, after, _ := strings.Cut(text, "x")
	tasks, tasksErr := strconv.Atoi(before)
	nodes, nodesErr := strconv.Atoi(after)
	switch {
	case tasksErr != nil || nodesErr != nil || tasks < 1 || nodes < 1 || tasks > mostTasks || nodes > mostNodes:
		return size{}, fmt.Errorf("want a size such as 1000x20, of 1 to %d tasks and 1 to %d nodes", mostTasks, mostNodes)
	case !f.noMatrix && tasks > etc.MaxTimes/nodes:
		return size{}, fmt.Errorf("want at most %d times in a matrix; the func families have none", etc.MaxTimes)
	}
	return size{tasks, nodes}, nil
}

func (f family) problem(s size, seed uint64) (schedule.Problem, error) {
	seconds := f.draw(rand.New(rand.NewPCG(seed, uint64(s.tasks)<<32|uint64(s.nodes))), s)
	if f.noMatrix {
		return schedule.Problem{
			Tasks: make([]schedule.Task, s.tasks),
			Nodes: make([]schedule.Node, s.nodes),
			Time: func(i, j int) (time.Duration, bool) {
				return time.Duration(seconds(i, j) * float64(time.Second)), true
			},
		}, nil
	}
	matrix := make([][]float64, s.tasks)
	for i := range matrix {
		matrix[i] = make([]float64, s.nodes)
		for j := range matrix[i] {
			matrix[i][j] = seconds(i, j)
		}
	}
	return schedule.FromMatrix(matrix, time.Second)
}
