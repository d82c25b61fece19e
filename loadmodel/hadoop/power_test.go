//go:build unix

package hadoop

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestPowerWaitsForHDFSAndReturnsInOrder(t *testing.T) {
	c := newCluster(t).withPower().overSSH()
	c.bootTime = period
	c.sleep("node1")
	assert.Equal(t, []string{refreshYARN}, c.changes())
	require.NoError(t, c.run(2))
	assert.Equal(t, []string{refreshHDFS}, c.changes(), "YARN has let it go, but HDFS is copying")
	require.NoError(t, c.run(1))
	assert.Equal(t, []string{"off node1"}, c.changes())
	assert.Contains(t, c.nodes(), "node1 asleep")

	require.ErrorContains(t, c.try(loadmodel.Wake, "node1"), "No route to host", "it is still booting")
	assert.Contains(t, c.nodes(), "node1 waking")
	require.NoError(t, c.run(4))
	const startDataNode = "node1: hdfs --daemon start datanode"
	assert.Equal(t, []string{
		"on node1", startDataNode, "on node1", startDataNode,
		refreshYARN, refreshHDFS, "node1: yarn --daemon start nodemanager",
	}, slices.Compact(c.changes()))
	assert.Equal(t, allActive, c.nodes())
	c.requireWhole()
}

func TestWakeStartsTheDataNode(t *testing.T) {
	c := newCluster(t).withPower()
	c.putToSleep("node1")
	require.NoError(t, c.run(int(deadAfter/period)+1))
	require.Error(t, c.try(loadmodel.Wake, "node1"))
	require.NoError(t, c.run(6))
	assert.True(t, c.machine("node1").dataNode)
	c.requireWhole()
}

func TestHostStaysExcludedUntilHDFSHearsFromIt(t *testing.T) {
	for _, files := range []string{"two files", "one file"} {
		t.Run(files, func(t *testing.T) {
			c := newCluster(t).withPower()
			if files == "one file" {
				c.shareOneFile()
			}
			c.putToSleep("node1")
			assert.Regexp(t, "^node1 # metasched: asleep", c.read("hdfs.exclude"))
			require.Error(t, c.try(loadmodel.Wake, "node1"))
			m, ns := c.machine("node1"), c.services[0]
			var err error
			for range 8 {
				err = c.run(1)
				m.dataNode = false // it fails just after it starts, while HDFS still calls it live
				require.NoError(t, c.refreshHDFS(ns))
				require.Equal(t, "Decommissioned", ns.nameNodes[0].status[m])
			}
			require.ErrorContains(t, err, "not every nameservice has heard from it")
			assert.Contains(t, c.nodes(), "node1 waking")

			// A contact is no proof that the host is still on.
			require.Error(t, c.run(1))
			c.tick()
			c.switchOff(m)
			require.Error(t, c.run(2))
			require.NoError(t, c.run(7))
			c.requireWhole()
		})
	}
}

func TestPowerWaitsForEveryNameservice(t *testing.T) {
	c := newCluster(t).withPower()
	slow := c.addService("ns2", 1)
	c.settings["dfs.internal.nameservices"] = "ns1,ns2"
	c.settings["dfs.nameservices"] = "ns1,ns2,elsewhere"
	c.sleep("node1")
	require.NoError(t, c.run(1))
	slow.uncopied[c.machine("node1")] = 10 * period
	require.NoError(t, c.run(9))
	assert.Contains(t, c.nodes(), "node1 draining")
	require.NoError(t, c.run(1))
	assert.Contains(t, c.nodes(), "node1 asleep")

	require.Error(t, c.try(loadmodel.Wake, "node1"))
	require.NoError(t, c.run(6))
	c.requireWhole()

	delete(c.settings, "dfs.internal.nameservices")
	assert.ErrorContains(t, c.try(loadmodel.Sleep, "node1"), `nameservice "elsewhere" has neither`)
}

func TestClusterWithoutNameservicesUsesTheDefault(t *testing.T) {
	c := clusterOf(t, 3).withPower()
	c.addService("", 1)
	c.sleep("node1")
	require.NoError(t, c.run(3))
	assert.Equal(t, []string{refreshYARN, "hdfs dfsadmin -refreshNodes", "off node1"}, c.changes())
}

func TestNameserviceAddedDuringADrainIsWaitedFor(t *testing.T) {
	c := newCluster(t).withPower()
	a := c.actuator()
	require.NoError(t, a.Apply(t.Context(), loadmodel.Decision{Action: loadmodel.Sleep, Node: "node1"}))
	c.addService("ns2", 2)
	for range 6 {
		c.tick()
		_ = a.Apply(t.Context(), loadmodel.Decision{}) // it reports ns2 once
	}
	assert.Contains(t, c.nodes(), "node1 asleep")
}

