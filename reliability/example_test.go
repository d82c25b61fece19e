package reliability_test

import (
	"fmt"
	"log"
	"math"

	"github.com/metasched/metasched/reliability"
)

// Checkpoints let a task resume, which makes it both safer and quicker.
func ExampleNode_Attempt() {
	node := reliability.Node{FailureRate: 0.1, Recoverable: 0.6, MaxRecoveries: new(3), RepairTime: 2}
	for _, node.Restart = range []bool{false, true} {
		outcome := node.Attempt(10)
		fmt.Printf("restart %v: success %.3f, time %.2f\n", node.Restart, math.Exp(outcome.LogSuccess), outcome.Time)
	}
	// Output:
	// restart false: success 0.668, time 11.18
	// restart true: success 0.580, time 13.25
}

// The weight on time decides between a quick, shaky node and a slow, safe one.
func ExampleOutcome_Cost() {
	quick, err := reliability.Placement{Node: reliability.Node{FailureRate: 0.02}, Run: 10}.Outcome()
	if err != nil {
		log.Fatal(err)
	}
	safe, err := reliability.Placement{Link: reliability.Link{FailureRate: 0.002}, Transfer: 5, Run: 25}.Outcome()
	if err != nil {
		log.Fatal(err)
	}
	for _, weight := range []float64{0.001, 0.1} {
		fmt.Printf("weight %v: quick %.2f, safe %.2f\n", weight, quick.Cost(weight), safe.Cost(weight))
	}
	// Output:
	// weight 0.001: quick 0.21, safe 0.04
	// weight 0.1: quick 1.20, safe 3.01
}

// A node that loses half of its 60-second tasks.
func ExampleHazard() {
	rate, err := reliability.Hazard(0.5, 60)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.5f failures a second\n", rate)
	// Output: 0.01155 failures a second
}

func ExampleObserve() {
	outages := []reliability.Outage{{Start: 10, End: 13}, {Start: 12, End: 14}, {Start: 50, End: 50}}
	history, err := reliability.Observe(0, 104, outages)
	if err != nil {
		log.Fatal(err)
	}
	low, high, err := history.Failures.Interval(0.95)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("failures %+v, repairs %+v\n", history.Failures, history.Repairs)
	fmt.Printf("failure rate between %.4f and %.4f\n", low, high)
	// Output:
	// failures {Events:2 Exposure:100}, repairs {Events:2 Exposure:4}
	// failure rate between 0.0024 and 0.0722
}

// A new node that failed once is not written off, and a node that has never
// failed is not taken to be perfect.
func ExamplePrior() {
	fleet := []reliability.Tally{
		{Events: 1, Exposure: 2},
		{Events: 0, Exposure: 100},
		{Events: 2, Exposure: 100},
		{Events: 9, Exposure: 100},
	}
	prior, err := reliability.Prior(fleet)
	if err != nil {
		log.Fatal(err)
	}
	for _, node := range fleet {
		rate, err := node.Add(prior).Rate()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("alone %.3f, with the fleet %.3f\n", node.Events/node.Exposure, rate)
	}
	// Output:
	// alone 0.500, with the fleet 0.080
	// alone 0.000, with the fleet 0.007
	// alone 0.020, with the fleet 0.023
	// alone 0.090, with the fleet 0.081
}
