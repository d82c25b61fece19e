// Package loadmodel has the load and feedback formulas of DANF, and a controller that uses them to put a cluster's
// spare nodes to sleep. DANF is the dynamic negative feedback algorithm of Tian, Li, Chen, Huang and Yang, "Combined
// load balancing and energy efficiency in Hadoop".
//
// Loads are fractions from 0 to 1 throughout. A percentage is an error.
//
// # The mathematics
//
// Each formula can be used alone:
//
//   - [NodeLoad] and [ClusterLoad] blend processor and memory use (equations 1 and 2).
//   - [Filter] damps sudden changes. As published it does not converge; [PrintedEquation3] and [PrintedEquation4]
//     are those forms, for study.
//   - [Jitter] and [SleepScore] find a node that is both quiet and steady.
//   - [VarianceOverTime] and [VarianceAcrossNodes] measure balance.
//   - [PowerModel] and [Meter] turn use into energy (equation 6).
//
// # The controller
//
// A [Controller] takes an [Observation] of the nodes, their samples and the waiting jobs, and returns a [Decision] for
// each node that should sleep or wake, with the [Reason]. It keeps each partition's load between the paper's two
// marks. If it can see the queue, it keeps as much capacity spare as the work tends to grow by instead. It does no I/O,
// so a simulation or a test can drive it at any speed.
//
// # A real cluster
//
// A [Loop] joins a controller to a [Source] of samples and an [Actuator]. Packages
// [github.com/metasched/metasched/loadmodel/slurm] and [github.com/metasched/metasched/loadmodel/hadoop] have
// both, and [github.com/metasched/metasched/loadmodel/procload] is a Source for any Linux host. The command
// [github.com/metasched/metasched/cmd/powersave] runs the loop with no Go to write.
package loadmodel
