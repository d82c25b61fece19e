// Package slurm joins a [loadmodel.Loop] to a Slurm cluster, through sinfo, squeue and scontrol.
//
// A [Cluster] is both the Source and the Actuator. Load is what Slurm has allocated. Nodes are
// switched by Slurm's own power saving, which must be configured: a sleep is POWER_DOWN and a wake is
// POWER_UP. Neither ends a job, drains a node or sets its Reason. Slurm still suspends idle nodes after
// its SuspendTime, and wakes a sleeping node for a job, whether or not the controller runs.
//
// A node that is powered down counts as asleep, whoever powered it down. Nodes that an operator has
// drained, downed, reserved or exempted get no orders. The manual is docs/slurm.md.
package slurm
