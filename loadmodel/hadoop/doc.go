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
package hadoop
