package place_test

import (
	"context"
	"fmt"
	"log"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

func ExampleSolve() {
	cores := func(count int64) map[string]int64 { return map[string]int64{"cpu": count} }
	db := map[string]string{"app": "db"}
	problem := place.Problem{
		Nodes: []place.Node{{Name: "large", Capacity: cores(8)}, {Name: "small", Capacity: cores(4)}},
		Tasks: []place.Task{
			{Name: "db-0", Demand: cores(3), Labels: db, Current: "small"},
			{Name: "db-1", Demand: cores(3), Labels: db},
			{Name: "db-2", Demand: cores(3), Labels: db, Priority: -1},
		},
		Rules: []place.Rule{{Name: "one db a node", Kind: place.Apart, Tasks: place.Match("app", "db")}},
	}
	plan, err := place.Solve(context.Background(), problem, nil, metasched.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Assignment)
	fmt.Println(plan.Unplaced[0])
	// Output:
	// [1 0 -1]
	// 0 of 2 nodes fit: 1 lack cpu, 1 break one db a node
}
