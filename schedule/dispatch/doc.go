// Package dispatch is the decision-making core of a cluster's master. Nodes pull tasks
// from it, and it learns from their heartbeats and reports which node is good for what.
// You supply the clock, the network and the workers: a [Dispatcher] starts no goroutine
// and decides nothing by the wall clock, so the same calls give the same answers.
//
// # The loop
//
// Call the dispatcher when something happens:
//
//	a node appears         Join
//	it sends a heartbeat   Heartbeat, then Pull until that returns false
//	a job arrives          Submit, Plan, then let free nodes Pull
//	a task ends            Succeed or Fail, then Pull
//	a timer fires          Expire, Plan
//	a node retires         Drain, and Leave once it is idle
//	the master restarts    Restore what it Saved, then Reconcile each node
//
// Each pull gives an [Attempt], which holds a slot until it is reported or its node is
// gone. The [Receipt] of a report tells when a job has ended, and which attempts to stop.
// [Dispatcher.Snapshot] shows the queues and what has been learnt, [Dispatcher.Why] why
// a job waits, and [Dispatcher.Metrics] the counters.
//
// # Which task, and where
//
// Each [Tenant] gets its share. Its jobs are served by priority, and then by least work
// queued. One start in ten is offered first to the job that has waited longest, so that
// neither small nor large jobs starve. A job that does not fit yet reserves the room that
// comes soonest, and may take it by [Dispatcher.Preempt]. A [Job] may wait for others, or be a gang.
//
// A node gets a task only if it is valid for it: if it would finish about as soon as the
// cluster could finish the queue. A slow node thus works while there is a backlog, and
// does not hold up the end of a job. Nodes are compared by their predicted run times,
// with transfers, crowding, expected retries and pheromone.
//
// [Dispatcher.Plan] is optional. It hands each of the next jobs to a solver, which can
// fit unequal tasks together better than single pulls do. A plan is advice: a valid node
// may take over what was planned for a slower or a busy one.
//
// # Failures
//
// A failed task is retried, on another node if one soon has room. The failure counts against its
// node for good only if the task later succeeds, so a task that fails everywhere harms nobody. A
// node that fails everything goes into quarantine. A silent one expires, and its tasks are
// queued again. All that is learnt fades, so a node that has recovered gets work again.
//
// Without [Settings.Speculation], a task has at most one attempt at a time in the dispatcher's books. A
// node that expired because it was cut off may still be running its own, though, so a task should
// publish its result only after [Dispatcher.Succeed] has accepted it.
//
// # Source
//
// The pheromone, the predictions and the valid-node interval follow equations 4 to 11 of
// Lou, Du and Zhong, "Hadoop Clusters of Job Scheduling Based on Mixed Ant Algorithm
// Genetic Algorithm" (2015), called MAG here. The order of jobs and the handling of
// failures are ours.
package dispatch
