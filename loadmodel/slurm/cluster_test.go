package slurm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

var (
	_ loadmodel.QueueSource   = (*Cluster)(nil)
	_ loadmodel.BatchActuator = (*Cluster)(nil)
)

func TestNewRefuses(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SLURM_CONF", "")
	for want, config := range map[string]Config{
		"slurm: Timeout is -1s, want at least 0s": {Timeout: -time.Second},
		"slurm: ReservationLead is -1s":           {ReservationLead: -time.Second},
		"slurm: cannot find slurm.conf":           {File: filepath.Join(t.TempDir(), "none")},
	} {
		_, err := New(config)
		require.ErrorContains(t, err, want)
		require.ErrorIs(t, err, loadmodel.ErrInvalid)
	}
	_, err := New(Config{})
	require.ErrorContains(t, err, `"sinfo": executable file not found`)
}

func TestCommandsOfALoop(t *testing.T) {
	before2605 := []string{"scontrol config", "scontrol partition", "scontrol reservation"}
	since2605 := []string{"scontrol config", "scontrol partition", "scontrol nodes", "scontrol reservation"}
	tooLarge := []record{{"JobID": "1", "NumCPUs": "99"}}
	for _, test := range []struct {
		version      string
		jobs         []record
		site, period []string
	}{
		{"22.05.8", nil, before2605, []string{"sinfo", "squeue"}},
		{"22.05.8", tooLarge, before2605, []string{"sinfo", "squeue", "squeue"}},
		{"26.05.5", nil, since2605, []string{"sinfo", "squeue"}},
		{"26.05.5", tooLarge, since2605, []string{"sinfo", "squeue"}},
	} {
		s := &standIn{version: test.version, nodes: []record{{"NodeList": "n", "AllocMem": "1"}}, jobs: test.jobs}
		synctest.Test(t, func(t *testing.T) {
			d := s.drive(t)
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute-time.Second)
			defer cancel()
			require.ErrorIs(t, loadmodel.Loop{Source: d, Actuator: d}.Run(ctx), context.DeadlineExceeded)
			fiveMinutes := slices.Concat(test.site, slices.Repeat(test.period, 30))
			assert.Equal(t, slices.Repeat(fiveMinutes, 2), s.commands)
		})
	}
}

func TestSamplesAndJobsAreNeverOld(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n"}}, jobs: []record{{"JobID": "1", "Feature": "new"}}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		memory := func(allocated string) float64 {
			s.nodes[0]["AllocMem"] = allocated
			samples, err := d.Sample(t.Context(), []string{"n"})
			require.NoError(t, err)
			return samples[0].Usage.Memory
		}
		d.nodes()
		assert.Zero(t, memory("2000"), "the first sample shares the answer to Nodes")
		assert.InDelta(t, 0.5, memory("4000"), 0)
		d.nodes()
		time.Sleep(inventoryMaxAge)
		assert.InDelta(t, 1, memory("8000"), 0)

		s.nodes[0]["Features"] = "new"
		time.Sleep(inventoryMaxAge)
		assert.True(t, d.waiting()[0].Eligible("n"))
	})
}

// largeCluster has 10,000 nodes in two partitions, and more waiting jobs than are listed.
func largeCluster() (s *standIn, names []string) {
	s = &standIn{reservations: reservationLine(time.Unix(1, 0), "compute-node-[00000-00999]")}
	for i := range 10_000 {
		name := fmt.Sprintf("compute-node-%05d", i)
		names = append(names, name)
		s.nodes = append(s.nodes, record{
			"NodeList": name, "CPUsState": fmt.Sprintf("%d/0/0/8", i%10),
			"Gres": "gpu:a100:4(S:0-1)", "GresUsed": "gpu:a100:1(IDX:0)",
		}, record{"NodeList": name, "PartitionName": "other"})
	}
	for i := range 100_001 {
		excluded := fmt.Sprintf("compute-node-[00000-%05d]", i%9_000)
		s.jobs = append(s.jobs, record{"JobID": fmt.Sprint(i), "tres-per-node": "gres:gpu:1", "ExcNodes": excluded})
	}
	return s, names
}

func TestALargeClusterTakesFewCommands(t *testing.T) {
	s, names := largeCluster()
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		assert.Len(t, d.nodes(), 9_000)
		samples, err := d.Sample(t.Context(), append(slices.Clone(names), "gone"))
		require.EqualError(t, err, `slurm: sinfo does not list node "gone"`)
		require.Len(t, samples, 10_000)
		gpus := map[string]float64{"gpu": 0.25, "gpu:a100": 0.25}
		assert.Equal(t, loadmodel.Usage{CPU: 1, Other: gpus}, samples[9_999].Usage)
		jobs := d.waiting()
		require.Len(t, jobs, 100_000)
		last := jobs[99_999]
		assert.Equal(t, "99999", last.Name)
		assert.False(t, last.Eligible(names[999]))
		assert.True(t, last.Eligible(names[1_000]))
		assert.Len(t, s.commands, 6)

		d.must(loadmodel.Sleep, names[1_000:]...)
		var slept []string
		for _, update := range s.updates {
			list, _, _ := strings.Cut(update, " ")
			assert.Less(t, len(list), 128<<10, "the longest argument that Linux passes")
			slept = append(slept, strings.Split(strings.TrimPrefix(list, "NodeName="), ",")...)
		}
		assert.Equal(t, names[1_000:], slept)
		assert.Len(t, s.updates, 6)
	})
}

// BenchmarkPeriod includes the time that the stand-in takes to print.
func BenchmarkPeriod(b *testing.B) {
	s, names := largeCluster()
	c := s.cluster(Config{})
	for b.Loop() {
		_, nodesErr := c.Nodes(b.Context())
		_, sampleErr := c.Sample(b.Context(), names)
		_, waitingErr := c.Waiting(b.Context())
		require.NoError(b, errors.Join(nodesErr, sampleErr, waitingErr))
	}
}

func TestAJobOnABootingNodeIsSampledUnasked(t *testing.T) {
	s := &standIn{nodes: []record{
		{"NodeList": "taken", "StateComplete": "mixed+not_responding+powering_up", "CPUsState": "2/6/0/8"},
		{"NodeList": "spare", "StateComplete": "idle+not_responding+powering_up"},
	}}
	samples, err := s.drive(t).Sample(t.Context(), nil)
	require.NoError(t, err)
	require.Len(t, samples, 1)
	assert.Equal(t, "taken", samples[0].Node)
	assert.InDelta(t, 0.25, samples[0].Usage.CPU, 0)
}
