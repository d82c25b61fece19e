package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/examples/lab/internal/slurmsim"
	"github.com/metasched/metasched/loadmodel"
)

var (
	suspendTimes = []time.Duration{
		10 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 20 * time.Minute,
		30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 12 * time.Hour,
	}
	spareCounts = []int{1, 2, 4, 8, 16, 32}
)

// advisedSuspendTime is what Slurm has beside powersave.
const advisedSuspendTime = time.Hour

type outcome struct {
	policy slurmsim.Policy
	slurmsim.Result
}

type comparison struct {
	alwaysOn, powersave outcome
	baselines           []outcome
}

func compare(cluster slurmsim.Cluster, workload slurmsim.Workload) (comparison, error) {
	// The manual asks for a WakeTimeout above the time of a boot.
	settings := loadmodel.Settings{WakeTimeout: max(5*time.Minute, cluster.Boot*3/2)}
	policies := []slurmsim.Policy{{}, {Controller: &settings, SuspendTime: advisedSuspendTime}}
	for _, suspendTime := range suspendTimes {
		policies = append(policies, slurmsim.Policy{SuspendTime: suspendTime})
		for _, spare := range spareCounts {
			policies = append(policies,
				slurmsim.Policy{SuspendTime: suspendTime, Spare: spare},
				slurmsim.Policy{SuspendTime: suspendTime, Spare: spare, Refill: true},
			)
		}
	}
	outcomes := make([]outcome, len(policies))
	for i, policy := range policies {
		result, err := slurmsim.Run(cluster, policy, workload)
		if err != nil {
			return comparison{}, err
		}
		outcomes[i] = outcome{policy, result}
	}
	return comparison{alwaysOn: outcomes[0], powersave: outcomes[1], baselines: outcomes[2:]}, nil
}

// leastWait returns the least mean wait in seconds that any policy, or any mix of two, reaches within an energy.
// It is +Inf if all use more.
func leastWait(outcomes []outcome, kilowattHours float64) float64 {
	least := math.Inf(1)
	for _, under := range outcomes {
		if under.KilowattHours > kilowattHours {
			continue
		}
		least = min(least, under.MeanWait.Seconds())
		for _, over := range outcomes {
			if over.KilowattHours > kilowattHours {
				share := (kilowattHours - under.KilowattHours) / (over.KilowattHours - under.KilowattHours)
				least = min(least, (1-share)*under.MeanWait.Seconds()+share*over.MeanWait.Seconds())
			}
		}
	}
	return least
}

// printSummary gives the baselines' waits at powersave's energy. Each may also use the policies of the one before.
func (c comparison) printSummary(w io.Writer, scenario string) {
	withoutRefill := slices.DeleteFunc(slices.Clone(c.baselines), func(o outcome) bool { return o.policy.Refill })
	withoutSpares := slices.DeleteFunc(slices.Clone(c.baselines), func(o outcome) bool { return o.policy.Spare > 0 })
	energy := c.powersave.KilowattHours
	fmt.Fprintf(w, "%s\t%.0f\t%.0f\t%.1f", scenario, c.alwaysOn.KilowattHours, energy, c.powersave.MeanWait.Seconds())
	for _, baseline := range [][]outcome{withoutSpares, withoutRefill, c.baselines} {
		fmt.Fprintf(w, "\t%.1f", leastWait(baseline, energy))
	}
	fmt.Fprintln(w)
}

func (c comparison) printAll(w io.Writer, scenario string) {
	for _, o := range slices.Concat([]outcome{c.alwaysOn, c.powersave}, c.baselines) {
		fmt.Fprintf(w, "%s\t%s\t%.1f\t%.1f\t%d\n", scenario, name(o.policy), o.KilowattHours, o.MeanWait.Seconds(), o.Boots)
	}
}

func name(p slurmsim.Policy) string {
	switch {
	case p.Controller != nil:
		return "powersave"
	case p.SuspendTime == 0:
		return "always on"
	case p.Refill:
		return fmt.Sprintf("SuspendTime %v, %d refilled", p.SuspendTime, p.Spare)
	}
	return fmt.Sprintf("SuspendTime %v, %d exempt", p.SuspendTime, p.Spare)
}
