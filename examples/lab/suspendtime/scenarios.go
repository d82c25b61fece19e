package main

import (
	"time"

	"github.com/metasched/metasched/examples/lab/internal/clustersim"
	"github.com/metasched/metasched/examples/lab/internal/slurmsim"
)

// A trace gives only a job's bytes. These turn them into cores and time.
const (
	bytesPerCore   = 1e9
	bytesPerSecond = 2e6 // of one core
	startUpTime    = 30 * time.Second
	widestJob      = 32 * slurmsim.CoresPerNode
)

type scenario struct {
	name       string
	cluster    slurmsim.Cluster
	wholeNodes bool // every job has its nodes to itself
	slowdown   int  // of arrivals and run times
}

var scenarios = []scenario{
	{"shared", slurmsim.Cluster{Nodes: 128, Boot: 3 * time.Minute}, false, 1},
	{"shared, quick boot", slurmsim.Cluster{Nodes: 128, Boot: time.Minute}, false, 1},
	{"shared, long jobs", slurmsim.Cluster{Nodes: 128, Boot: 4 * time.Minute}, false, 8},
	{"whole nodes", slurmsim.Cluster{Nodes: 128, Boot: 3 * time.Minute}, true, 1},
	{"whole nodes, slow boot", slurmsim.Cluster{Nodes: 128, Boot: 10 * time.Minute}, true, 1},
	{"whole nodes, long jobs", slurmsim.Cluster{Nodes: 128, Boot: 4 * time.Minute}, true, 8},
	{"whole nodes, crowded", slurmsim.Cluster{Nodes: 64, Boot: 3 * time.Minute}, true, 1},
}

func (s scenario) workload(trace []clustersim.Job, warmUp time.Duration) slurmsim.Workload {
	jobs := make([]slurmsim.Job, len(trace))
	for i, j := range trace {
		bytes := j.Input + j.Shuffle + j.Output
		cores := int(min(max((bytes+bytesPerCore-1)/bytesPerCore, 1), widestJob))
		work := time.Duration(float64(bytes) / bytesPerSecond / float64(cores) * float64(time.Second))
		jobs[i] = slurmsim.Job{
			Submit:   j.Submit * time.Duration(s.slowdown),
			Duration: (startUpTime + work) * time.Duration(s.slowdown),
			Nodes:    (cores + slurmsim.CoresPerNode - 1) / slurmsim.CoresPerNode,
			Cores:    min(cores, slurmsim.CoresPerNode),
		}
		if s.wholeNodes {
			jobs[i].Cores = slurmsim.CoresPerNode
		}
	}
	return slurmsim.Workload{Jobs: jobs, WarmUp: warmUp * time.Duration(s.slowdown)}
}
