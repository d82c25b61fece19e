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
	refreshYARN = "yarn rmadmin -refreshNodes -g 31536000 -server"
	refreshHDFS = "hdfs dfsadmin -fs hdfs://ns1 -refreshNodes"
	allActive   = "node1 active, node2 active, node3 active"
)

func TestSleepAndWakeInYARN(t *testing.T) {
	c := newCluster(t).overSSH()
	const theirs = "# retired\r\nold1 old2  # node1 is fine\r\n"
	c.write("yarn.exclude", theirs)
	c.machine("node2").servingUntil = 2 * period
	c.machine("node3").servingUntil = time.Hour

	c.sleep("node2")
	require.NoError(t, c.run(1))
	assert.Equal(t, "node2 draining, node1 active, node3 active", c.nodes(), "it still serves map output")
	assert.Equal(t, theirs+"# metasched: node2 stopping memory=8192 vcores=8\r\n", c.read("yarn.exclude"))
	assert.Equal(t, []string{refreshYARN}, c.changes())

	require.NoError(t, c.run(1))
	c.sleep("node2")
	assert.Equal(t, "node2 asleep, node1 active, node3 active", c.nodes())

	c.sleep("node3")
	c.changes()
	c.wake("node2")
	assert.Equal(t, []string{refreshYARN, "node2: yarn --daemon start nodemanager"}, c.changes())
	assert.Equal(t, "DECOMMISSIONING", c.machine("node3").nodeManager.state, "a wake must not cut another drain short")

	c.wake("node3")
	require.NoError(t, c.run(1))
	assert.Equal(t, []string{refreshYARN}, c.changes(), "a recalled node's daemon never stopped")
	assert.Equal(t, allActive, c.nodes())
	assert.Equal(t, theirs, c.read("yarn.exclude"))
	assert.Empty(t, c.read("hdfs.exclude"))

	require.NoError(t, c.run(1))
	assert.Len(t, c.log, 1, "only Nodes has asked anything")
}

func TestDrainEndsHoweverTheNodeManagerLeaves(t *testing.T) {
	for _, end := range []string{"DECOMMISSIONED", "LOST", "SHUTDOWN", "REBOOTED"} {
		t.Run(end, func(t *testing.T) {
			c := newCluster(t)
			c.sleep("node1")
			m := c.machine("node1")
			for _, state := range []string{"NEW", "UNHEALTHY", "DECOMMISSIONING"} {
				m.rows = []*row{{state: end}, {state: state}, {state: end}}
				_ = c.try(loadmodel.Hold, "") // it reports the first two
				assert.Contains(t, c.nodes(), "node1 draining", state)
			}
			m.rows = []*row{{state: end}}
			require.NoError(t, c.run(1))
			assert.Contains(t, c.nodes(), "node1 asleep")
		})
	}
}

func TestDaemonThatIsUpCountsAsStarted(t *testing.T) {
	c := newCluster(t).overSSH()
	c.putToSleep("node1")
	c.machine("node1").nodeManager = new(row) // it has yet to register
	c.wake("node1")
	assert.Contains(t, c.nodes(), "node1 waking")
}

func TestRefreshThatChangesNothingIsReportedAndRepeated(t *testing.T) {
	c := newCluster(t).withPower()
	c.machine("node1").servingUntil = time.Hour
	c.write("copy", "")
	c.yarnFile = c.path("copy")
	c.sleep("node1")
	require.ErrorContains(t, c.run(1), "YARN still shows node1 as RUNNING")
	c.write("copy", "node1")
	require.Error(t, c.run(1))
	c.wake("node1")
	require.ErrorContains(t, c.run(3), "YARN still shows node1 as DECOMMISSIONING")
	c.yarnFile = c.config.ExcludeFile
	require.NoError(t, c.run(2))
	c.requireWhole()

	c.write("copy", "")
	c.hdfsFile = c.path("copy")
	c.sleep("node2")
	require.ErrorContains(t, c.run(2), "hdfs://ns1 has not changed the status of node2")
	c.write("copy", "node2")
	require.Error(t, c.run(1))
	c.wake("node2")
	require.ErrorContains(t, c.run(4), "hdfs://ns1 has not changed the status of node2")
	c.write("copy", "")
	require.NoError(t, c.run(2))
	c.requireWhole()
}

func TestSilentHostDoesNotKeepAnotherFromWaking(t *testing.T) {
	c := newCluster(t).overSSH()
	c.putToSleep("node1")
	c.prepend("yarn.exclude", "# "+sshtest.SilentHost+" # metasched: starting")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.around = func(line string, do func() error) error {
		if strings.HasPrefix(line, "node1: ") {
			defer cancel()
		}
		return do()
	}
	c.config.Timeout = time.Hour
	err := c.actuator().Apply(ctx, loadmodel.Decision{Action: loadmodel.Wake, Node: "node1"})
	assert.ErrorContains(t, err, "of silent: context canceled")
	assert.Contains(t, c.nodes(), "node1 active")
}

