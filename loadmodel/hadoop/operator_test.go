//go:build unix

package hadoop

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestOperatorsNodesAreLeftAlone(t *testing.T) {
	c := newCluster(t).withPower()
	c.putToSleep("node1")
	c.sleep("node2")
	require.NoError(t, c.run(1))
	c.tick()
	c.tick()
	c.prepend("yarn.exclude", "spare node1\nnode3:45454 alias-node3")
	c.prepend("hdfs.exclude", "node2:9866")
	before := c.read("yarn.exclude")
	c.changes()

	assert.Equal(t, "node3 active", c.nodes(), "in YARN's file a host:port or an alias matches nothing")
	assert.ErrorContains(t, c.try(loadmodel.Wake, "node1"), "the operator has excluded node1")
	assert.ErrorContains(t, c.try(loadmodel.Wake, "node2"), "the operator has excluded node2")
	assert.Empty(t, c.changes())
	assert.Equal(t, before, c.read("yarn.exclude"))
}

func TestNodeExcludedByAddressIsNotWoken(t *testing.T) {
	c := newCluster(t)
	c.putToSleep("node1")
	c.prepend("yarn.exclude", "127.1.0.1")
	assert.ErrorContains(t, c.try(loadmodel.Wake, "node1"), "excluded node1, as 127.1.0.1")
	assert.Empty(t, c.changes())
}

func TestNodeExcludedUnderAnAliasIsLeftAlone(t *testing.T) {
	c := newCluster(t).withPower()
	c.putToSleep("node1")
	c.prepend("hdfs.exclude", "alias-node1 no-such-host alias-node2:9866")
	assert.Equal(t, "node3 active", c.nodes())
	assert.ErrorContains(t, c.try(loadmodel.Wake, "node1"), "excluded node1, as alias-node1")
	assert.ErrorContains(t, c.try(loadmodel.Sleep, "node2"), "excluded node2, as alias-node2")

	c.broken = []string{"lookup alias-node2"}
	assert.Equal(t, "node2 active, node3 active", c.nodes(), "they carry load")
	c.requireKeptAwake("node2", "cannot tell whether")
	assert.Empty(t, c.changes())
}

func TestNamesAreLookedUpOnceAMinute(t *testing.T) {
	c := newCluster(t).keepActuator()
	c.write("yarn.exclude", "127.9.9.9")
	for range 12 {
		c.nodes()
		c.tick()
	}
	assert.Len(t, slices.DeleteFunc(c.log, func(line string) bool { return line != "lookup node1" }), 2)
}

// drainNode3ByHand starts a drain of two hours, as an operator would.
func (c *cluster) drainNode3ByHand() *row {
	const host = "node3"
	c.prepend("yarn.exclude", host)
	c.machine(host).busyUntil = c.now + time.Hour
	require.NoError(c.t, c.refreshYARN(2*time.Hour))
	return c.machine(host).nodeManager
}

func TestSleepWaitsForTheOperatorsDrain(t *testing.T) {
	c := newCluster(t)
	drain := c.drainNode3ByHand()
	assert.ErrorContains(t, c.try(loadmodel.Sleep, "node1"), "the operator's drain of node3")
	assert.Equal(t, "node1 active, node2 active", c.nodes())
	assert.Equal(t, 2*time.Hour, drain.limit)

	c.machine("node3").busyUntil = 0
	c.tick()
	c.putToSleep("node1")
}

func TestOperatorsRefreshEndsASleepThatYARNHasNotFinished(t *testing.T) {
	c := newCluster(t)
	c.machine("node1").servingUntil = time.Hour
	c.sleep("node1")
	drain := c.drainNode3ByHand()
	require.ErrorContains(t, c.run(1), "giving up the sleep of node1: a refresh of YARN would alter")
	require.NoError(t, c.run(1))
	assert.Equal(t, "node1 active, node2 active", c.nodes())
	assert.Equal(t, 2*time.Hour, drain.limit)
}

func TestWakeNeitherWaitsForTheOperatorsDrainNorAltersIt(t *testing.T) {
	c := newCluster(t)
	c.putToSleep("node1")
	drain := c.drainNode3ByHand()
	require.ErrorContains(t, c.try(loadmodel.Wake, "node1"), "not refreshing YARN")
	assert.Equal(t, "node1 active, node2 active", c.nodes())
	require.NoError(t, c.run(2))
	assert.Equal(t, "node3\n", c.read("yarn.exclude"))
	assert.Equal(t, 2*time.Hour, drain.limit)
}

