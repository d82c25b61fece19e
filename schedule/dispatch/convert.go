package dispatch

import (
	"time"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// This file converts the exported types and the clock to their stored forms, and back.

func convertAll[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}

func storeHardware(h Hardware) stored.Hardware {
	return stored.Hardware{CPU: h.CPU, Memory: h.Memory, Disk: h.Disk, Bandwidth: h.Bandwidth}
}

func loadHardware(h stored.Hardware) Hardware {
	return Hardware{CPU: h.CPU, Memory: h.Memory, Disk: h.Disk, Bandwidth: h.Bandwidth}
}

func storeNodeSpec(n Node) stored.NodeSpec {
	return stored.NodeSpec{
		Name: n.Name, Slots: n.Slots, Pools: n.Pools, Cores: n.Cores, Capacity: n.Capacity,
		Hardware: storeHardware(n.Hardware),
	}
}

func loadNodeSpec(n stored.NodeSpec) Node {
	return Node{
		Name: n.Name, Slots: n.Slots, Pools: n.Pools, Cores: n.Cores, Capacity: n.Capacity,
		Hardware: loadHardware(n.Hardware),
	}
}

func storeTenantSpec(t Tenant) stored.TenantSpec {
	return stored.TenantSpec{Name: t.Name, Weight: t.Weight, Cap: t.Cap, SlotCap: t.SlotCap}
}

func loadTenantSpec(t stored.TenantSpec) Tenant {
	return Tenant{Name: t.Name, Weight: t.Weight, Cap: t.Cap, SlotCap: t.SlotCap}
}

func storeJobSpec(j *Job) *stored.JobSpec {
	return &stored.JobSpec{
		Name: j.Name, Kind: j.Kind, Pool: j.Pool, Tenant: j.Tenant, Priority: j.Priority,
		After: j.After, Gang: j.Gang, Weights: storeHardware(j.Weights), Demand: j.Demand,
		Tasks: convertAll(j.Tasks, func(t Task) stored.TaskSpec {
			return stored.TaskSpec{Payload: t.Payload, Duration: t.Duration, Bytes: t.Input.Size, Holders: t.Input.Nodes}
		}),
	}
}

func loadJobSpec(j *stored.JobSpec) *Job {
	return &Job{
		Name: j.Name, Kind: j.Kind, Pool: j.Pool, Tenant: j.Tenant, Priority: j.Priority,
		After: j.After, Gang: j.Gang, Weights: loadHardware(j.Weights), Demand: j.Demand,
		Tasks: convertAll(j.Tasks, func(t stored.TaskSpec) Task {
			return Task{Payload: t.Payload, Duration: t.Duration, Input: schedule.Data{Size: t.Bytes, Nodes: t.Holders}}
		}),
	}
}

func storeReceipt(r Receipt) stored.Receipt {
	status := func(s JobStatus) stored.JobStatus {
		return stored.JobStatus{
			Name: s.Name, Pool: s.Pool, Tenant: s.Tenant, State: int(s.State),
			Queued: s.Queued, Running: s.Running, Succeeded: s.Succeeded,
		}
	}
	attempt := func(a Attempt) stored.IssuedAttempt {
		return stored.IssuedAttempt{
			ID: uint64(a.ID), Node: a.Node, Job: a.Job, Task: a.Task, Payload: a.Payload,
			Predicted: a.Predicted, Waited: a.Waited, Speculative: a.Speculative,
		}
	}
	return stored.Receipt{
		Job: status(r.Job), Ended: r.Ended, Stop: convertAll(r.Stop, attempt), Skipped: convertAll(r.Skipped, status),
	}
}

func loadReceipt(r stored.Receipt) Receipt {
	status := func(s stored.JobStatus) JobStatus {
		return JobStatus{
			Name: s.Name, Pool: s.Pool, Tenant: s.Tenant, State: State(s.State),
			Queued: s.Queued, Running: s.Running, Succeeded: s.Succeeded,
		}
	}
	attempt := func(a stored.IssuedAttempt) Attempt {
		return Attempt{
			ID: AttemptID(a.ID), Node: a.Node, Job: a.Job, Task: a.Task, Payload: a.Payload,
			Predicted: a.Predicted, Waited: a.Waited, Speculative: a.Speculative,
		}
	}
	return Receipt{
		Job: status(r.Job), Ended: r.Ended, Stop: convertAll(r.Stop, attempt), Skipped: convertAll(r.Skipped, status),
	}
}

func storeCounts(c counts) stored.Counts {
	return stored.Counts{
		LastID: uint64(c.lastID), Joins: c.joins, Submissions: c.submissions, Starts: c.starts, Batches: c.batches,
		Succeeded: c.succeeded, Failed: c.failed, Stopped: c.stopped, Lost: c.lost,
		Copies: c.copies, Preempted: c.preempted, Promotions: c.promotions, Ended: c.ended,
		Expiries: c.expiries, Quarantines: c.quarantines, Pauses: c.pauses, Waited: c.waited,
	}
}

func loadCounts(c stored.Counts) counts {
	return counts{
		lastID: AttemptID(c.LastID), joins: c.Joins, submissions: c.Submissions, starts: c.Starts, batches: c.Batches,
		succeeded: c.Succeeded, failed: c.Failed, stopped: c.Stopped, lost: c.Lost,
		copies: c.Copies, preempted: c.Preempted, promotions: c.Promotions, ended: c.Ended,
		expiries: c.Expiries, quarantines: c.Quarantines, pauses: c.Pauses, waited: c.Waited,
	}
}

func storeClock(c *clock) (stored.Clock, stored.Epoch, time.Duration) {
	// The wall clock may have been set since the epoch, unseen by the monotonic one.
	elapsed := c.latest.Sub(c.epoch)
	epoch := c.latest.Round(0).Add(-elapsed)
	return stored.Clock{Started: c.started, Now: c.now, Resumed: c.resumed},
		stored.Epoch{Seconds: epoch.Unix(), Nanoseconds: int64(epoch.Nanosecond())},
		elapsed
}

func loadClock(c stored.Clock, epoch stored.Epoch, elapsed time.Duration) clock {
	first := time.Unix(epoch.Seconds, epoch.Nanoseconds)
	return clock{
		epoch: first, latest: first.Add(elapsed), atEpoch: c.Now - elapsed.Seconds(),
		started: c.Started, restored: c.Started, now: c.Now, resumed: c.Resumed,
	}
}
