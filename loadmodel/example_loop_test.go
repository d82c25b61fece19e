package loadmodel_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// rack is a Source and an Actuator. Yours would ask your monitoring and your machines.
type rack []loadmodel.Node

func (r rack) Sample(_ context.Context, nodes []string) ([]loadmodel.Sample, error) {
	const work = 1.0 // in nodes' worth
	var samples []loadmodel.Sample
	for _, name := range nodes {
		usage := loadmodel.Usage{CPU: work / float64(len(nodes)), Memory: 0.4}
		samples = append(samples, loadmodel.Sample{Node: name, Time: time.Now(), Usage: usage})
	}
	return samples, nil
}

func (r rack) Nodes(context.Context) ([]loadmodel.Node, error) { return slices.Clone(r), nil }

func (r rack) Apply(_ context.Context, d loadmodel.Decision) error {
	k := slices.IndexFunc(r, func(node loadmodel.Node) bool { return node.Name == d.Node })
	switch d.Action {
	case loadmodel.Sleep:
		r[k].State = loadmodel.Asleep // or Draining, until its work has ended
	case loadmodel.Wake:
		r[k].State = loadmodel.Active // or Waking, until it has booted
	}
	return nil
}

func ExampleLoop() {
	r := rack{{Name: "a", State: loadmodel.Active}, {Name: "b", State: loadmodel.Asleep}}
	ctx, stop := context.WithCancel(context.Background())
	loop := loadmodel.Loop{Source: r, Actuator: r, Period: time.Millisecond}
	loop.Observe = func(d loadmodel.Decision, err error) {
		fmt.Printf("load %.2f, %v\n", d.Load, d)
		if err != nil || d.Action == loadmodel.Hold {
			stop()
		}
	}
	fmt.Println(loop.Run(ctx))
	// Output:
	// load 0.91, wake b: load is high
	// load 0.48, hold: a sleep would overload the rest
	// context canceled
}
