// Package workflow plans where and when each task runs, given what it waits for, and proves how near
// the optimum the plan is. It suits pipelines, builds, job shops and projects.
//
//	problem := workflow.Problem{Nodes: nodes, Tasks: []workflow.Task{
//		{Name: "fetch", Duration: time.Minute},
//		{Name: "train", Duration: time.Hour, After: []workflow.Dependency{{Task: "fetch", Bytes: 5e9}}},
//	}}
//	plan, err := workflow.Solve(ctx, problem, nil, metasched.Options{Time: time.Second})
//	fmt.Println(plan.Assignment, plan.Start, plan.CriticalPath, plan.Gap())
//
// # The model
//
// A task runs in one slot of one node, in one of its modes. It starts after its release, and after each of its parents
// has finished and passed its data on, and it finishes by its deadline. From its start to its finish it holds its
// demand for its node's resources and for shared ones, and it uses up its demand for budgets. A node or a shared
// resource may be unavailable at times, which a task avoids or pauses over. A slot may need a set-up between two kinds
// of task.
//
// Those constraints are never broken, and every task is planned. Due times are soft. A malformed problem is an error
// that names the cause: a cycle, an unknown parent, or a task that fits no node. So is a plan that would not end within
// 36 years. If no plan is found within the deadlines and the budgets, the error is an [InfeasibleError].
//
// # Planners
//
// [Solve] with a nil solver is the best choice. [Replan] starts it from an earlier plan, once work is under way.
// [HEFT] is the classic greedy rule. [Evaluate] checks and scores a plan from elsewhere, and [Encode] exposes the
// search problem. Package instance reads the public formats of such problems.
//
// # Running
//
// Real tasks take more or less than their estimates, and a plan that is followed all the same wastes time. [Run] runs
// the tasks on goroutines, retries them, and plans again as they end. A [Runner] makes the same decisions for a loop of
// your own, and [Simulate] forecasts how such a run will go.
//
// For tasks that do not wait for each other, package schedule is faster and proves tighter bounds.
//
// # How it searches
//
// The default solver begins from the best of HEFT and some other rules. It then races the methods that may suit the
// problem, so that one added feature does not take a problem away from its best method:
//   - For makespan, tabu search on the order in each slot, whose results a genetic algorithm blends. A problem that is
//     nearly a job shop goes straight to this.
//   - For flow shops, iterated greedy on one order of the jobs.
//   - For makespan with resources or modes, a genetic algorithm on lists of tasks, which are decoded by serial
//     generation and justified right and left.
//   - For due times, response time and set-ups, annealing of the slots' sequences, or of lists of tasks. If jobs have
//     several tasks, an annealing of their order comes before the race.
//
// The search chooses slots too on a node with set-ups, so many slots there make it slower. Once some 30 shifts in a row
// are too full for a task, similar tasks skip them, and may miss a gap there. After a cancellation, the best plan still
// has to be decoded and checked, which takes about as long as a first plan.
//
// # The bound
//
// The bound on the makespan is the longer of the critical path and each resource's work, with heads and tails. It
// ignores set-ups and most transfers, and counts a task in its best mode for each resource. The bound on tardiness and
// response time is a Lagrangian relaxation of one resource.
//
// Infeasibility is proven from the longest paths, from each resource's work, and from each budget on its own. A problem
// that is impossible for a subtler reason uses up the search's time.
package workflow
