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
package workflow