func TestWakeOfANodeThatYARNStillExcludesWaitsForTheOperatorsDrain(t *testing.T) {
	c := newCluster(t).withPower()
	c.shareOneFile()
	c.putToSleep("node1")
	drain := c.drainNode3ByHand()
	require.NoError(t, c.refreshHDFS(c.services[0]))
	require.Error(t, c.try(loadmodel.Wake, "node1"))
	require.ErrorContains(t, c.run(10), "the operator's drain of node3")
	assert.Equal(t, 2*time.Hour, drain.limit)

	c.machine("node3").busyUntil = 0
	require.NoError(t, c.run(3))
	assert.Equal(t, "node1 active, node2 active", c.nodes())
}

func TestSavedLinesAreNeverApplied(t *testing.T) {
	for _, test := range []struct{ file, line, reason string }{
		{"yarn.exclude", "node3", "YARN would apply the operator's saved line for node3"},
		{"yarn.exclude", "127.1.0.3", "YARN would apply the operator's saved line for node3"},
		{"hdfs.exclude", "alias-node3:9866", "HDFS would apply the operator's saved line for node3"},
	} {
		t.Run(test.line, func(t *testing.T) {
			t.Parallel()
			c := clusterOf(t, 4).withPower()
			ns := c.addService("ns1", 2)
			c.putToSleep("node1")
			c.prepend(test.file, test.line)
			c.requireKeptAwake("node2", test.reason)
			require.Error(t, c.try(loadmodel.Wake, "node1"))
			require.ErrorContains(t, c.run(8), test.reason)
			assert.True(t, c.working(c.machine("node3")))
			assert.Equal(t, "Normal", ns.nameNodes[0].status[c.machine("node3")])

			require.NoError(t, c.refreshYARN(time.Hour))
			require.NoError(t, c.refreshHDFS(ns))
			require.NoError(t, c.run(3))
			assert.Equal(t, "node1 active, node2 active, node4 active", c.nodes())
		})
	}
}

func TestSavedRemovalIsNeverApplied(t *testing.T) {
	c := newCluster(t).withPower()
	c.sleep("node1")
	c.write("hdfs.exclude", "node3\n")
	require.NoError(t, c.refreshHDFS(c.services[0]))
	c.write("hdfs.exclude", "")
	require.ErrorContains(t, c.run(3), "would end the operator's decommissioning of node3")
	assert.Empty(t, c.read("hdfs.exclude"))
	assert.NotContains(t, c.changes(), refreshHDFS)
}

func TestLineThatIsSavedDuringARoundIsNotApplied(t *testing.T) {
	for file, refresh := range map[string]string{"yarn.exclude": refreshYARN, "hdfs.exclude": refreshHDFS} {
		t.Run(file, func(t *testing.T) {
			c := newCluster(t).withPower()
			c.write("yarn.exclude", "# metasched: node1 rejoining\n")
			c.machine("node1").rows = nil
			c.around = func(line string, do func() error) error {
				if line == "lookup node2" { // the files have been read
					c.prepend(file, "node3")
				}
				return do()
			}
			require.ErrorContains(t, c.run(1), "the operator has just saved")
			assert.NotContains(t, c.changes(), refresh)
		})
	}
}

func TestYARNIsNotRefreshedWhileASavedAddressMayBeANodes(t *testing.T) {
	c := newCluster(t)
	c.prepend("yarn.exclude", "127.1.0.3")
	c.broken = []string{"lookup node3"}
	c.requireKeptAwake("node1", "cannot tell whether the operator has excluded node3")
}

func TestHostStaysOutOfHDFSWhenTheOperatorTakesItsLineAway(t *testing.T) {
	c := newCluster(t).withPower()
	c.putToSleep("node1")
	c.write("yarn.exclude", "")
	c.putToSleep("node2")
	assert.Equal(t, "node1 # metasched: asleep\nnode2 # metasched: asleep\n", c.read("hdfs.exclude"))
	assert.ErrorContains(t, c.try(loadmodel.Wake, "node1"), "the operator has excluded node1")
}

func TestNodeThatMayHaveASavedAddressIsKeptAwake(t *testing.T) {
	c := newCluster(t).withPower()
	c.prepend("hdfs.exclude", "127.9.9.9")
	c.broken = []string{"lookup node1"}
	c.requireKeptAwake("node1", "cannot tell whether the operator has excluded node1")
}

func TestHDFSIsNotRefreshedWithoutAReport(t *testing.T) {
	c := newCluster(t).withPower()
	c.write("yarn.exclude", "# metasched: node1 rejoining\n")
	c.broken = []string{"-report"}
	require.Error(t, c.run(1))
	assert.NotContains(t, c.changes(), refreshHDFS, "it might apply saved lines")
}
