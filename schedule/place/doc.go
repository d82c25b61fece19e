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
// Capacities, selectors, pins, devices and hard rules are constraints on the tasks that arrive. The cluster may break
// them before the plan. Moves then relieve the overfull nodes and mend the rules, and [Plan.Violations] lists the rest.
// A task may stay on a node that its Selector, its Pin or [Problem.Refusal] would not let it arrive on.
//
// Two plans are compared by these, in turn:
//  1. how overfull the nodes are, as shares of each resource's total capacity;
//  2. how many tasks are left on nodes that are to be drained;
//  3. the value that is placed, from the highest priority down, and within one from the oldest;
//  4. how much the hard rules are broken;
//  5. the penalty of the soft rules, unless it has a price;
//  6. the [Objective];
//  7. the number of moves, and then their size.
//
// # Planners
//
// [Solve] with a nil solver is the best choice. [Replan] takes an earlier plan for where the tasks are. [BestFit] is
// the greedy rule. [Evaluate] checks and scores a plan from elsewhere, and [Encode] lays the search problem open.
// Package instance reads the public formats of such problems.
//
// # How it searches
//
// Greedy rules repair the cluster and make the first plans. Many tasks of few sizes are also packed by a linear
// programme. Two searches then share the time. Ruin and recreate takes the tasks off a few nodes and places them again.
// The overload search gives up a node, or places one more task, and swaps tasks until no node is overfull.
//
// The order of the moves is found greedily, so [Evaluate] may refuse moves that only a clever order can make.
package place
