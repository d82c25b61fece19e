//go:build unix

package hadoop

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

// leftBy returns a cluster as a release left it, with a node in each of that release's phases: node1 is about to
// drain, node2 drains, node3 and node4 are off, and node5 and node6 have been taken back.
func leftBy(t *testing.T, release string) *cluster {
	t.Helper()
	c := clusterOf(t, 7).withPower()
	c.addService("ns1", 2)
	c.machine("node2").servingUntil = 4 * period
	exclude := func(hosts string) {
		c.write("yarn.exclude", hosts)
		c.write("hdfs.exclude", hosts)
		require.NoError(t, c.refreshYARN(time.Hour))
		require.NoError(t, c.refreshHDFS(c.services[0]))
	}
	exclude("node2 node3 node4 node5 node6")
	c.tick()
	c.tick()
	for _, host := range []string{"node3", "node4", "node5"} {
		c.switchOff(c.machine(host))
	}
	c.machine("node5").on = true
	c.machine("node5").dataNode = release != "38cf421" // which started none
	exclude("node2 node3 node4")
	c.startNodeManager(c.machine("node5"))
	c.startNodeManager(c.machine("node6"))
	for _, name := range files {
		text, err := os.ReadFile("testdata/" + release + "/" + name)
		require.NoError(t, err)
		c.write(name, string(text))
	}
	return c
}

func TestFilesOfEarlierReleasesAreTakenOver(t *testing.T) {
	for release, atFirst := range map[string]string{
		"38cf421": "node3 asleep, node2 draining, node5 waking, node4 waking, node6 waking, node1 draining",
		"c40e5f9": "node3 asleep, node2 draining, node4 waking, node6 active, node5 active, node1 draining",
	} {
		t.Run(release, func(t *testing.T) {
			c := leftBy(t, release)
			assert.Equal(t, atFirst+", node7 active", c.nodes())
			c.broken = []string{"node -list"}
			require.Error(t, c.try(loadmodel.Hold, ""))
			assert.NotContains(t, c.read("hdfs.exclude"), "node6", "it may be at work")
			c.broken = nil
			require.NoError(t, c.run(9))
			assert.Equal(t, "node3 asleep, node2 asleep, node1 asleep, node4 active, node5 active, node6 active, "+
				"node7 active", c.nodes())
			assert.Len(t, c.machine("node6").rows, 2, "a node that was at work stayed so")

			for _, host := range []string{"node1", "node2", "node3"} {
				require.Error(t, c.try(loadmodel.Wake, host))
			}
			require.NoError(t, c.run(6))
			c.requireWhole()
			assert.Equal(t, "retired1 retired2 # the operator's line\n", c.read("yarn.exclude"))
		})
	}
}

func TestSleeperOfAnEarlierReleaseStaysListedAndIsGivenASize(t *testing.T) {
	c := newCluster(t)
	c.putToSleep("node1")
	c.write("yarn.exclude", "node1 # metasched: asleep\n")
	c.putToSleep("node2")
	assert.Contains(t, c.read("yarn.exclude"), "node1 # metasched: asleep\n", "HDFS may read this file too")
	nodes, err := c.actuator().Nodes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, loadmodel.Resources{CPU: 8, Memory: 8192}, nodes[0].Capacity)
}

func TestDrainThatAnEarlierReleaseBeganInBothSystemsGoesOn(t *testing.T) {
	c := newCluster(t).withPower()
	c.machine("node1").servingUntil = 2 * period
	for _, name := range files {
		c.write(name, "node1 # metasched: draining\n")
	}
	require.NoError(t, c.refreshYARN(time.Hour))
	require.NoError(t, c.refreshHDFS(c.services[0]))
	require.NoError(t, c.run(1))
	assert.Regexp(t, "^# ", c.read("yarn.exclude"), "a restart of the ResourceManager would stop it")
	require.NoError(t, c.run(3))
	assert.False(t, c.machine("node1").on)
}
