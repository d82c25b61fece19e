package main

import (
	"context"
	"time"

	"github.com/metasched/metasched/examples/lab/internal/clustersim"
	"github.com/metasched/metasched/schedule/dispatch"
)

var fifoLine = line{name: "FIFO"}

// magJobs is the MAG paper's comparison with Hadoop's FIFO: the time that jobs of three
// types take on 29 workers, which ask for work with a heartbeat every 10 s.
func magJobs() experiment {
	return experiment{
		name: "mag-jobs", xLabel: "jobs, submitted together", xs: []float64{3, 6, 12, 24}, logX: true,
		trial:     magJobsTrial,
		contrasts: []contrast{{magLine, fifoLine}, {magTuned, fifoLine}},
	}
}

func magJobsTrial(ctx context.Context, t trial) error {
	// The paper's master keeps Hadoop's order of jobs, and places tasks by pheromone,
	// predictions and the valid-node interval. Plans would bring in our accelerators.
	published, err := clustersim.NewDispatcher(dispatch.Settings{Seed: t.seed, PheromoneWeight: new(0.5)})
	if err != nil {
		return err
	}
	tuned, err := clustersim.NewDispatcher(dispatch.Settings{Seed: t.seed})
	if err != nil {
		return err
	}
	masters := []clustersim.Master{clustersim.FIFO(), clustersim.InArrivalOrder(clustersim.WithoutPlans(published)), tuned}

	cluster := clustersim.PaperCluster(t.seed)
	cluster.Polled = true
	jobs := clustersim.PaperJobs(t.seed, int(t.x), time.Millisecond)
	for k, l := range []line{fifoLine, magLine, magTuned} {
		result, err := clustersim.Run(ctx, cluster, jobs, masters[k], t.seed)
		if err != nil {
			return err
		}
		const name = "mean completion time (s)"
		for _, jobType := range clustersim.PaperTypes() {
			t.record(measure{setting: jobType.Name, name: name}, l, result.MeanCompletion(jobType.Name))
		}
		t.record(measure{setting: "all jobs", name: name}, l, result.MeanCompletion(""))
	}
	return nil
}
