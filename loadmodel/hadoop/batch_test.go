//go:build unix

package hadoop

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/loadmodel"
)

func TestRefusedDecisionDoesNotAffectTheOthers(t *testing.T) {
	c := newCluster(t)
	c.putToSleep("node1")
	err := c.actuator().ApplyAll(t.Context(), []loadmodel.Decision{
		{Action: loadmodel.Sleep, Node: "a b"},
		{Action: loadmodel.Sleep, Node: "node3"},
		{Action: loadmodel.Wake, Node: "stranger"},
		{Action: loadmodel.Wake, Node: "node1", Reason: 1000},
		{Action: loadmodel.Wake, Node: "node3"},
		{Action: loadmodel.Sleep, Node: "node2"},
	})
	require.ErrorContains(t, err, `"a b"`)
	require.ErrorContains(t, err, "stranger")
	assert.Equal(t, "node2 draining, node1 active, node3 active", c.nodes())
	assert.Equal(t, []string{refreshYARN, "node1: yarn --daemon start nodemanager"}, c.changes())
}

// grow wakes so many sleepers of a cluster that has 200 other nodes, as a Loop would. It returns
// the simulated time until all are active, in which a boot takes 2 minutes and each command 2 seconds.
func grow(t *testing.T, sleepers int, power bool) (took time.Duration, refreshes int) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := clusterOf(t, 200+sleepers)
		c.bootTime = 2 * time.Minute
		c.addService("ns1", 2)
		c.addService("ns2", 1)
		c.write("yarn.exclude", "127.9.9.9\n") // so that every name is looked up
		if power {
			c.withPower()
		}
		a := c.actuator()
		all := func(action loadmodel.Action) (decisions []loadmodel.Decision) {
			for _, m := range c.machines[200:] {
				decisions = append(decisions, loadmodel.Decision{Action: action, Node: m.name})
			}
			return decisions
		}
		require.NoError(t, a.ApplyAll(t.Context(), all(loadmodel.Sleep)))
		require.NoError(t, c.run(4))
		require.Equal(t, sleepers, strings.Count(c.nodes(), "asleep"))
		c.changes()

		var inFlight atomic.Int32
		c.around = func(line string, do func() error) error {
			assert.LessOrEqual(t, inFlight.Add(1), int32(256))
			defer inFlight.Add(-1)
			if !strings.HasPrefix(line, "lookup") {
				time.Sleep(2 * time.Second)
			}
			return do()
		}
		go func() {
			for time.Sleep(period / 4); t.Context().Err() == nil; c.tick() {
				select {
				case <-time.After(period):
				case <-t.Context().Done():
				}
			}
		}()
		active := func() int {
			nodes, err := a.Nodes(t.Context())
			require.NoError(t, err)
			inactive := func(n loadmodel.Node) bool { return n.State != loadmodel.Active }
			return len(slices.DeleteFunc(nodes, inactive))
		}
		began, ticker := time.Now(), time.NewTicker(period)
		for decisions := all(loadmodel.Wake); active() < len(c.machines); decisions = make([]loadmodel.Decision, 1) {
			require.Less(t, time.Since(began), time.Hour)
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			_ = a.ApplyAll(ctx, decisions) // it reports the hosts that are booting
			cancel()
			<-ticker.C
		}
		took = time.Since(began)
		require.NoError(t, c.run(1))
		c.mu.Lock()
		defer c.mu.Unlock()
		c.requireWhole()
		refreshes = len(slices.DeleteFunc(c.changes(), func(line string) bool { return line != refreshYARN }))
	})
	return took, refreshes
}

func TestGrowingFrom200To800(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	// 600 hosts are 3 turns of 256, at 2 seconds each.
	const pass = 6 * time.Second
	for power, passes := range map[bool]time.Duration{false: 1, true: 5} {
		one, _ := grow(t, 1, power)
		many, refreshes := grow(t, 600, power)
		t.Logf("with power %v: 1 node wakes in %v, and 600 in %v", power, one, many)
		assert.LessOrEqual(t, many, one+passes*pass+period)
		assert.LessOrEqual(t, refreshes, map[bool]int{false: 1, true: 2}[power], "hosts share a refresh")
	}
}
