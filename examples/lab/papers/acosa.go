package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/schedule"
)

var (
	acosaLine  = line{name: "ACOSA"}
	acosaTuned = line{name: "ACOSA, tuned", tuned: true}
	fcfsLine   = line{name: "FCFS"}
	fcfsBare   = line{name: "FCFS, no recovery"}
)

type linePlan struct {
	line line
	plan schedule.Plan
}

// acosaRecovery is the ACOSA paper's figures 1 and 2: success and finish time against
// the recovery rate, for three ratios of transfer to computation.
//
// The paper has 20 nodes, of which 20% fail a task with probability 0.8 and 30% with 0.5. We take those for a task of
// mean length, and choose the rest in flaky.go. Shares and times are expected values, and every node runs its tasks
// shortest first.
func acosaRecovery() experiment {
	return experiment{
		name: "acosa-recovery", xLabel: "recovery rate u", xs: []float64{0, 0.3, 0.6, 1},
		trial: acosaRecoveryTrial,
	}
}

func acosaRecoveryTrial(ctx context.Context, t trial) error {
	ratios := []float64{0.1, 1, 10}
	plans := make([][]linePlan, len(ratios))
	setting := func(k int) string { return fmt.Sprintf("transfer/compute %v", ratios[k]) }
	for k, ratio := range ratios {
		var err error
		if plans[k], err = planFlaky(ctx, t, flakySpec{tasks: 100, ratio: ratio, recovery: t.x, haste: 1}); err != nil {
			return err
		}
		for _, lp := range plans[k] {
			t.record(successMeasure(setting(k)), lp.line, 100*lp.plan.SuccessShare)
		}
	}
	// A pass of their own makes the finish times the figure's second row.
	for k := range ratios {
		for _, lp := range plans[k] {
			t.record(finishMeasure(setting(k)), lp.line, lp.plan.Makespan.Seconds())
		}
	}
	return nil
}

// acosaTasks is the ACOSA paper's figures 3 and 4: ACOSA beside first come, first served.
// The paper's baseline seems to have no recovery, so there is one with and one without.
func acosaTasks() experiment {
	return experiment{
		name: "acosa-tasks", xLabel: "tasks", xs: []float64{25, 50, 100, 150, 200},
		contrasts: []contrast{{acosaLine, fcfsLine}, {acosaLine, fcfsBare}, {acosaTuned, acosaLine}},
		trial: func(ctx context.Context, t trial) error {
			return compareWithFCFS(ctx, t, flakySpec{tasks: int(t.x), ratio: 1, recovery: 0.6, haste: 1})
		},
	}
}

// acosaWeight asks whether the verdicts of acosaTasks hang on our choice of x.
func acosaWeight() experiment {
	return experiment{
		name: "acosa-weight", xLabel: "weight of time, in multiples of ours", xs: []float64{1, 4, 16, 64}, logX: true,
		contrasts: acosaTasks().contrasts,
		trial: func(ctx context.Context, t trial) error {
			return compareWithFCFS(ctx, t, flakySpec{tasks: 100, ratio: 1, recovery: 0.6, haste: t.x})
		},
	}
}

func compareWithFCFS(ctx context.Context, t trial, spec flakySpec) error {
	plans, err := planFlaky(ctx, t, spec)
	if err != nil {
		return err
	}
	spec.recovery = 0
	p, _, err := spec.draw(ctx, t.instanceRand())
	if err != nil {
		return err
	}
	bare, err := schedule.FIFO(ctx, p)
	if err != nil {
		return err
	}
	for _, lp := range append(plans, linePlan{fcfsBare, bare}) {
		t.record(successMeasure(""), lp.line, 100*lp.plan.SuccessShare)
		t.record(measure{name: "objective, −ln ΠK + x·ΣT", decimals: 1, floor: 1}, lp.line, spec.timeWeight()*lp.plan.Objective)
		t.record(finishMeasure(""), lp.line, lp.plan.Makespan.Seconds())
		t.record(measure{name: "mean response time (s)", decimals: 1}, lp.line, lp.plan.Response/float64(spec.tasks))
	}
	return nil
}

// planFlaky schedules one instance in the three ways that all the experiments compare.
func planFlaky(ctx context.Context, t trial, spec flakySpec) ([]linePlan, error) {
	p, h, err := spec.draw(ctx, t.instanceRand())
	if err != nil {
		return nil, err
	}
	published, publishedErr := solveAsPublished(ctx, p, h, hybrid.ACOSA{}, t.options())
	// A tuned evaluation is a move for every task. A 25th as many take about as long.
	const tunedDivisor = 25
	brief := t.options()
	brief.Evaluations = max(brief.Evaluations/tunedDivisor, 1)
	tuned, tunedErr := schedule.Solve(ctx, p, hybrid.ACOSA{}, brief)
	fcfs, fcfsErr := schedule.FIFO(ctx, p)
	return []linePlan{{acosaLine, published}, {acosaTuned, tuned}, {fcfsLine, fcfs}}, errors.Join(publishedErr, tunedErr, fcfsErr)
}

func successMeasure(setting string) measure {
	return measure{setting: setting, name: "tasks that succeed (%)", decimals: 1}
}

func finishMeasure(setting string) measure {
	return measure{setting: setting, name: "finish time of the last task (s)", decimals: 1}
}
