package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

// A flakySpec describes an instance of the ACOSA paper's section 5.
type flakySpec struct {
	tasks    int
	ratio    float64 // of transfer time to run time
	recovery float64 // u, the share of node failures that a task outlives
	haste    float64 // the weight of time, in multiples of the balanced one
}

// The paper fixes the number of nodes. The rest is our choice, in seconds.
const (
	flakyNodes   = 20
	meanRun      = 10.0
	repairTime   = 2.0
	linkFailures = 0.001 // a second
	bandwidth    = 1e8   // bytes a second
)

// timeWeight returns x in the objective −ln ΠK + x·ΣT. The paper wants neither term to
// dominate; at a haste of 1 they are about equal when 100 tasks are served in turn at u = 0.6.
func (s flakySpec) timeWeight() float64 { return s.haste / (15 * meanRun * (1 + s.ratio)) }

// failureChance returns the chance that a node fails during a task of mean length:
// the paper's two untrusted kinds, and then the sound half.
func failureChance(rank int) float64 {
	switch {
	case rank < flakyNodes*20/100:
		return 0.8
	case rank < flakyNodes*50/100:
		return 0.5
	}
	return 0.01
}

// draw returns the problem, whose objective is the paper's divided by x, and what its
// ants know. Equal streams give the same nodes and the same first tasks for every spec.
func (s flakySpec) draw(ctx context.Context, rng *rand.Rand) (schedule.Problem, heuristic, error) {
	p := schedule.Problem{Objective: schedule.Objective{Makespan: new(0.0), Response: 1, Risk: 1}}
	for _, rank := range rng.Perm(flakyNodes) {
		speed := between(rng, 0.5, 1.5)
		rate, err := reliability.Hazard(failureChance(rank), meanRun/speed)
		if err != nil {
			return p, heuristic{}, err
		}
		p.Nodes = append(p.Nodes, schedule.Node{
			Speed: speed, Bandwidth: bandwidth,
			Failures: reliability.Node{FailureRate: rate, Recoverable: s.recovery, RepairTime: repairTime},
			Link:     reliability.Link{FailureRate: linkFailures},
		})
	}
	for range s.tasks {
		run := meanRun * between(rng, 0.5, 1.5)
		p.Tasks = append(p.Tasks, schedule.Task{
			Duration: time.Duration(run * float64(time.Second)),
			Input:    schedule.Data{Size: int64(s.ratio * run * bandwidth)},
		})
	}

	// The library prices risk relative to the problem's size; the paper's price is 1/x seconds.
	probe, err := schedule.FIFO(ctx, p)
	if err != nil {
		return p, heuristic{}, err
	}
	p.Objective.Risk = 1 / (s.timeWeight() * probe.RiskPrice)
	h, err := acosaHeuristic(p, s.timeWeight())
	return p, h, err
}

func acosaHeuristic(p schedule.Problem, timeWeight float64) (heuristic, error) {
	h := heuristic{outcomes: make([][]reliability.Outcome, len(p.Tasks)), timeWeight: timeWeight}
	for i, task := range p.Tasks {
		for _, node := range p.Nodes {
			outcome, err := reliability.Placement{
				Node: node.Failures, Link: node.Link,
				Transfer: float64(task.Input.Size) / node.Bandwidth, Run: task.Duration.Seconds() / node.Speed,
			}.Outcome()
			if err != nil {
				return h, err
			}
			h.outcomes[i] = append(h.outcomes[i], outcome)
		}
	}
	return h, nil
}
