package slurm

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/slurmtest"
	"github.com/metasched/metasched/loadmodel"
)

// TestRealSlurm runs all its cases at once, each on a cluster of its own. They mostly wait for
// Slurm's timers, so the limit that t.Parallel sets by the processors would only slow them.
func TestRealSlurm(t *testing.T) {
	for name, value := range map[string]string{
		"SINFO_PARTITION": "gpu", "SINFO_FORMAT": "%N", "SINFO_SORT": "-N", "SLURM_TIME_FORMAT": "relative",
		"SQUEUE_USERS": "nobody", "SQUEUE_FORMAT": "%j", "SQUEUE_FORMAT2": "Name", "SQUEUE_ARRAY": "1",
		"SQUEUE_PRIORITY": "1",
	} {
		t.Setenv(name, value) // none of which may matter
	}
	var wg sync.WaitGroup
	wg.Go(func() { t.Run("an idle cluster shrinks", idleClusterShrinks) })
	wg.Go(func() { t.Run("a sleep fires no trigger", sleepFiresNoTrigger) })
	wg.Go(func() { t.Run("a job that lands before the order ends", lateJobFinishes) })
	wg.Go(func() { t.Run("a controller that is down does no harm", downControllerDoesNoHarm) })
	wg.Go(func() { t.Run("an operator's nodes are left alone", operatorsNodesAreLeftAlone) })
	wg.Go(func() { t.Run("a drain just before a sleep is kept", lateDrainIsKept) })
	wg.Go(func() { t.Run("a drain just before a wake is kept", lateDrainKeepsItsReason) })
	wg.Go(func() { t.Run("a drain outlasts an order that waits", drainOutlastsWaitingOrder) })
	wg.Go(func() { t.Run("a wake waits for the power-down to end", wakeWaitsForPowerDown) })
	wg.Go(func() { t.Run("old marks are understood", oldMarksAreUnderstood) })
	wg.Go(func() { t.Run("a short SuspendTime has its way", shortSuspendTimeHasItsWay) })
	wg.Go(func() { t.Run("power saving must be configured", powerSavingMustBeConfigured) })
	wg.Go(func() { t.Run("a node set is not taken for a node", nodeSetIsRefused) })
	wg.Go(func() { t.Run("Slurm picks an awake node", slurmPicksAnAwakeNode) })
	for _, s := range scenes {
		wg.Go(func() { t.Run("the output for "+s.name, func(t *testing.T) { s.playOnRealSlurm(t) }) })
	}
	wg.Wait()
}

// drive returns a new controller's driver.
func drive(t *testing.T, server *slurmtest.Cluster) driver {
	t.Helper()
	c, err := New(Config{File: server.File})
	require.NoError(t, err)
	return driver{c, t}
}

func start(t *testing.T, lines ...string) (*slurmtest.Cluster, driver) {
	t.Helper()
	server := slurmtest.Start(t, lines...)
	return server, drive(t, server)
}

func reserve(server *slurmtest.Cluster, name, start, nodes string) {
	server.Run("scontrol", "create", "reservation", "ReservationName="+name, "StartTime="+start, "Nodes="+nodes,
		"Duration=10", "Users=root", "Flags=MAINT")
}

// beforeNextOrder lets something happen between the last look and the order.
func (d driver) beforeNextOrder(event func()) {
	run := d.run
	d.run = func(ctx context.Context, argv ...string) (string, error) {
		if argv[1] == "update" {
			d.run = run
			event()
		}
		return run(ctx, argv...)
	}
}

// loop runs a controller that has no delays until the test ends.
func (d driver) loop(settings loadmodel.Settings) {
	none := new(time.Duration)
	settings.Patience = none
	settings.SleepCooldown = none
	settings.WakeCooldown = none
	ctx := d.t.Context()
	loop := loadmodel.Loop{Source: d.Cluster, Actuator: d.Cluster, Settings: settings, Period: 500 * time.Millisecond}
	loop.Observe = func(_ loadmodel.Decision, err error) { assert.True(d.t, err == nil || ctx.Err() != nil, err) }
	var wg sync.WaitGroup
	wg.Go(func() { assert.ErrorIs(d.t, loop.Run(ctx), context.Canceled) })
	d.t.Cleanup(wg.Wait)
}

func idleClusterShrinks(t *testing.T) {
	server := slurmtest.Start(t)
	c, err := New(Config{File: server.File, Partitions: []string{"main"}})
	require.NoError(t, err)
	driver{c, t}.loop(loadmodel.Settings{Protected: []string{"n1"}})
	server.AwaitState("idle+powered_down", "n2", "n3", "n4")
	assert.ElementsMatch(t, []string{"suspend n2", "suspend n3", "suspend n4"}, server.Switched())

	// No job waits, so Slurm has no cause to wake a node. The controller has.
	server.Submit("-w", "n1", "-c2", "--mem=2000")
	server.Await("the load to wake a node", func() bool { return len(server.Switched()) > 3 })
	assert.Contains(t, server.Switched()[3], "resume")
}