func TestSleepersAreListedInTheOrderTheyFellAsleep(t *testing.T) {
	c := newCluster(t)
	c.machine("node1").servingUntil = 6 * period
	c.sleep("node1")
	c.putToSleep("node3")
	c.putToSleep("node1")
	c.machine("node3").rows = nil // as after a restart of the ResourceManager
	assert.Equal(t, "node3 asleep, node1 asleep, node2 active", c.nodes())
}

func TestNodesThatAreNotOursToCommandAreRefused(t *testing.T) {
	c := newCluster(t)
	c.machine("node2").rows = []*row{{state: "DECOMMISSIONED"}, {state: "LOST"}}
	c.machine("node3").rows[0].state = "DECOMMISSIONED"
	c.addMachine("-V")
	assert.Equal(t, "node1 active", c.nodes())
	for _, host := range []string{"node2", "node3", "stranger", "", "-V", "node1 node2", "node1\nnode2", "a;b"} {
		assert.ErrorIs(t, c.try(loadmodel.Sleep, host), loadmodel.ErrInvalid, host)
		assert.ErrorIs(t, c.try(loadmodel.Wake, host), loadmodel.ErrInvalid, host)
	}
	assert.ErrorContains(t, c.try(loadmodel.Wake, "node2"), "LOST")
	assert.ErrorIs(t, c.try(7, "node1"), loadmodel.ErrInvalid)
	c.wake("node1")
	assert.Empty(t, c.changes())
	assert.Empty(t, c.read("yarn.exclude"))
}

func TestRewritingKeepsTheLinkTheModeAndTheOwner(t *testing.T) {
	c := newCluster(t)
	c.config.ExcludeFile = c.path("link")
	require.NoError(t, os.Symlink("yarn.exclude", c.path("link")))
	require.NoError(t, os.Chmod(c.path("yarn.exclude"), 0o640))
	owner := os.Geteuid()
	if owner == 0 {
		owner = 4321
		require.NoError(t, os.Chown(c.path("yarn.exclude"), owner, owner))
	}
	c.sleep("node1")

	assert.Contains(t, c.read("yarn.exclude"), "node1")
	info, err := os.Stat(c.path("yarn.exclude"))
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o640), info.Mode())
	assert.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid)
}

func TestBadConfigIsExplained(t *testing.T) {
	c := newCluster(t).withPower()
	c.write("hosts", `[{"hostName": "node1"}]`)
	c.write("huge", "")
	require.NoError(t, os.Truncate(c.path("huge"), maxFileSize+1))
	file, hook := c.config.ExcludeFile, c.config.Power.On
	inJSON := &Power{HDFSExcludeFile: c.path("hosts"), On: hook, Off: hook}
	for want, config := range map[string]Config{
		"hadoop: ExcludeFile is empty": {},
		"ends in .xml":                 {ExcludeFile: c.path("exclude.xml")},
		"at most 16 MiB":               {ExcludeFile: c.path("huge")},
		"not a regular file":           {ExcludeFile: c.dir},
		"Grace is -1s":                 {ExcludeFile: file, Grace: -time.Second},
		"Timeout is -1s":               {ExcludeFile: file, Timeout: -time.Second},
		"Parallel is -1":               {ExcludeFile: file, Parallel: -1},
		"HDFSExcludeFile is empty":     {ExcludeFile: file, Power: &Power{On: hook, Off: hook}},
		"want both":                    {ExcludeFile: file, Power: &Power{HDFSExcludeFile: file, Off: hook}},
		"XML or JSON":                  {ExcludeFile: file, Power: inJSON},
	} {
		_, err := New(config)
		require.ErrorIs(t, err, loadmodel.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	_, err := New(Config{ExcludeFile: c.path("missing")})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	_, err = new(Actuator).Nodes(t.Context())
	assert.Error(t, err)
}

// One loop sleeps a node. Its successor samples this machine through ssh, with a
// high mark that any machine exceeds, and wakes the node again.
func TestLoopDrivesTheClusterOverSSH(t *testing.T) {
	c := newCluster(t).overSSH()
	runUntil := func(settings loadmodel.Settings, source loadmodel.Source, done func() bool) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var errs []error
		loop := loadmodel.Loop{Source: source, Actuator: c.actuator(), Settings: settings}
		loop.Period = 20 * time.Millisecond
		loop.Observe = func(_ loadmodel.Decision, err error) {
			errs = append(errs, err)
			c.tick()
			if done() {
				cancel()
			}
		}
		require.ErrorIs(t, loop.Run(ctx), context.Canceled)
		require.NoError(t, errors.Join(errs...))
	}
	quick := loadmodel.Settings{Protected: []string{"node1", "node2"}, WakeCooldown: new(time.Duration)}
	runUntil(quick, idleSource{}, func() bool { return strings.Contains(c.nodes(), "node3 asleep") })

	remote := &procload.Source{SSH: c.config.SSH, Timeout: time.Minute}
	runUntil(loadmodel.Settings{High: 1e-6}, remote, func() bool { return strings.Contains(c.nodes(), "node3 active") })
}

type idleSource struct{}

func (idleSource) Sample(_ context.Context, hosts []string) ([]loadmodel.Sample, error) {
	samples := make([]loadmodel.Sample, len(hosts))
	for i, host := range hosts {
		samples[i] = loadmodel.Sample{Node: host, Time: time.Now()}
	}
	return samples, nil
}
