//go:build unix

package hadoop

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/sshtest"
	"github.com/metasched/metasched/loadmodel/procload"
)

const (
	refreshYARN = "yarn rmadmin -refreshNodes -g 1800 -server"
	refreshHDFS = "hdfs dfsadmin -refreshNodes"
	allActive   = "node1 active, node2 active, node3 active"
)

func TestSleepAndWakeInYARN(t *testing.T) {
	s := newStandIn(t).overSSH()
	const theirs = "# retired\r\nold1 old2  # node1 is fine\r\n"
	s.write("yarn.exclude", theirs)

	s.sleep("node2")
	s.hold()
	assert.Equal(t, "node2 draining, node1 active, node3 active", s.nodes(), "it has no containers, but is not DECOMMISSIONED")
	assert.Equal(t, theirs+"node2 # metasched: draining\r\n", s.read("yarn.exclude"))
	assert.Equal(t, []string{refreshYARN}, s.commands())

	s.write("yarn/node2", "DECOMMISSIONED\n")
	s.hold()
	s.sleep("node2")
	assert.Equal(t, "node2 asleep, node1 active, node3 active", s.nodes())

	s.sleep("node3")
	s.commands()
	s.wake("node2")
	assert.Equal(t, []string{refreshYARN, "node2: yarn --daemon start nodemanager"}, s.commands())
	assert.Equal(t, "DECOMMISSIONING\n", s.read("yarn/node3"), "a wake must not cut another drain short")

	s.wake("node3")
	s.hold()
	assert.Equal(t, []string{refreshYARN}, s.commands(), "a recalled node's daemon never stopped")
	assert.Equal(t, allActive, s.nodes())
	assert.Equal(t, theirs, s.read("yarn.exclude"))
	assert.Empty(t, s.read("hdfs.exclude"))
}

func TestPowerWaitsForHDFSAndReturnsInOrder(t *testing.T) {
	s := newStandIn(t).overSSH().withPower()
	s.sleep("node1")
	assert.Equal(t, []string{refreshYARN, refreshHDFS}, s.commands())
	for _, states := range [][2]string{
		{"DECOMMISSIONING", "Live Decommissioned"},
		{"DECOMMISSIONED", "Live Decommission in progress"},
		{"DECOMMISSIONED", "Dead Decommissioned"},
	} {
		s.write("yarn/node1", states[0]+"\n")
		s.write("hdfs/node1", states[1]+"\n")
		s.hold()
		assert.Empty(t, s.commands(), states)
	}
	s.write("hdfs/node1", "Live Decommissioned\n")
	s.hold()
	assert.Equal(t, []string{"off node1"}, s.commands())
	assert.Contains(t, s.nodes(), "node1 asleep")

	require.ErrorContains(t, s.try(loadmodel.Wake, "node1"), "No route to host", "it is still booting")
	assert.Contains(t, s.nodes(), "node1 waking")
	s.remove("off/node1")
	s.hold()
	s.hold()
	assert.Equal(t, []string{
		refreshYARN, refreshHDFS, "on node1",
		"node1: hdfs --daemon start datanode", "node1: yarn --daemon start nodemanager",
	}, s.commands())
	assert.Equal(t, allActive, s.nodes())
	assert.Equal(t, "Live Normal\n", s.read("hdfs/node1"))
	assert.Empty(t, s.read("yarn.exclude")+s.read("hdfs.exclude"))
}

func TestEveryFailedStepOfASleepIsRepeated(t *testing.T) {
	s := newStandIn(t).withPower()
	s.write("broken/yarn", "")
	s.write("broken/hdfs", "")
	s.write("broken/power", "")
	require.ErrorContains(t, s.try(loadmodel.Sleep, "node1"), "Connection refused")
	s.remove("broken/yarn")
	require.ErrorContains(t, s.try(loadmodel.Hold, ""), "failed for nn2")

	s.write("yarn/node1", "DECOMMISSIONED\n")
	s.write("hdfs/node1", "Live Decommissioned\n")
	require.ErrorContains(t, s.try(loadmodel.Hold, ""), "failed for nn2")
	assert.NoFileExists(t, s.path("off/node1"), "one NameNode does not know yet")

	s.remove("broken/hdfs")
	s.hold()
	require.ErrorContains(t, s.try(loadmodel.Hold, ""), "switching node1 off: no answer from the BMC")
	assert.Contains(t, s.nodes(), "node1 draining")
	s.remove("broken/power")
	s.hold()
	assert.Contains(t, s.nodes(), "node1 asleep")
}

