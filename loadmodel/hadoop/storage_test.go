//go:build unix

package hadoop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

// filledTo has Power, and a worker for each percentage, whose disk is so full.
func filledTo(t *testing.T, percentages ...int) *cluster {
	t.Helper()
	t.Parallel()
	c := clusterOf(t, len(percentages)).withPower()
	c.addService("ns1", 2)
	for i, m := range c.machines {
		m.data = percentages[i] * m.disk / 100
	}
	return c
}

func (c *cluster) sleepAll(hosts ...string) error {
	var decisions []loadmodel.Decision
	for _, host := range hosts {
		decisions = append(decisions, loadmodel.Decision{Action: loadmodel.Sleep, Node: host})
	}
	return c.actuator().ApplyAll(c.t.Context(), decisions)
}

func (c *cluster) count(state string) int { return strings.Count(c.nodes(), state) }

const tooFull = "could fill the disks of"

func TestSleepThatWouldOverfillIsRefused(t *testing.T) {
	c := filledTo(t, 50, 50, 50, 50)
	c.putToSleep("node1")
	c.requireKeptAwake("node2", tooFull)
}

func TestSleepsOfOneBatchAndUnderWayCountTogether(t *testing.T) {
	c := filledTo(t, 45, 45, 45, 45, 45)
	c.machine("node1").servingUntil = 3 * period
	require.ErrorContains(t, c.sleepAll("node1", "node2", "node3", "node4"), "cannot sleep node3: its blocks "+tooFull)
	for range 8 {
		c.requireKeptAwake("node5", tooFull)
		require.NoError(t, c.run(1))
	}
	assert.Equal(t, 2, c.count("asleep"))
}

func TestDryRunIsToldWhatItsEarlierSleepsRuleOut(t *testing.T) {
	a := filledTo(t, 50, 50, 50, 50).actuator()
	assert.Empty(t, a.KeptAwake("node1"))
	_, err := a.Nodes(t.Context())
	require.NoError(t, err)
	reasons := a.KeptAwake("node1", "node2", "stranger")
	assert.Len(t, reasons, 3)
	assert.Contains(t, reasons["node2"], tooFull)
	assert.Empty(t, a.KeptAwake())
}

func TestNodesThatSleptWithoutPowerLeaveHDFSOnlyIfThereIsRoom(t *testing.T) {
	c := filledTo(t, 50, 50, 50, 50)
	c.config.Power = nil
	require.NoError(t, c.sleepAll("node1", "node2", "node3"))
	require.NoError(t, c.run(1))
	c.withPower()
	require.NoError(t, c.run(9))
	assert.Equal(t, "node3 asleep, node1 active, node2 active, node4 active", c.nodes())
	assert.False(t, c.machine("node3").on)
}

func TestOperatorsDecommissioningCounts(t *testing.T) {
	c := filledTo(t, 50, 50, 50, 50)
	c.write("hdfs.exclude", "node4\n")
	require.NoError(t, c.refreshHDFS(c.services[0]))
	c.requireKeptAwake("node1", tooFull)
}

func TestSmallDiskIsNotFilledHoweverLargeTheOthers(t *testing.T) {
	c := filledTo(t, 10, 10, 10, 0)
	c.machine("node4").disk = 3000
	c.requireKeptAwake("node1", tooFull+" node4")
	c.putToSleep("node4")
}

func TestDataNodesThatHoldABlockTakeNoCopyOfIt(t *testing.T) {
	c := filledTo(t, 45, 45, 45, 45)
	c.settings["dfs.replication"] = "3"
	c.requireKeptAwake("node1", tooFull)
}

func TestDiskOfUnknownSizeKeepsNodesAwake(t *testing.T) {
	c := filledTo(t, 0, 0, 0)
	c.machine("node3").disk = 0
	c.requireKeptAwake("node1", "reports no capacity for node3")
}

func TestEveryNameserviceKeepsItsReplicas(t *testing.T) {
	c := filledTo(t, 1, 1, 1, 1)
	c.settings["dfs.replication"] = "3"
	c.addService("ns2", 1).nameNodes[0].contact[c.machine("node4")] = -2 * deadAfter
	c.requireKeptAwake("node1", "hdfs://ns2-host:8020 needs 3 DataNodes")
	c.tick()
	c.putToSleep("node1")
	c.requireKeptAwake("node2", "needs 3 DataNodes")
}

func TestErasureCodingKeepsItsWidthIfTheClusterHasIt(t *testing.T) {
	c := filledTo(t, make([]int, 10)...)
	c.policies = printed(t, "policies.txt") // of widths 9 and 3
	c.putToSleep("node1")
	c.requireKeptAwake("node2", "needs 9 DataNodes")

	c = clusterOf(t, 4).withPower()
	c.addService("ns1", 2)
	c.policies = printed(t, "policies.txt")
	c.putToSleep("node1")
	c.requireKeptAwake("node2", "needs 3 DataNodes")
}

