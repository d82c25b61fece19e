package slurmsim

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestRunsThatCanBeWorkedOutByHand(t *testing.T) {
	const minute = time.Minute
	cluster := Cluster{Nodes: 2, Boot: 2 * minute}
	jobs := []Job{
		{Submit: 0, Duration: 10 * minute, Nodes: 1, Cores: CoresPerNode},
		{Submit: 60 * minute, Duration: minute, Nodes: 1, Cores: 1},
	}
	// Of the hour's 120 node-minutes, 10 draw 300 W. The others draw 50 W on, and 5 W off.
	for name, c := range map[string]struct {
		policy    Policy
		minutesOn float64
		wait      time.Duration
	}{
		"always on":        {Policy{}, 120, 0},
		"a short time":     {Policy{SuspendTime: 5 * minute}, 2 + 10 + 5 + 0.5, 2 * minute},
		"a long time":      {Policy{SuspendTime: time.Hour}, 60, minute},
		"an exempt node":   {Policy{SuspendTime: minute, Spare: 1}, 60, minute},
		"a refilled spare": {Policy{SuspendTime: minute, Spare: 1, Refill: true}, 60 + 12 + 0.5, minute},
	} {
		result, err := Run(cluster, c.policy, Workload{Jobs: jobs})
		require.NoError(t, err)
		wattMinutes := 10*300 + (c.minutesOn-10)*50 + (120-c.minutesOn)*5
		assert.InDelta(t, wattMinutes/60/1000, result.KilowattHours, 1e-9, name)
		assert.Equal(t, c.wait, result.MeanWait, name)
	}

	result, err := Run(cluster, Policy{SuspendTime: time.Hour}, Workload{Jobs: jobs, WarmUp: 30 * minute})
	require.NoError(t, err)
	assert.InDelta(t, (50+5)*0.5/1000, result.KilowattHours, 1e-9)
	assert.Zero(t, result.MeanWait)
	assert.Zero(t, result.Boots)
}

func TestTheControllerBeatsSuspendTimeOnBothCounts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var jobs []Job
	for submit := time.Duration(0); submit < 6*time.Hour; submit += time.Duration(random.ExpFloat64() * 60e9) {
		duration := time.Duration(random.ExpFloat64() * float64(20*time.Minute))
		jobs = append(jobs, Job{Submit: submit, Duration: duration, Nodes: 1, Cores: CoresPerNode})
	}
	cluster := Cluster{Nodes: 50, Boot: 3 * time.Minute}
	alone, err := Run(cluster, Policy{SuspendTime: 4 * time.Hour}, Workload{Jobs: jobs})
	require.NoError(t, err)
	controlled, err := Run(cluster, Policy{Controller: &loadmodel.Settings{}}, Workload{Jobs: jobs})
	require.NoError(t, err)
	assert.Less(t, controlled.KilowattHours, alone.KilowattHours)
	assert.Less(t, controlled.MeanWait, alone.MeanWait*3/4)
}

func TestAJobThatCouldNeverStartIsRefused(t *testing.T) {
	_, err := Run(Cluster{Nodes: 1}, Policy{}, Workload{Jobs: []Job{{Nodes: 2, Cores: 1}}})
	assert.ErrorContains(t, err, "larger than the cluster")
}
