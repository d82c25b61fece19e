// Package place decides which node each service lives on, and proves how near the optimum the plan is. A task holds its
// demand for ever: there is no time.
//
//	problem := place.Problem{Tasks: tasks, Nodes: nodes, Rules: []place.Rule{
//		{Kind: place.Apart, Tasks: place.Match("app", "db"), Key: "zone"},
//	}}
//	plan, err := place.Solve(ctx, problem, nil, metasched.Options{Time: 100 * time.Millisecond})
//	fmt.Println(plan.Assignment, plan.NodesUsed, plan.Unplaced)
//
// # The model
//
// A task is new, or is on a node already. A new one is placed or else left out, with a reason. One that is on a node is
// never left out, and moves only within [Objective.MaxMoves]. A task arrives on a node if it is placed or moved there.
//
// Capacities, selectors, pins, devices and rules are hard constraints on the tasks that arrive. What is already
// there is taken as a fact, even where it breaks them.
//
// Of two plans, the better one places more value, counting from the highest priority down. Then it has the lower
// [Objective], and then fewer moves.
//
// # Planners
//
// [Solve] with a nil solver is the best choice. [Replan] takes an earlier plan for where the tasks are. [BestFit] is
// the greedy rule. [Evaluate] checks and scores a plan from elsewhere, and [Encode] lays the search problem open.
// Package instance reads the public formats of such problems.
package place
