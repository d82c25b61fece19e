// Package dispatch is the decision-making core of a job queue or of a cluster's master. Nodes pull tasks from it, and
// it learns from their heartbeats and reports which node is good for what. You supply the clock, the network and the
// workers: a [Dispatcher] starts no goroutine and decides nothing by the wall clock, so the same calls give the same
// answers. One from [Open] keeps itself in a file, and loses nothing in a crash.
//
// # The loop
//
// Call the dispatcher when something happens:
//
//	a node appears         Join
//	it has room            Pull until that returns false, and again when NextPull says
//	it is busy             Heartbeat
//	a job arrives          Submit, and perhaps Plan
//	a task ends            Succeed, Fail or FailPermanently
//	a timer fires          Expire and Receipts, and perhaps Preempt and Plan
//	a node retires         Drain, and Leave once it is idle
//	the master restarts    Open, then Reconcile each node
//
// Each pull gives an [Attempt], which holds a slot until it is reported or its node is gone. The [Receipt] of a report
// tells when a job has ended, and which attempts to stop. [Dispatcher.Snapshot] shows the queues and what has been
// learnt, [Dispatcher.Status] where a job stands, [Dispatcher.Why] why it waits, and [Dispatcher.Metrics] the
// counters.
//
// # Which task, and where
//
// Each [Tenant] gets its share. Its jobs are served by priority, and then by least work queued, except that one start
// in ten goes to the oldest job of the priority. A [Job] may wait for others, or be a gang. A job that does not fit yet
// reserves the room that comes soonest, and may take room by [Dispatcher.Preempt]. One that starves all the same is
// promoted; see [Settings.PromoteAfter].
//
// A node gets a task only if it is valid for it: if it would finish about as soon as the cluster could finish the
// queue. A slow node thus works while there is a backlog, and does not hold up the end of a job. Nodes are compared by
//
//	cost = expected time with retries × τ^−PheromoneWeight
//
// where τ is the node's pheromone relative to the fleet's, kept within a factor of 10⁵⁰ of it. Equation 4 takes the
// job's weights, with the cluster's best figures as thresholds, and also gives a node's first prediction. Run times are
// learnt for each node, kind and unit of work, apart from how hard each job turns out to be. A node with a resource that
// a task does not need leaves the task to the free slots of nodes without it that are at least half as fast.
//
// [Dispatcher.Plan] is optional. It hands each of the next jobs, at most 16 a pool, to a solver, which minimises the
// job's makespan plus twice its mean run time, since wasted slot time delays the next job. A plan is advice: a valid
// node may take over what was planned for one that is slower, busy, late or gone.
//
// # Failures
//
// A failed task is retried after a delay. It prefers a node that has not failed it and whose last task succeeded, and
// waits for such a node for 30 s more with each failure, or for 10 min before its last attempt.
//
// The failure counts against its node for good only if the task later succeeds, so a task that fails everywhere harms
// nobody. A node that fails three different tasks in a row goes into quarantine for their tenants and kinds, or for
// all work if it crashes or many kinds fail there. One that has always been flaky is given more. Its back-off doubles
// from 30 s to a quarter of [Settings.HalfLife], and with a half-life below an hour all these times shrink in
// proportion. If most nodes fail, they only pause briefly between tries. A silent node expires, and its tasks are
// queued again. All that is learnt fades, so a node that has recovered gets work again.
//
// Without [Settings.Speculation], a task has at most one attempt at a time in the dispatcher's books. A node that
// expired because it was cut off may still be running its own, though, so a task should be safe to repeat, or publish
// its result only after [Dispatcher.Succeed] has accepted it.
//
// # Source
//
// The pheromone, the predictions and the valid-node interval follow equations 4 to 11 of
// Lou, Du and Zhong, "Hadoop Clusters of Job Scheduling Based on Mixed Ant Algorithm
// Genetic Algorithm" (2015), called MAG here. The order of jobs and the handling of
// failures are ours.
package dispatch
