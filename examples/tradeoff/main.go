// Tradeoff weighs time against energy for tasks on unequal nodes. It shows a problem with two objectives, and how to
// choose from its front: the plans that cannot be bettered in one cost without a loss in the other.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

// A node draws power only while it works.
type node struct{ speed, kilowatts float64 }

// The faster a node is, the more energy the same work takes.
var nodes = []node{
	{speed: 1, kilowatts: 0.06},
	{speed: 1, kilowatts: 0.06},
	{speed: 1, kilowatts: 0.06},
	{speed: 1.5, kilowatts: 0.13},
	{speed: 2, kilowatts: 0.24},
	{speed: 3, kilowatts: 0.57},
}

// A batch holds the minutes that each task takes at speed 1.
type batch []float64

func randomBatch() batch {
	rng := rand.New(rand.NewPCG(1, 1))
	tasks := make(batch, 40)
	for i := range tasks {
		tasks[i] = float64(5 + rng.IntN(40))
	}
	return tasks
}

// costs returns the minutes and the kilowatt-hours that it takes to run each task on the node that a vector gives it.
func (tasks batch) costs(assignment []int) []float64 {
	work := make([]float64, len(nodes))
	for i, j := range assignment {
		work[j] += tasks[i]
	}

	var makespan, energy float64
	for j, n := range nodes {
		minutes := work[j] / n.speed
		makespan = max(makespan, minutes)
		energy += n.kilowatts * minutes / 60
	}

	// Round to watt-hours, or a slower plan would stay in the front for a gain in the last bit.
	return []float64{makespan, math.Round(1000*energy) / 1000}
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	tasks := randomBatch()
	problem := ga.MultiProblem{
		Sizes: slices.Repeat([]int{len(nodes)}, len(tasks)),

		// Both are minimised, each in its own unit.
		Objectives: 2,
		Cost:       tasks.costs,
	}

	// A large population reaches the ends of the front more surely, and Elite thins the front to so many plans.
	solver := ga.NSGA2{Population: 200}
	front, err := solver.Solve(ctx, problem, metasched.Options{Seed: 1, Evaluations: 200_000, Elite: 25})
	if err != nil {
		return err
	}

	// The front is sorted by its first cost, so each plan is slower than the last and takes less energy.
	for _, costs := range front.Costs {
		fmt.Fprintf(out, "%5.1f minutes, %.3f kWh\n", costs[0], costs[1])
	}

	// No weights had to be chosen beforehand: one search answers for every deadline.
	const deadline = 180
	for k, costs := range slices.Backward(front.Costs) {
		if costs[0] <= deadline {
			fmt.Fprintf(out, "\nending within %d minutes takes %.3f kWh\n", deadline, costs[1])
			fmt.Fprintln(out, "with the tasks on the nodes", front.Vectors[k])
			break
		}
	}
	return nil
}
