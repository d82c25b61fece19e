//go:build unix

package hadoop

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestHostOfAMasterIsKeptAwake(t *testing.T) {
	for _, test := range []struct{ file, key, value string }{
		{"hdfs", "fs.defaultFS", "hdfs://node1:8020/"},
		{"hdfs", "dfs.namenode.rpc-address", "127.1.0.1:8020"},
		{"hdfs", "dfs.namenode.rpc-address.ns1.nn2", "alias-node1:8020"},
		{"hdfs", "dfs.namenode.secondary.http-address", "NODE1.example.org:9868"},
		{"hdfs", "dfs.namenode.secondary.http-address.ns1", "node1:9868"},
		{"hdfs", "dfs.namenode.backup.address", "node1:50100"},
		{"hdfs", "dfs.namenode.shared.edits.dir", "qjournal://a:8485;alias-node1:8485;b:8485/ns1"},
		{"hdfs", "dfs.namenode.shared.edits.dir.ns1.nn1", "qjournal://node1/ns1"},
		{"hdfs", "ha.zookeeper.quorum.ns1", "a:2181, node1:2181"},
		{"yarn", "yarn.resourcemanager.hostname", "node1"},
		{"yarn", "yarn.resourcemanager.admin.address.rm2", "[::ffff:127.1.0.1]:8033"},
		{"yarn", "yarn.resourcemanager.zk-address", "a:2181,node1:2181/yarn"},
		{"yarn", "hadoop.zk.address", "node1:2181"},
	} {
		t.Run(test.key, func(t *testing.T) {
			c := newCluster(t)
			map[string]map[string]string{"hdfs": c.settings, "yarn": c.yarnSettings}[test.file][test.key] = test.value
			c.putToSleep("node1") // without Power its host stays on
			c.wake("node1")
			require.NoError(t, c.run(1))

			c.withPower()
			c.requireKeptAwake("node1", "it hosts a master: "+test.key)
			c.putToSleep("node2")
		})
	}
}

func TestMasterIsKnownByTheAddressOfItsDataNode(t *testing.T) {
	c := newCluster(t).withPower()
	c.settings["dfs.namenode.rpc-address"] = "127.1.0.1:8020"
	c.broken = []string{"lookup node1"}
	c.requireKeptAwake("node1", "it hosts a master")
}

func TestMasterOnAnotherInterfaceIsFound(t *testing.T) {
	c := newCluster(t).withPower().keepActuator()
	c.settings["ha.zookeeper.quorum"] = "back-node1:2181"
	require.ErrorContains(t, c.try(loadmodel.Sleep, "node1"), "ha.zookeeper.quorum names back-node1")
	c.requireKeptAwake("node1", "it hosts a master")
}

func TestOwnHostIsKeptAwake(t *testing.T) {
	c := newCluster(t).withPower()
	c.ownName = "Node1.example.org"
	c.requireKeptAwake("node1", "this program runs on it")
	c.ownName = "alias-node2"
	c.requireKeptAwake("node2", "this program runs on it")
	c.ownAddresses = append(c.ownAddresses, c.machine("node3").address)
	c.requireKeptAwake("node3", "this program runs on it")
}

func TestOnlyConfiguredLoopbackAddressesAreOurOwn(t *testing.T) {
	name, addresses, err := localHost()
	require.NoError(t, err)
	assert.NotEmpty(t, name)
	assert.Contains(t, addresses, netip.MustParseAddr("127.0.0.1"))
	assert.NotContains(t, addresses, netip.MustParseAddr("127.0.0.11"))
}

func TestNothingSleepsWhileTheMastersAreInDoubt(t *testing.T) {
	c := newCluster(t).withPower()
	c.settings["fs.defaultFS"] = "hdfs://ns1"
	for _, part := range []string{"YarnConfiguration", "ha.zookeeper.quorum", "-listPolicies", "lookup master"} {
		c.broken = []string{part}
		c.requireKeptAwake("node1", "cannot tell which hosts")
	}
	c.broken = []string{"hostname -I"}
	require.ErrorContains(t, c.try(loadmodel.Sleep, "node1"), "cannot tell whether it hosts a master")

	c.broken = []string{"lookup ns1"} // which is no host
	c.yarnSettings["hadoop.zk.address"] = "${env.ZK}:2181"
	c.requireKeptAwake("node1", "a variable that is no setting")
	delete(c.yarnSettings, "hadoop.zk.address")
	c.sleep("node1")
}

func TestPowerStaysOnWhileTheMastersAreInDoubt(t *testing.T) {
	c := newCluster(t).withPower()
	c.sleep("node1")
	c.broken = []string{"YarnConfiguration"}
	require.ErrorContains(t, c.run(1), "node1 cannot leave HDFS yet")
	c.broken = nil
	require.NoError(t, c.run(1))
	for _, part := range []string{"YarnConfiguration", "hostname -I"} {
		c.broken = []string{part}
		require.ErrorContains(t, c.run(3), "leaving node1 on for now: cannot tell")
	}
}

func TestMasterThatMovesInDuringADrainKeepsItsPower(t *testing.T) {
	for _, file := range []string{"hdfs", "yarn"} {
		t.Run(file, func(t *testing.T) {
			c := newCluster(t).withPower().keepActuator()
			c.sleep("node1")
			require.NoError(t, c.run(2))
			settings := map[string]map[string]string{"hdfs": c.settings, "yarn": c.yarnSettings}[file]
			settings["ha.zookeeper.quorum"] = "back-node1"
			c.machine("node1").master = true
			require.ErrorContains(t, c.run(1), "giving up the sleep of node1: it hosts a master")
			require.NoError(t, c.run(5))
			c.requireWhole()
		})
	}
}

func TestHostThatIsReleasedDuringARoundIsIdentifiedFirst(t *testing.T) {
	c := newCluster(t).withPower()
	require.NoError(t, c.sleepAll("node1", "node2"))
	require.NoError(t, c.run(2))
	late := c.machine("node2")
	c.services[0].uncopied[late] += period
	late.master = true
	c.settings["ha.zookeeper.quorum"] = "back-node2"
	c.around = func(line string, do func() error) error {
		if strings.Contains(line, "-listPolicies") {
			c.tick()
		}
		return do()
	}
	require.NoError(t, c.run(1))
	require.ErrorContains(t, c.run(1), "giving up the sleep of node2")
}

func TestHookThatSwitchesOffAndReportsFailureIsCalledAgain(t *testing.T) {
	c := newCluster(t).withPower().keepActuator()
	c.around = func(line string, do func() error) error {
		if line == "off node1" && c.machine("node1").on {
			return errors.Join(do(), failure("no answer"))
		}
		return do()
	}
	c.putToSleep("node1")
}