func TestNameservicesAreLookedUpAgainAfterAPauseOrAFailure(t *testing.T) {
	c := newCluster(t).withPower()
	a := c.actuator()
	apply := func(first loadmodel.Decision, holds int) {
		_ = a.Apply(t.Context(), first)
		for range holds {
			c.tick()
			_ = a.Apply(t.Context(), loadmodel.Decision{}) // it reports the removal once
		}
	}
	apply(loadmodel.Decision{Action: loadmodel.Sleep, Node: "node1"}, 3)
	c.addService("ns2", 2)
	apply(loadmodel.Decision{Action: loadmodel.Sleep, Node: "node2"}, 1)
	assert.Contains(t, c.changes(), "hdfs dfsadmin -fs hdfs://ns2 -refreshNodes")

	c.services, c.settings["dfs.nameservices"] = c.services[:1], "ns1"
	apply(loadmodel.Decision{}, 2)
	assert.Contains(t, c.nodes(), "node2 asleep")
}

func TestHostThatGoesDownLateInAWakeIsSwitchedOnAgain(t *testing.T) {
	c := newCluster(t).withPower()
	c.putToSleep("node1")
	require.Error(t, c.try(loadmodel.Wake, "node1"))
	c.broken = []string{"nodemanager"}
	require.Error(t, c.run(5))
	m := c.machine("node1")
	m.on, m.dataNode, c.broken = false, false, nil
	require.NoError(t, c.run(7))
	c.requireWhole()
}

func TestRoundThatRunsOutOfTimeLosesNoProgress(t *testing.T) {
	c := newCluster(t).withPower()
	const text = "node1 # metasched: booting 0123abcd\nnode2 # metasched: booting\n"
	c.write("yarn.exclude", text)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.around = func(line string, do func() error) error {
		if strings.HasPrefix(line, "yarn node") {
			defer cancel()
		}
		return do()
	}
	require.ErrorIs(t, c.actuator().Apply(ctx, loadmodel.Decision{}), context.Canceled)
	assert.Equal(t, text, c.read("yarn.exclude"))
	assert.Empty(t, c.changes())
}

// HDFS calls a dead DataNode decommissioned at once, and goes on doing so when it returns.
func TestDeadDataNodeIsNeverSwitchedOff(t *testing.T) {
	c := newCluster(t).withPower()
	m := c.machine("node1")
	c.sleep("node1")
	c.broken = []string{"-refreshNodes"}
	require.Error(t, c.run(1))
	m.dataNode, c.machine("node2").dataNode = false, false
	for c.now <= deadAfter+period {
		c.tick()
	}
	c.broken = nil
	assert.ErrorContains(t, c.try(loadmodel.Hold, ""), "giving up the sleep of node1")
	assert.ErrorContains(t, c.try(loadmodel.Sleep, "node2"), "cannot sleep node2: not every nameservice")
	m.dataNode, c.machine("node2").dataNode = true, true
	require.NoError(t, c.run(5))
	c.requireWhole()
}

func TestEveryFailedStepOfASleepIsRepeated(t *testing.T) {
	c := newCluster(t).withPower()
	standby := c.services[0].nameNodes[1]
	c.broken, standby.down = []string{"rmadmin"}, true
	require.ErrorContains(t, c.try(loadmodel.Sleep, "node1"), "Connection refused")
	c.broken = []string{"off "}
	require.ErrorContains(t, c.run(6), "Refresh nodes failed")
	assert.NotContains(t, c.changes(), "off node1", "one NameNode does not know yet")

	standby.down = false
	require.ErrorContains(t, c.run(2), "switching node1 off: Connection refused")
	assert.Contains(t, c.nodes(), "node1 draining")
	c.broken = nil
	require.NoError(t, c.run(1))
	assert.Contains(t, c.nodes(), "node1 asleep")
}

func TestEveryFailedStepOfAWakeIsRepeated(t *testing.T) {
	c := newCluster(t).withPower()
	c.putToSleep("node1")
	standby := c.services[0].nameNodes[1]
	c.broken, standby.down = []string{"-list"}, true
	require.Error(t, c.try(loadmodel.Wake, "node1"))
	for _, part := range []string{"on node1", "datanode", "getconf", "-report", "rmadmin", "nodemanager"} {
		c.broken = []string{part}
		require.ErrorContains(t, c.run(4), "Connection refused", part)
		assert.Contains(t, c.nodes(), "node1 waking", part)
	}
	c.broken = nil
	require.ErrorContains(t, c.run(2), "Refresh nodes failed")
	assert.Contains(t, c.nodes(), "node1 active", "a standby NameNode that is down does not keep it from working")
	require.ErrorContains(t, c.try(loadmodel.Sleep, "node1"), "not every NameNode has taken it back")

	standby.down = false
	require.NoError(t, c.run(2))
	c.requireWhole()
}

func TestWakeGoesOnWhenPowerIsTakenOutOfTheConfig(t *testing.T) {
	c := newCluster(t)
	c.putToSleep("node1")
	c.write("yarn.exclude", "node1 # metasched: booting\n")
	require.NoError(t, c.run(2))
	c.requireWhole()
}