func TestUnhealthyHDFSKeepsNodesAwakeAndOn(t *testing.T) {
	c := filledTo(t, 1, 1, 1, 1)
	c.sleep("node1")
	require.NoError(t, c.run(2))
	c.services[0].safeMode = true
	c.machine("node4").data = 90_000 // in safe mode not every DataNode has reported
	require.ErrorContains(t, c.run(2), "leaving node1 on for now: hdfs://ns1 is in safe mode")
	c.machine("node4").data = 0
	c.requireKeptAwake("node2", "safe mode")

	c.services[0].safeMode = false
	c.mostReplicas = 4
	c.requireKeptAwake("node2", "under-replicated")
	c.broken = []string{"-report"}
	c.requireKeptAwake("node2", "HDFS has not answered")
}

func TestFileWithMoreReplicasThanTheDefaultKeepsThem(t *testing.T) {
	c := filledTo(t, 1, 1, 1, 1).keepActuator()
	c.mostReplicas = 3
	c.putToSleep("node1")
	c.sleep("node2")
	require.ErrorContains(t, c.run(5), "leaving node2 on for now: hdfs://ns1 has under-replicated blocks")
	require.NoError(t, c.run(int(stallTime/period)+5))
	assert.Equal(t, "node1 asleep, node2 active, node3 active, node4 active", c.nodes())
	c.requireKeptAwake("node3", "blocks have lacked replicas with fewer than 3 DataNodes")

	c.mostReplicas = 4
	require.NoError(t, c.run(int(stallTime/period)+20))
	c.requireWhole()

	c.mostReplicas = 1
	c.now += learnedMinimumLife
	c.tick()
	c.putToSleep("node1")
}

func TestReplicationThatMakesProgressIsWaitedFor(t *testing.T) {
	var progress replicationProgress
	var safeMode bool
	now := epoch
	observe := func(count int64, status string) bool {
		now = now.Add(stallTime)
		nodes := map[string][]dataNode{"a": {{live: true, status: status}}}
		progress.observe(hdfsView{{underReplicated: count, hosts: nodes, safeMode: safeMode}}, now)
		return progress.stalled
	}
	assert.False(t, observe(0, normal))
	assert.False(t, observe(9, normal))
	assert.False(t, observe(8, normal))
	assert.False(t, observe(8, copying))
	assert.True(t, observe(9, normal))
	safeMode = true
	assert.False(t, observe(9, normal))
	assert.False(t, observe(0, normal))
}

func TestRoomIsCheckedAgainBeforeHDFSBegins(t *testing.T) {
	c := filledTo(t, 30, 30, 30)
	c.sleep("node1")
	c.machine("node2").data = 70_000
	require.ErrorContains(t, c.run(1), "giving up the sleep of node1: its blocks "+tooFull)
	assert.Equal(t, "Normal", c.services[0].nameNodes[0].status[c.machine("node1")])
	require.NoError(t, c.run(3))
	c.requireWhole()
}

func TestDrainsAreRecalledWhenADiskFills(t *testing.T) {
	c := filledTo(t, 10, 10, 10, 10)
	c.copyTime = 20 * period
	require.NoError(t, c.sleepAll("node1", "node2"))
	require.NoError(t, c.run(3))
	c.machine("node3").data = 86_000
	require.ErrorContains(t, c.run(1), "giving up the sleep of node2: the disks of node3 are over 85% full")
	require.NoError(t, c.run(4))
	c.requireWhole()
}

func TestSleepersWakeOneForEachDiskThatFills(t *testing.T) {
	c := filledTo(t, 1, 1, 1, 1, 1, 1).keepActuator()
	require.NoError(t, c.sleepAll("node1", "node2", "node3", "node4"))
	require.NoError(t, c.run(4))
	c.machine("node5").data = 86_000
	c.machine("node6").data = 86_000
	require.NoError(t, c.run(20))
	assert.Equal(t, 2, c.count("asleep"))
	require.NoError(t, c.run(30))
	c.requireWhole()
}

func TestSleeperReplacesADataNodeThatDies(t *testing.T) {
	c := filledTo(t, 1, 1, 1, 1)
	c.settings["dfs.replication"] = "2"
	c.putToSleep("node1")
	c.putToSleep("node2")
	c.keepActuator()
	c.machine("node3").dataNode = false
	require.NoError(t, c.run(int(deadAfter/period)+20))
	assert.Equal(t, "node2 asleep, node1 active, node3 active, node4 active", c.nodes())
}
