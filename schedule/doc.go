// Package schedule places independent tasks on unequal nodes, and proves how near the
// optimum the plan is. For tasks that wait for each other, see package workflow, and for
// services that stay on their nodes, package place.
//
//	problem := schedule.Problem{Tasks: tasks, Nodes: nodes} // or FromMatrix
//	plan, err := schedule.Solve(ctx, problem, nil, metasched.Options{Time: 100 * time.Millisecond})
//	fmt.Println(plan.Assignment, plan.Makespan, plan.Gap())
//
// # The model
//
// A node has one or more slots. A slot runs its tasks one after another, shortest
// first, from the moment that it is free. A task's time on a node is the transfer of
// its input, its run, and the recoveries from failures that it can expect.
//
// A task's demand for resources is held for the whole plan, not only while it runs.
// Capacity therefore limits what a node is given in all, like disk space for outputs
// or memory that is reserved in advance. To limit what runs at once, use slots.
//
// Hard constraints are never broken: pins, kinds, closed nodes, capacities and pairs
// that [Task.Times] or [Problem.Time] rules out. A task that cannot be placed is left
// out, with a reason, and that is not an error. Of two plans, the better one leaves out
// fewer tasks, counting from the highest priority down, and then has the lower [Objective].
// No task is left out while lower priorities hold room that would take it.
//
// # The bound
//
// Every [Plan] carries a lower bound that no plan for the same tasks can beat, so
// [Plan.Gap] is a guarantee. The optimum usually lies above the bound, so a plan is
// often better than its gap says; most of all with few tasks for each slot, or with
// response time in the objective.
//
// # Solvers
//
// [Solve] with a nil solver is the best choice. It takes any other [metasched.Solver]
// too. [Replan] starts from an earlier plan, and moves a task only where that pays.
// [FIFO], [MCT], [LongestFirst], [MinMin], [MaxMin] and [Sufferage] are the classic
// heuristics. [Evaluate] checks and scores a plan from elsewhere, a [Scorer] does so for
// many, and [Encode] lays the search problem open.
//
// Package etc reads matrices of times from files, and package dispatch schedules work
// that keeps arriving.
//
// MinMin, MaxMin and Sufferage can take time in proportion to tasks² × nodes. Evaluate and the heuristics prove a
// bound, which takes tens of looks at every pair of task and node; a Scorer proves none. A bound holds up to rounding,
// of a relative 10⁻¹⁰.
package schedule
