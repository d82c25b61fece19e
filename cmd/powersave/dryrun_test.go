package main

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

// An untouchable is a cluster whose awake nodes all have the same load, and which nothing may change.
type untouchable struct {
	t     *testing.T
	nodes []loadmodel.Node
	load  float64
}

func newUntouchable(t *testing.T, awake, asleep int, load float64) *untouchable {
	t.Helper()
	u := &untouchable{t: t, load: load}
	for i := range awake + asleep {
		u.nodes = append(u.nodes, loadmodel.Node{Name: fmt.Sprint("n", i), State: loadmodel.Active})
		if i >= awake {
			u.nodes[i].State = loadmodel.Asleep
		}
	}
	return u
}

func (u *untouchable) Nodes(context.Context) ([]loadmodel.Node, error) { return u.nodes, nil }

func (u *untouchable) Apply(ctx context.Context, d loadmodel.Decision) error {
	return u.ApplyAll(ctx, []loadmodel.Decision{d})
}

func (u *untouchable) ApplyAll(context.Context, []loadmodel.Decision) error {
	u.t.Error("a dry run acted")
	return nil
}

func (u *untouchable) Sample(_ context.Context, names []string) (samples []loadmodel.Sample, _ error) {
	for _, name := range names {
		usage := loadmodel.Usage{CPU: u.load, Memory: u.load}
		samples = append(samples, loadmodel.Sample{Node: name, Time: time.Now(), Usage: usage})
	}
	return samples, nil
}

func TestADryRunTotalsTheNodeHours(t *testing.T) {
	for _, c := range []struct {
		awake, asleep int
		load          float64
		want          string
		actions       int
	}{
		{10, 0, 0.2, "node_hours=70 in_hours=10", 7},   // 3 nodes hold the work of 2 below 75%
		{10, 10, 0.9, "node_hours=-20 in_hours=10", 2}, // it takes 12 to hold that of 9 below 80%
	} {
		synctest.Test(t, func(t *testing.T) {
			u := newUntouchable(t, c.awake, c.asleep, c.load)
			o, err := parseFlags(strings.Fields("slurm -drain-share=1 -wake-cooldown=0s"), nil)
			require.NoError(t, err)
			o.connect = func() (cluster, error) { return cluster{source: u, BatchActuator: u}, nil }
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Hour+time.Second)
			defer cancel()

			var log strings.Builder
			require.NoError(t, control(ctx, o, slog.New(slog.NewTextHandler(&log, nil))))
			assert.True(t, strings.HasSuffix(log.String(), `msg="would have saved" `+c.want+"\n"), log.String())
			assert.Equal(t, 11, strings.Count(log.String(), "would have saved"))
			assert.Equal(t, c.actions, strings.Count(log.String(), "msg=sleep")+strings.Count(log.String(), "msg=wake"))
		})
	}
}

func TestADryRunWakesANodeThatIsGivenAJob(t *testing.T) {
	u := newUntouchable(t, 1, 0, 0)
	d, _ := newDryRun(u, u, slog.New(slog.DiscardHandler))
	state := func() loadmodel.State {
		nodes, err := d.Nodes(t.Context())
		require.NoError(t, err)
		return nodes[0].State
	}
	require.NoError(t, d.Apply(t.Context(), loadmodel.Decision{Action: loadmodel.Sleep, Node: "n0"}))
	assert.Equal(t, loadmodel.Asleep, state())
	u.nodes[0].KeepAwake = true
	assert.Equal(t, loadmodel.Active, state())
	u.nodes[0].KeepAwake = false
	assert.Equal(t, loadmodel.Active, state())
}
