package slurm

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func unixIn(d time.Duration) string { return fmt.Sprint(time.Now().Add(d).Unix()) }

func TestWaitingListsOnlyJobsThatLackRoom(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n"}, {"NodeList": "m", "PartitionName": "other", "Available": "down"}}}
	s.jobs = []record{
		{"Reason": "JobHeldAdmin"}, {"Reason": "QOSMaxJobsPerUserLimit"}, {"Reason": "AssocGrpCpuLimit"},
		{"Reason": "Licenses"}, {"Reason": "JobArrayTaskLimit"}, {"Reason": "PartitionTimeLimit"},
		{"Reason": "ReqNodeNotAvail, Reserved for maintenance"},
		{"Reason": "None", "Dependency": "afterok:1(unfulfilled)"},
		{"Reason": "None", "EligibleTime": unixIn(time.Hour)},
		{"Reason": "Priority", "StartTime": unixIn(2 * time.Hour)},
		{"Reason": "Priority"},
		{"Reservation": "course"}, {"Partition": "other"},
		{"JobID": "unreadable", "NumCPUs": "many"},
		{
			"JobID": "a", "Reason": "Priority", "StartTime": unixIn(time.Minute),
			"NumNodes": "2-4", "NumCPUs": "7", "tres-alloc": "mem=1.50G", "tres-per-job": "gres/gpu=3",
		},
		{
			"JobID": "b", "Reason": "ReqNodeNotAvail, UnavailableNodes:n",
			"Sockets": "2", "tres-per-socket": "gres:gpu:2", "Feature": "x\n|y",
		},
	}
	jobs, err := s.cluster(Config{}).Waiting(t.Context())
	require.EqualError(t, err, `slurm: squeue: job unreadable: NumCPUs: "many" is not a count`)
	require.Len(t, jobs, 2)
	assert.Equal(t, loadmodel.Resources{CPU: 4, Memory: 768, Other: map[string]float64{"gpu": 2}}, jobs[0].Demand)
	assert.Equal(t, 2, jobs[0].Nodes)
	assert.Equal(t, map[string]float64{"gpu": 4}, jobs[1].Demand.Other)
	assert.False(t, jobs[0].Eligible("gone"))
}

func TestOnlyAPresentPlanLimitsAJobsNodes(t *testing.T) {
	s := &standIn{
		nodes: []record{{"NodeList": "a"}, {"NodeList": "b"}},
		jobs:  []record{{"SchedNodes": "a", "StartTime": unixIn(time.Minute)}, {"SchedNodes": "a"}},
	}
	jobs := s.drive(t).waiting()
	assert.False(t, jobs[0].Eligible("b"))
	assert.True(t, jobs[1].Eligible("b"))
}

func TestOnlyJobsThatCanRunOnControlledNodesWait(t *testing.T) {
	s := &standIn{
		nodes: []record{
			{"NodeList": "a", "PartitionName": "ours"},
			{"NodeList": "a", "PartitionName": "overlap"},
			{"NodeList": "b", "PartitionName": "theirs"},
		},
		jobs: []record{{"JobID": "1", "Partition": "theirs"}, {"JobID": "2", "Partition": "overlap"}},
	}
	jobs := driver{s.cluster(Config{Partitions: []string{"ours"}}), t}.waiting()
	require.Len(t, jobs, 1)
	assert.Equal(t, "2", jobs[0].Name)
}