func sleepFiresNoTrigger(t *testing.T) {
	server, d := start(t)
	program := filepath.Join(filepath.Dir(server.File), "trigger")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"$1\" >\"$0.log\"\n"), 0o700))
	server.Run("strigger", "--set", "--node", "--drained", "--program="+program)
	d.must(loadmodel.Sleep, "n2")
	assert.Equal(t, "none", server.Reason("n2"))

	server.Update("n3", "State=DRAIN", "Reason=to fire the trigger")
	var drained []byte
	server.Await("the trigger", func() bool {
		drained, _ = os.ReadFile(program + ".log")
		return len(drained) > 0
	})
	assert.Equal(t, "n3\n", string(drained))
}

func lateJobFinishes(t *testing.T) {
	server, d := start(t)
	var running, suspended string
	d.beforeNextOrder(func() {
		running = server.Submit("-w", "n2")
		suspended = server.Submit("-w", "n3")
		server.AwaitStart(running)
		server.AwaitStart(suspended)
		server.Run("scontrol", "suspend", suspended)
	})
	d.must(loadmodel.Sleep, "n1", "n2", "n3")
	server.AwaitState("idle+powered_down", "n1")
	assert.Equal(t, states{"n1": asleep, "n2": active, "n3": active, "n4": active}, d.states())
	assert.Equal(t, []string{"n2", "n3"}, d.keptAwake())
	assert.Equal(t, []string{"suspend n1"}, server.Switched())

	second := server.Submit("-w", "n2") // the node is not drained
	server.AwaitStart(second)
	server.Run("scontrol", "resume", suspended)
	for _, job := range []string{running, second, suspended} {
		server.Finish(job)
	}
	server.AwaitState("idle+powered_down", "n2", "n3")
	assert.Equal(t, states{"n1": asleep, "n2": asleep, "n3": asleep, "n4": active}, d.states())
}

func downControllerDoesNoHarm(t *testing.T) {
	server, first := start(t)
	first.must(loadmodel.Sleep, "n3", "n4")
	server.Update("n2", "State=POWER_DOWN")
	server.AwaitState("idle+powered_down", "n2", "n3", "n4")
	server.Submit("--gres=gpu:1")
	server.AwaitState("mixed", "n4")

	second := drive(t, server)
	assert.Equal(t, states{"n1": active, "n2": asleep, "n3": asleep, "n4": active}, second.states())
	server.Break("n3")
	second.must(loadmodel.Wake, "n2", "n3")
	server.AwaitState("idle", "n2")
	assert.Equal(t, states{"n1": active, "n2": active, "n3": waking, "n4": active}, second.states())
}

func operatorsNodesAreLeftAlone(t *testing.T) {
	server, d := start(t)
	d.must(loadmodel.Sleep, "n1")
	server.AwaitState("idle+powered_down", "n1")
	require.Equal(t, states{"n1": asleep, "n2": active, "n3": active, "n4": active}, d.states())

	// The operator acts between the start of the period and its decisions.
	const reason = "fan|n[1-4]\nn9|main|up|idle|metasched|"
	server.Update("n1,n2", "State=DRAIN", "Reason="+reason)
	reserve(server, "a\nb Nodes=n4", "now+30minutes", "n3")
	require.ErrorContains(t, d.try(loadmodel.Wake, "n1"), `node "n1": its state is idle+drain+powered_down`)
	err := d.try(loadmodel.Sleep, "n2", "n3", "n4")
	require.ErrorContains(t, err, `will not sleep node "n2": its state is idle+drain, with reason "fan|n[1-4]\nn9|`)
	require.ErrorContains(t, err, `will not sleep node "n3": it is in a reservation`)

	server.AwaitState("idle+powered_down", "n4")
	assert.Equal(t, states{"n4": asleep}, d.hold())
	assert.Equal(t, []string{"suspend n1", "suspend n4"}, server.Switched())
	assert.Equal(t, reason, server.Reason("n2"))
}

const awkwardReason = `"disk" State=DOWN; $(reboot) n[1-4] "3"`

func drain(server *slurmtest.Cluster, node string) {
	server.Update(node, "State=DRAIN", `Reason="`+awkwardReason+`"`)
}

func lateDrainIsKept(t *testing.T) {
	server, d := start(t, "SuspendTimeout=5")
	d.beforeNextOrder(func() { drain(server, "n1") })
	d.must(loadmodel.Sleep, "n1")
	server.AwaitState("idle+drain+powered_down", "n1") // with no further call
	assert.Equal(t, awkwardReason, server.Reason("n1"))
}