func TestEveryFailedStepOfAWakeIsRepeated(t *testing.T) {
	s := newStandIn(t).overSSH().withPower()
	s.putToSleep("node1")
	s.remove("off/node1")
	for _, part := range []string{"yarn", "hdfs", "power"} {
		s.write("broken/"+part, "")
	}
	require.Error(t, s.try(loadmodel.Wake, "node1"))
	assert.Equal(t, []string{refreshYARN, refreshHDFS}, s.commands(), "nothing starts while YARN excludes it")

	s.remove("broken/yarn")
	require.ErrorContains(t, s.try(loadmodel.Hold, ""), "switching node1 on")
	s.remove("broken/power")
	require.ErrorContains(t, s.try(loadmodel.Hold, ""), "failed for nn2")
	assert.Contains(t, s.nodes(), "node1 active", "a NameNode that is down does not keep it from working")

	s.remove("broken/hdfs")
	s.commands()
	s.hold()
	s.hold()
	assert.Equal(t, []string{refreshYARN, refreshHDFS}, s.commands())
	assert.Empty(t, s.read("yarn.exclude"))
}

func TestSilentHostDoesNotKeepAnotherFromWaking(t *testing.T) {
	s := newStandIn(t).overSSH()
	s.write("yarn.exclude", "# "+sshtest.SilentHost+" # metasched: starting\nnode1 # metasched: asleep\n")
	s.write("yarn/node1", "DECOMMISSIONED\n")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	a := s.actuator()
	go func() { done <- a.Apply(ctx, loadmodel.Decision{Action: loadmodel.Wake, Node: "node1"}) }()
	require.Eventually(t, func() bool { return s.read("yarn/node1") == "RUNNING\n" }, 20*time.Second, 10*time.Millisecond)
	cancel()
	assert.ErrorContains(t, <-done, "starting the daemons of silent")
}

func TestOneFileMayServeYARNAndHDFS(t *testing.T) {
	s := newStandIn(t).withPower()
	s.remove("hdfs.exclude")
	require.NoError(t, os.Symlink("yarn.exclude", s.path("hdfs.exclude")))
	s.putToSleep("node1")
	assert.Equal(t, "node1 # metasched: asleep\n", s.read("hdfs.exclude"))
}

func TestSleepersAreListedInTheOrderTheyFellAsleep(t *testing.T) {
	s := newStandIn(t)
	s.sleep("node1")
	s.putToSleep("node3")
	s.putToSleep("node1")
	s.remove("yarn/node3") // as after a restart of the ResourceManager
	assert.Equal(t, "node3 asleep, node1 asleep, node2 active", s.nodes())
}

func TestOperatorsNodesAreLeftAlone(t *testing.T) {
	s := newStandIn(t).withPower()
	s.putToSleep("node1")
	s.sleep("node2")
	s.write("yarn/node2", "DECOMMISSIONED\n")
	s.write("hdfs/node2", "Live Decommissioned\n")
	s.write("yarn.exclude", "spare node1\nnode3:45454\n"+s.read("yarn.exclude"))
	s.write("hdfs.exclude", "node2:9866\n"+s.read("hdfs.exclude"))
	before := s.read("yarn.exclude")
	s.commands()

	assert.Equal(t, "node3 active", s.nodes(), "in YARN's file a host:port matches nothing")
	assert.ErrorContains(t, s.try(loadmodel.Wake, "node1"), "the operator has excluded node1")
	assert.ErrorContains(t, s.try(loadmodel.Wake, "node2"), "the operator has excluded node2")
	assert.Empty(t, s.commands())
	assert.Equal(t, before, s.read("yarn.exclude"))
}

func TestNodeExcludedByAddressIsNotWoken(t *testing.T) {
	s := newStandIn(t)
	s.write("yarn.exclude", "127.0.0.1\nlocalhost # metasched: asleep\n")
	assert.ErrorContains(t, s.try(loadmodel.Wake, "localhost"), "excluded localhost, as 127.0.0.1")
	assert.Empty(t, s.commands())
}

