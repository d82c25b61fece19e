// Package hadoop puts the workers of a Hadoop 3 cluster to sleep and wakes them. Its [Actuator] is also the
// [loadmodel.QueueSource] that reports what YARN has allocated and what waits.
//
// Run it on a ResourceManager's host. To sleep a node, it has YARN decommission the node gracefully, which stops the
// NodeManager. To wake the node, it starts the NodeManager through ssh. The machine and its DataNode stay on, unless
// [Power] is set: then the node also leaves every nameservice of HDFS, and is switched off.
//
// A node is kept awake while its sleep could kill work, disturb an operator's drain, leave HDFS short of room or
// replicas, or switch off a master. [Actuator.KeptAwake] gives the reasons.
//
// Each node's progress is kept in a comment in YARN's exclude file, so a restarted program carries on. The operator's
// lines are kept byte for byte, and a node that they name is never touched.
//
// The package has run against a real HDFS 2.7.3, and never against a real ResourceManager. Try it with
// [loadmodel.Loop.DryRun] first. docs/hadoop.md is the manual.
//
// # Details
//
// A ResourceManager that restarts or fails over stops every node in its exclude file at once. So a draining node is
// listed there only during the refresh. Nothing sleeps while the ResourceManager's web service cannot say what waits.
//
// With Power, HDFS's file lists the nodes that must stay out of it, as "node7 # metasched: asleep". A waking host
// rejoins HDFS only once every nameservice has heard from it. Blocks that stay under-replicated for five minutes, as
// the blocks of files with extra replicas do, keep that many DataNodes on for a day.
//
// An operator's drain in YARN holds up a wake only if YARN and HDFS share one file, or if an earlier release put the
// node to sleep.
package hadoop
