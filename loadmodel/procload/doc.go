// Package procload measures the processor and memory use of Linux hosts from
// /proc. A [Source] reads this host's files directly, and other hosts' through
// the system's ssh, so the operator's configuration, agent and known hosts
// apply. Nothing is installed on the hosts: they only run echo and cat.
//
// Processor use is the busy share of the time between two readings, with
// waiting for I/O counted as idle. So a host yields its first sample on the
// second call:
//
//	var source procload.Source
//	hosts := []string{"localhost", "worker1"}
//	source.Sample(ctx, hosts)
//	time.Sleep(10 * time.Second)
//	samples, err := source.Sample(ctx, hosts)
//
// On a large cluster, share connections with ssh's ControlMaster and ControlPersist,
// so that one pass takes less than the controller's MaxSampleAge.
//
// Memory use is 1 − MemAvailable/MemTotal. Before Linux 3.14, MemFree + Buffers +
// Cached stands for MemAvailable. A container usually sees its host's figures.
package procload
