package main

import (
	"context"
	"time"

	"github.com/metasched/metasched/internal/powersim"
	"github.com/metasched/metasched/loadmodel"
)

const (
	danfNodes = 16
	lowMark   = 0.5 // the paper's Wl is lost, so danfMarks varies it
)

var (
	danfLine       = line{name: "DANF"}
	leastLoadLine  = line{name: "least load"}
	roundRobinLine = line{name: "round robin"}
	randomLine     = line{name: "random"}
	danfTuned      = line{name: "DANF, tuned", tuned: true}
	alwaysOnLine   = line{name: "always on"}
	printedLine    = line{name: "DANF, 50 W asleep"}
)

// A cluster is a line's configuration of the simulator.
type cluster struct {
	line
	config powersim.Config
}

// danfJobs is the DANF paper's figures 2 to 7: variance, sleep and energy by size of job.
//
// The paper gives 16 nodes, a period of 10 s, and 50 to 300 W. The marks, the power of a sleeping node and the shapes
// of the jobs are ours. Demand does not depend on the nodes that are awake, so sleep never lengthens a job.
func danfJobs() experiment {
	return experiment{
		name: "danf-jobs", xLabel: "input (GB)", xs: []float64{0.5, 1, 2, 4, 8}, logX: true,
		contrasts: []contrast{{danfLine, leastLoadLine}, {danfLine, roundRobinLine}, {danfLine, randomLine}},
		trial: func(_ context.Context, t trial) error {
			printed := publishedControl(loadmodel.DANF, lowMark)
			printed.Power.Asleep = new(50.0) // equation 6 knows no power below Pmin
			return simulateJobs(t, t.x, append(fourPolicies(lowMark),
				cluster{danfTuned, powersim.Config{}},
				cluster{alwaysOnLine, powersim.Config{Settings: loadmodel.Settings{MinAwake: danfNodes}}},
				cluster{printedLine, printed},
			))
		},
	}
}

// danfMarks asks whether the verdicts of danfJobs hang on our choice of the low mark.
func danfMarks() experiment {
	return experiment{
		name: "danf-marks", xLabel: "low mark Wl", xs: []float64{0.3, 0.4, 0.5, 0.6, 0.7},
		contrasts: danfJobs().contrasts,
		trial:     func(_ context.Context, t trial) error { return simulateJobs(t, 8, fourPolicies(t.x)) },
	}
}

func fourPolicies(low float64) []cluster {
	return []cluster{
		{danfLine, publishedControl(loadmodel.DANF, low)},
		{leastLoadLine, publishedControl(loadmodel.LeastLoad, low)},
		{roundRobinLine, publishedControl(loadmodel.RoundRobin, low)},
		{randomLine, publishedControl(loadmodel.Random, low)},
	}
}

// publishedControl is as near to the paper's controller as the library's comes: it may
// sleep a node in every period, with no patience, no cooldown and no limit on draining,
// and its filter is equation 4 in percent. It still refuses a sleep that would overload the rest.
func publishedControl(policy loadmodel.Policy, low float64) powersim.Config {
	none := new(time.Duration(0))
	return powersim.Config{Single: true, Settings: loadmodel.Settings{
		Policy: policy, Low: low, High: 0.8, CPUWeight: new(0.8), FilterScale: 0.01,
		Patience: none, SleepCooldown: none, WakeCooldown: none, MaxDraining: danfNodes,
	}}
}

func simulateJobs(t trial, gigabytes float64, clusters []cluster) error {
	for _, job := range []struct {
		name string
		powersim.Workload
	}{{"WordCount", powersim.WordCount(gigabytes)}, {"TeraSort", powersim.TeraSort(gigabytes)}} {
		for _, c := range clusters {
			c.config.Nodes, c.config.Seed, c.config.Settings.Seed = danfNodes, t.seed, t.seed
			r, err := powersim.Run(c.config, job.Workload)
			if err != nil {
				return err
			}
			record := func(m measure, value float64) {
				m.setting, m.decimals = job.name, 1
				t.record(m, c.line, value)
			}
			if c.line != printedLine { // it differs from DANF in energy alone
				record(measure{name: "variance of the load over time (%²)"}, 100*100*r.VarianceOverTime)
				record(measure{name: "node time asleep (%)"}, 100*r.SleepHours/(danfNodes*job.Duration.Hours()))
				record(measure{name: "demand unserved (%)", relative: true, undrawn: true}, 100*r.Unserved)
			}
			record(measure{name: "energy saved (%)", relative: true}, 100*r.Saving())
		}
	}
	return nil
}
