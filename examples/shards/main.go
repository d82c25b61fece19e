// Shards keeps the replicas of a database on its hosts: through a lost host, a drain and a rebalance. Each step changes
// the problem to say what has happened, and asks Replan for the moves.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

// gigabytes holds the size of each shard.
var gigabytes = []int64{220, 180, 150, 140, 120, 90, 60, 40}

const replicas = 2

func host(name, zone string) place.Node {
	return place.Node{
		Name:      name,
		Capacity:  map[string]int64{"disk": 800},
		Labels:    map[string]string{"zone": zone},
		MaxMoving: 2, // a host sends or receives at most two copies at once
	}
}

// database returns six hosts in three zones, and the replicas of all shards.
func database() place.Problem {
	var p place.Problem
	for _, zone := range []string{"a", "b", "c"} {
		p.Nodes = append(p.Nodes, host(zone+"1", zone), host(zone+"2", zone))
	}

	for k, size := range gigabytes {
		shard := fmt.Sprint("shard", k)
		for replica := range replicas {
			p.Tasks = append(p.Tasks, place.Task{
				Name:     fmt.Sprint(shard, "/", replica),
				Demand:   map[string]int64{"disk": size},
				Labels:   map[string]string{"shard": shard},
				MoveSize: size, // a move copies the whole replica
			})
		}

		own := place.Match("shard", shard)
		p.Rules = append(p.Rules,
			// The replicas never share a host.
			place.Rule{Name: shard + " on different hosts", Kind: place.Apart, Tasks: own},
			// A weight makes a rule soft. They share a zone only if there is no other way.
			place.Rule{Name: shard + " in different zones", Kind: place.Apart, Tasks: own, Key: "zone", Weight: 1},
			// One of them is always at rest.
			place.Rule{Kind: place.MovingAtMost, Tasks: own, Limit: 1},
		)
	}

	// Fill the disks evenly. MaxMoves is 0, so for now no replica that has a host is moved.
	p.Objective = place.Objective{Balance: true}
	return p
}

// A step is something that happens to the database.
type step struct {
	title  string
	change func(p *place.Problem)
}

var steps = []step{
	{"The first placement", func(*place.Problem) {}},

	// The replicas of a host that has left the problem are new again. No other replica moves.
	{"Host a1 is lost", func(p *place.Problem) { removeHost(p, "a1") }},

	// A repair needs moves. Their price is higher than any gain in balance, so only the repair is made.
	{"Host b1 is drained", func(p *place.Problem) {
		p.Nodes[hostIndex(p, "b1")].Drain = true
		p.Objective.MaxMoves = 10
		p.Objective.MovePrice = 1
	}},

	// Without the price, moves even the disks out, as far as 500 GB of copying allows.
	{"Hosts a3 and b3 replace them", func(p *place.Problem) {
		removeHost(p, "b1")
		p.Nodes = append(p.Nodes, host("a3", "a"), host("b3", "b"))
		p.Objective.MovePrice = 0
		p.Objective.MaxMoveSize = 500
	}},
}

func hostIndex(p *place.Problem, name string) int {
	return slices.IndexFunc(p.Nodes, func(n place.Node) bool { return n.Name == name })
}

func removeHost(p *place.Problem, name string) {
	j := hostIndex(p, name)
	p.Nodes = slices.Delete(p.Nodes, j, j+1)
}

func main() {
	if _, err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// run goes through the steps, and returns their plans.
func run(ctx context.Context, out io.Writer) ([]place.Plan, error) {
	problem := database()
	var plans []place.Plan
	var previous place.Plan
	for _, s := range steps {
		s.change(&problem)

		// Replan takes the replicas to be where the last plan put them. A real controller would rather set each task's
		// Current to where it sees it, and call Solve.
		plan, err := place.Replan(ctx, problem, previous, nil, metasched.Options{})
		if err != nil {
			return nil, err
		}
		fmt.Fprintln(out, s.title)
		report(out, problem, plan)
		plans = append(plans, plan)
		previous = plan
	}
	return plans, nil
}

func report(out io.Writer, p place.Problem, plan place.Plan) {
	// Start all the copies of a wave at once, and wait for them before the next.
	for wave := range plan.Waves() {
		fmt.Fprintf(out, "  wave %d:", wave[0].Wave)
		for _, m := range wave {
			fmt.Fprintf(out, " %s %s→%s", p.Tasks[m.Task].Name, p.Nodes[m.From].Name, p.Nodes[m.To].Name)
		}
		fmt.Fprintln(out)
	}

	fmt.Fprint(out, "  GB used:")
	for j, n := range p.Nodes {
		var used int64
		for i := range plan.OnNode(j) {
			used += p.Tasks[i].Demand["disk"]
		}
		fmt.Fprintf(out, " %s=%d", n.Name, used)
	}
	fmt.Fprintln(out)

	// A plan says what it could not do. Here there is nothing.
	for _, v := range slices.Concat(plan.Violations, plan.Unmet) {
		fmt.Fprintln(out, " ", v)
	}
	for _, u := range plan.Unplaced {
		fmt.Fprintf(out, "  %s has no host: %v\n", p.Tasks[u.Task].Name, u)
	}
}