func lateDrainKeepsItsReason(t *testing.T) {
	server, d := start(t, "SlurmctldParameters=power_save_min_interval=6")
	d.must(loadmodel.Sleep, "n1")
	server.AwaitState("idle+powered_down", "n1") // so Slurm carries out the next order in six seconds
	d.beforeNextOrder(func() { drain(server, "n1") })
	d.must(loadmodel.Wake, "n1")
	server.AwaitState("idle+drain", "n1")
	d.hold()
	assert.Equal(t, awkwardReason, server.Reason("n1"))
}

func drainOutlastsWaitingOrder(t *testing.T) {
	server, first := start(t)
	var job string
	first.beforeNextOrder(func() {
		job = server.Submit("-w", "n2")
		server.AwaitStart(job)
	})
	first.must(loadmodel.Sleep, "n2")

	second := drive(t, server)
	second.hold()
	drain(server, "n2")
	require.Error(t, second.try(loadmodel.Wake, "n2"))
	server.Finish(job)
	server.Await("the drain to be restored", func() bool {
		require.NotContains(t, second.hold(), "n2")
		return server.State("n2") == "idle+drain+powered_down"
	})
	assert.Equal(t, awkwardReason, server.Reason("n2"))
}

func wakeWaitsForPowerDown(t *testing.T) {
	server, d := start(t, "SuspendTimeout=8")
	d.must(loadmodel.Sleep, "n1")
	d.must(loadmodel.Wake, "n1")
	assert.Equal(t, waking, d.states()["n1"])
	server.Await("n1 to wake", func() bool { return d.hold()["n1"] == active })
	assert.Equal(t, []string{"suspend n1", "resume n1"}, server.Switched())
}

// oldMarksAreUnderstood gives the orders that earlier versions gave.
func oldMarksAreUnderstood(t *testing.T) {
	server, d := start(t, "SuspendTimeout=5")
	job := server.Submit("-w", "n3")
	server.AwaitStart(job)
	server.Update("n[1-3]", "State=POWER_DOWN_ASAP", "Reason=metasched")
	server.AwaitState("idle+powering_down", "n2")
	server.Update("n2", "State=POWER_UP", "Reason=metasched: waking")
	assert.Equal(t, states{"n1": asleep, "n2": waking, "n3": draining, "n4": active}, d.hold())

	server.Finish(job)
	server.Await("n2 to wake", func() bool { return d.hold()["n2"] == active })
	server.AwaitState("idle+powered_down", "n1", "n3")
	d.must(loadmodel.Wake, "n1", "n3")
	server.AwaitState("idle", "n1", "n3")
	assert.Equal(t, "none", server.Reason("n2"))
	assert.Empty(t, d.keptAwake())
}

func shortSuspendTimeHasItsWay(t *testing.T) {
	server, d := start(t, "SuspendTime=15")
	server.Update("n1", "State=DRAIN", "Reason=fan")
	require.Len(t, d.hold(), 3)
	server.Await("Slurm to suspend every node", func() bool { return len(d.hold()) == 0 })
	server.AwaitState("idle+drain+powered_down", "n1")
	assert.Equal(t, withheldReason, d.leftAlone()["n2"])

	server.Submit("-w", "n4")
	server.Await("the job to end the pause", func() bool { return d.hold()["n2"] == asleep })
}

func powerSavingMustBeConfigured(t *testing.T) {
	_, d := start(t, "SuspendTime=INFINITE")
	_, err := d.Nodes(t.Context())
	require.ErrorContains(t, err, "slurm: power saving is not configured: slurm.conf has no finite SuspendTime")

	_, d = start(t, "SuspendTime=INFINITE",
		"PartitionName=saving Nodes=n[1-2] SuspendTime=9999", "PartitionName=always Nodes=n2 SuspendTime=INFINITE")
	assert.Equal(t, []string{"n2", "n3", "n4"}, d.keptAwake())
}

func nodeSetIsRefused(t *testing.T) {
	_, d := start(t, "NodeSet=logins Nodes=n[1-2]", "SuspendExcNodes=logins")
	require.ErrorContains(t, d.try(loadmodel.Sleep, "n1"), `SuspendExcNodes has "logins", want names of nodes`)
}

// Spare nodes help only if Slurm prefers them to sleeping ones. It must also read | before & here.
func slurmPicksAnAwakeNode(t *testing.T) {
	server, d := start(t)
	d.must(loadmodel.Sleep, "n3")
	server.AwaitState("idle+powered_down", "n3")
	job := server.Submit("-C", "old|new&new")
	server.AwaitStart(job)
	assert.Equal(t, "n4", server.Run("squeue", "-h", "-j", job, "-o", "%N"))
}
