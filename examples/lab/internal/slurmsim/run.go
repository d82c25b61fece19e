// Package slurmsim simulates a Slurm cluster with power saving, to weigh its energy against the waiting of its jobs.
//
// As in Slurm 22.05, a job takes the first nodes that are up or booting, and only then those that are off. It holds
// them all until the last has booted. A node that is powering down must finish that before it boots. Jobs are tried in
// the order of their arrival, and one that does not fit is passed over.
package slurmsim

import (
	"errors"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

const (
	// CoresPerNode is the size of every node.
	CoresPerNode = 32

	tick          = time.Second
	controlPeriod = 10 * time.Second
	powerDownTime = 30 * time.Second // Slurm's default SuspendTimeout
)

// Cluster describes the machines. Each draws what the zero [loadmodel.PowerModel] says.
type Cluster struct {
	Nodes int
	Boot  time.Duration
}

// A Job runs on some of one node's cores, or on several whole nodes.
type Job struct {
	Submit, Duration time.Duration
	Nodes            int
	Cores            int // on each node
}

// A Workload is jobs in the order of their arrival.
type Workload struct {
	Jobs []Job
	// WarmUp is the first part of the run, whose energy, boots and jobs are not counted.
	WarmUp time.Duration
}

// A Policy decides which nodes are off. The zero value keeps all on.
type Policy struct {
	// SuspendTime is how long Slurm lets a node idle. 0 is for ever.
	SuspendTime time.Duration
	// Spare is how many idle nodes Slurm exempts, as with SuspendExcNodes=n[1-64]:4.
	Spare int
	// Refill wakes nodes whenever fewer than Spare are idle, which takes a script beside Slurm.
	Refill bool
	// Controller runs powersave's controller with these settings as well. Nil runs none.
	Controller *loadmodel.Settings
}

// Result sums up a run.
type Result struct {
	KilowattHours float64
	MeanWait      time.Duration
	Boots         int
}

type simulation struct {
	cluster    Cluster
	policy     Policy
	controller *loadmodel.Controller

	now     time.Duration
	nodes   []*node
	pending []Job
	running []allocation

	warmUp time.Duration
	meter  loadmodel.Meter
	waited time.Duration
	boots  int
}

// Run plays a workload on a cluster that starts with every node off, unless the policy switches none. Energy is counted
// until the last arrival, so that every policy is judged over the same time.
func Run(cluster Cluster, policy Policy, workload Workload) (Result, error) {
	jobs := workload.Jobs
	firstCounted := slices.IndexFunc(jobs, func(j Job) bool { return j.Submit >= workload.WarmUp })
	tooLarge := func(j Job) bool { return j.Nodes > cluster.Nodes || j.Cores > CoresPerNode }
	if firstCounted < 0 || slices.ContainsFunc(jobs, tooLarge) {
		return Result{}, errors.New("slurmsim: want a job after the warm-up, and none that is larger than the cluster")
	}
	s, err := newSimulation(cluster, policy)
	if err != nil {
		return Result{}, err
	}
	s.warmUp = workload.WarmUp
	for arrivals := jobs; len(arrivals)+len(s.pending) > 0; s.now += tick {
		for len(arrivals) > 0 && arrivals[0].Submit <= s.now {
			s.pending = append(s.pending, arrivals[0])
			arrivals = arrivals[1:]
		}
		s.endTransitions()
		s.endJobs()
		s.startJobs()
		if s.now%controlPeriod == 0 {
			if err := s.savePower(); err != nil {
				return Result{}, err
			}
		}
		if len(arrivals) > 0 && s.now >= s.warmUp {
			if err := s.meterTick(); err != nil {
				return Result{}, err
			}
		}
	}
	return Result{
		KilowattHours: s.meter.Joules() / 3.6e6,
		MeanWait:      s.waited / time.Duration(len(jobs)-firstCounted),
		Boots:         s.boots,
	}, nil
}

func newSimulation(cluster Cluster, policy Policy) (*simulation, error) {
	s := &simulation{cluster: cluster, policy: policy}
	initial := off
	if policy.SuspendTime == 0 && policy.Controller == nil {
		initial = up
	}
	for i := range cluster.Nodes {
		s.nodes = append(s.nodes, newNode(i, initial))
	}
	if policy.Controller == nil {
		return s, nil
	}
	var err error
	s.controller, err = loadmodel.NewController(*policy.Controller)
	return s, err
}

// meterTick charges a node that boots or powers down like an idle one.
func (s *simulation) meterTick() error {
	var offNodes, busyCores int
	for _, n := range s.nodes {
		if n.power == off {
			offNodes++
		}
	}
	for _, a := range s.running {
		if a.start <= s.now {
			busyCores += len(a.nodes) * a.cores
		}
	}
	onNodes := len(s.nodes) - offNodes
	utilization := float64(busyCores) / float64(max(onNodes, 1)*CoresPerNode)
	return errors.Join(
		s.meter.Add(loadmodel.Asleep, 0, time.Duration(offNodes)*tick),
		s.meter.Add(loadmodel.Active, utilization, time.Duration(onNodes)*tick),
	)
}
