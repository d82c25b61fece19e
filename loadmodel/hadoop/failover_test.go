//go:build unix

package hadoop

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestNodeWithContainersIsKeptAwakeUnlessGraceIsSet(t *testing.T) {
	c := newCluster(t)
	c.machine("node1").busyUntil = time.Hour
	c.requireKeptAwake("node1", "it runs containers")
	assert.Empty(t, c.changes())

	c.config.Grace = 90 * time.Minute
	c.sleep("node1")
	assert.Equal(t, []string{"yarn rmadmin -refreshNodes -g 5400 -server"}, c.changes())
	killed, _ := c.restartResourceManager()
	assert.Empty(t, killed)
}

func TestRefreshIsTheOneThatRMAdminWasGiven(t *testing.T) {
	assert.Equal(t, strings.TrimPrefix(refreshYARN, "yarn rmadmin ")+": GRACEFUL 31536000\n", printed(t, "refresh.txt"))
}

func TestRestartOfTheResourceManagerCostsADrainingNodeNothing(t *testing.T) {
	for _, setup := range []string{"no power", "two files", "one file"} {
		t.Run(setup, func(t *testing.T) {
			c := newCluster(t)
			if setup != "no power" {
				c.withPower()
			}
			if setup == "one file" {
				c.shareOneFile()
			}
			m := c.machine("node1")
			m.servingUntil = 5 * period
			c.sleep("node1")
			_, lost := c.restartResourceManager()
			require.Empty(t, lost)
			require.ErrorContains(t, c.run(1), "has the ResourceManager restarted")
			assert.Equal(t, "DECOMMISSIONING", m.nodeManager.state)
			require.NoError(t, c.run(7))
			assert.Contains(t, c.nodes(), "node1 asleep")
		})
	}
}

func TestFailedRefreshLeavesNoNodeListed(t *testing.T) {
	c := newCluster(t)
	c.broken = []string{"rmadmin"}
	require.Error(t, c.try(loadmodel.Sleep, "node1"))
	assert.Regexp(t, "^# ", c.read("yarn.exclude"))
}

func TestSleepIsGivenUpIfAContainerGotThereFirst(t *testing.T) {
	c := newCluster(t)
	c.sleep("node1")
	c.machine("node1").busyUntil = time.Hour
	require.ErrorContains(t, c.run(1), "giving up the sleep of node1: it runs containers")
	require.NoError(t, c.run(1))
	c.requireWhole()
}

func TestNodeThatANewResourceManagerHasNotHeardFromHasNotLeft(t *testing.T) {
	c := newCluster(t)
	m := c.machine("node1")
	m.servingUntil = time.Hour
	c.sleep("node1")
	m.rows = nil
	require.ErrorContains(t, c.run(1), "giving up the sleep of node1")
	assert.Contains(t, c.nodes(), "node1 waking")
}

func TestSleeperWhoseNodeManagerIsStartedCountsAsAwake(t *testing.T) {
	c := newCluster(t)
	c.putToSleep("node1")
	c.restartResourceManager()
	c.startNodeManager(c.machine("node1"))
	require.ErrorContains(t, c.run(1), "waking node1: its NodeManager has been started")
	require.NoError(t, c.run(2))
	c.requireWhole()
}

func TestNodeIsUnlistedBeforeOtherHostsAreWaitedFor(t *testing.T) {
	c := newCluster(t)
	c.putToSleep("node1")
	var duringSSH string
	c.around = func(line string, do func() error) error {
		if strings.HasPrefix(line, "node1: ") {
			duringSSH = c.read("yarn.exclude")
		}
		return do()
	}
	require.NoError(t, c.actuator().ApplyAll(t.Context(), []loadmodel.Decision{
		{Action: loadmodel.Wake, Node: "node1"}, {Action: loadmodel.Sleep, Node: "node2"},
	}))
	assert.Contains(t, duringSSH, "# metasched: node2 stopping")
}
