// Package loadmodel measures the load of a cluster and saves energy by putting
// nodes to sleep while they are not needed. It implements DANF, the dynamic
// negative feedback algorithm of Tian, Li, Chen, Huang and Yang, "Combined load
// balancing and energy efficiency in Hadoop", with repairs: as published, the
// filter does not converge and the controller flaps.
//
// Loads are fractions from 0 to 1 throughout. A percentage is an error.
//
// # The mathematics
//
// Each formula can be used alone:
//
//   - [NodeLoad] and [ClusterLoad] blend processor and memory use (equations 1 and 2).
//   - [Filter] damps sudden changes. [PrintedEquation3] and [PrintedEquation4]
//     are the published forms, for study.
//   - [Jitter] and [SleepScore] find a node that is both quiet and steady.
//   - [VarianceOverTime] and [VarianceAcrossNodes] measure balance.
//   - [PowerModel] and [Meter] turn use into energy (equation 6).
//
// # The controller
//
// A [Controller] takes a time, the nodes' states and their samples, and returns
// a [Decision]: sleep one node, wake one, or hold, with the [Reason]. At or
// above the high mark it wakes the node that has slept longest. At or below the
// low mark it sleeps the node that its [Policy] chooses, provided that every
// working node has a fresh sample and that the rest can take the work. It does
// no I/O, so a simulation or a test can drive it at any speed.
//
// # A real cluster
//
// A [Loop] joins a controller to a [Source] of samples and an [Actuator].
// Package [github.com/metasched/metasched/loadmodel/procload] is a Source
// for Linux hosts, and [github.com/metasched/metasched/loadmodel/hadoop] an
// Actuator for YARN. Start with DryRun set, and read the decisions.
package loadmodel