func TestNodesThatAreNotOursToCommandAreRefused(t *testing.T) {
	s := newStandIn(t)
	s.write("yarn/node2", "LOST\n")
	s.write("yarn/node3", "DECOMMISSIONED\n")
	s.write("yarn/-V", "RUNNING\n")
	assert.Equal(t, "node1 active", s.nodes())
	for _, host := range []string{"node2", "node3", "stranger", "", "-V", "node1 node2", "node1\nnode2", "a;b"} {
		assert.ErrorIs(t, s.try(loadmodel.Sleep, host), loadmodel.ErrInvalid, host)
		assert.ErrorIs(t, s.try(loadmodel.Wake, host), loadmodel.ErrInvalid, host)
	}
	assert.ErrorIs(t, s.try(7, "node1"), loadmodel.ErrInvalid)
	s.wake("node1")
	assert.Empty(t, s.commands())
	assert.Empty(t, s.read("yarn.exclude"))
}

func TestRewritingKeepsTheLinkTheModeAndTheOwner(t *testing.T) {
	s := newStandIn(t)
	s.config.ExcludeFile = s.path("link")
	require.NoError(t, os.Symlink("yarn.exclude", s.path("link")))
	require.NoError(t, os.Chmod(s.path("yarn.exclude"), 0o640))
	owner := os.Geteuid()
	if owner == 0 {
		owner = 4321
		require.NoError(t, os.Chown(s.path("yarn.exclude"), owner, owner))
	}
	s.sleep("node1")

	assert.Contains(t, s.read("yarn.exclude"), "node1")
	info, err := os.Stat(s.path("yarn.exclude"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o640), info.Mode())
	assert.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid)
}

func TestBadConfigIsExplained(t *testing.T) {
	s := newStandIn(t).withPower()
	s.write("hosts", `[{"hostName": "node1"}]`)
	s.write("huge", "")
	require.NoError(t, os.Truncate(s.path("huge"), maxFileSize+1))
	file, hook := s.config.ExcludeFile, s.config.Power.On
	for want, config := range map[string]Config{
		"hadoop: ExcludeFile is empty": {},
		"ends in .xml":                 {ExcludeFile: s.path("exclude.xml")},
		"at most 16 MiB":               {ExcludeFile: s.path("huge")},
		"not a regular file":           {ExcludeFile: s.dir},
		"Grace is -1s":                 {ExcludeFile: file, Grace: -time.Second},
		"Timeout is -1s":               {ExcludeFile: file, Timeout: -time.Second},
		"HDFSExcludeFile is empty":     {ExcludeFile: file, Power: &Power{On: hook, Off: hook}},
		"want both":                    {ExcludeFile: file, Power: &Power{HDFSExcludeFile: file, Off: hook}},
		"XML or JSON":                  {ExcludeFile: file, Power: &Power{HDFSExcludeFile: s.path("hosts"), On: hook, Off: hook}},
	} {
		_, err := New(config)
		require.ErrorIs(t, err, loadmodel.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	_, err := New(Config{ExcludeFile: s.path("missing")})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = new(Actuator).Nodes(t.Context())
	assert.Error(t, err)
}

// One loop sleeps a node. Its successor samples this machine through ssh, with a
// high mark that any machine exceeds, and wakes the node again.
func TestLoopDrivesTheClusterOverSSH(t *testing.T) {
	s := newStandIn(t).overSSH()
	runUntil := func(settings loadmodel.Settings, source loadmodel.Source, done func() bool) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var errs []error
		loop := loadmodel.Loop{Source: source, Actuator: s.actuator(), Settings: settings, Period: 20 * time.Millisecond}
		loop.Observe = func(_ loadmodel.Decision, err error) {
			errs = append(errs, err)
			if s.read("yarn/node3") == "DECOMMISSIONING\n" {
				s.write("yarn/node3", "DECOMMISSIONED\n")
			}
			if done() {
				cancel()
			}
		}
		require.ErrorIs(t, loop.Run(ctx), context.Canceled)
		require.NoError(t, errors.Join(errs...))
	}
	quick := loadmodel.Settings{Protected: workers[:2], WakeCooldown: new(time.Duration)}
	runUntil(quick, idleSource{}, func() bool { return strings.Contains(s.nodes(), "node3 asleep") })

	remote := &procload.Source{SSH: s.config.SSH, Timeout: time.Minute}
	runUntil(loadmodel.Settings{High: 1e-6}, remote, func() bool { return strings.Contains(s.nodes(), "node3 active") })
}

type idleSource struct{}

func (idleSource) Sample(_ context.Context, hosts []string) ([]loadmodel.Sample, error) {
	samples := make([]loadmodel.Sample, len(hosts))
	for i, host := range hosts {
		samples[i] = loadmodel.Sample{Node: host, Time: time.Now()}
	}
	return samples, nil
}
