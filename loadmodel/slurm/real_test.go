package slurm_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/slurmtest"
	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/slurm"
)

// TestRealSlurm runs all its cases at once, each on a cluster of its own. They mostly wait for
// Slurm's timers, so the limit that t.Parallel sets by the processors would only slow them.
func TestRealSlurm(t *testing.T) {
	for name, value := range map[string]string{
		"SINFO_PARTITION": "gpu", "SINFO_FORMAT": "%N", "SINFO_SORT": "-N", "SLURM_TIME_FORMAT": "relative",
		"SQUEUE_USERS": "nobody", "SQUEUE_FORMAT": "%j", "SQUEUE_FORMAT2": "Name", "SQUEUE_ARRAY": "1", "SQUEUE_PRIORITY": "1",
	} {
		t.Setenv(name, value) // none of which may matter
	}
	var wg sync.WaitGroup
	wg.Go(func() { t.Run("an idle cluster shrinks", idleClusterShrinks) })
	wg.Go(func() { t.Run("a waiting GPU job gets the GPU node back", gpuJobGetsItsNodeBack) })
	wg.Go(func() { t.Run("a busy node finishes its job first", busyNodeFinishesFirst) })
	wg.Go(func() { t.Run("the controller waits for a busy node to empty", controllerWaitsForBusyNodes) })
	wg.Go(func() { t.Run("a controller that is down does no harm", downControllerDoesNoHarm) })
	wg.Go(func() { t.Run("an operator's nodes are left alone", operatorsNodesAreLeftAlone) })
	wg.Go(func() { t.Run("an operator's drain outlasts ours", operatorsDrainOutlastsOurs) })
	wg.Go(func() { t.Run("a wake waits for the power-down to end", wakeWaitsForPowerDown) })
	wg.Go(func() { t.Run("a recalled node takes work and is ours", recalledNodeStaysOurs) })
	wg.Go(func() { t.Run("Slurm's own power saving has its way", slurmsPowerSavingHasItsWay) })
	wg.Go(func() { t.Run("load and waiting jobs are what Slurm has", loadAndWaitingJobs) })
	wg.Go(func() { t.Run("power saving must be configured", powerSavingMustBeConfigured) })
	wg.Wait()
}

type states = map[string]loadmodel.State

const (
	active   = loadmodel.Active
	draining = loadmodel.Draining
	asleep   = loadmodel.Asleep
	waking   = loadmodel.Waking
)

// A driver works a Cluster by hand.
type driver struct {
	*slurm.Cluster
	t *testing.T
}

func drive(t *testing.T, config slurm.Config) driver {
	t.Helper()
	c, err := slurm.New(config)
	require.NoError(t, err)
	return driver{c, t}
}

func start(t *testing.T, lines ...string) (*slurmtest.Cluster, driver) {
	t.Helper()
	server := slurmtest.Start(t, lines...)
	return server, drive(t, slurm.Config{File: server.File})
}

func (d driver) states() states {
	nodes, err := d.Nodes(d.t.Context())
	require.NoError(d.t, err)
	found := states{}
	for _, n := range nodes {
		require.NotContains(d.t, found, n.Name)
		found[n.Name] = n.State
	}
	return found
}

func (d driver) try(action loadmodel.Action, nodes ...string) error {
	var decisions []loadmodel.Decision
	for _, name := range nodes {
		decisions = append(decisions, loadmodel.Decision{Action: action, Node: name})
	}
	return d.ApplyAll(d.t.Context(), decisions)
}

func (d driver) must(action loadmodel.Action, nodes ...string) {
	d.t.Helper()
	require.NoError(d.t, d.try(action, nodes...))
}

// hold is a period in which nothing is decided.
func (d driver) hold() states {
	found := d.states()
	require.NoError(d.t, d.Apply(d.t.Context(), loadmodel.Decision{}))
	return found
}

// loop runs a controller that has no delays until the test ends. The func that it returns lists its actions so far.
func (d driver) loop(settings loadmodel.Settings) (actions func() []string) {
	var (
		mu    sync.Mutex
		taken []string
		wg    sync.WaitGroup
		none  time.Duration
	)
	settings.Patience, settings.SleepCooldown, settings.WakeCooldown = &none, &none, &none
	ctx := d.t.Context()
	loop := loadmodel.Loop{Source: d.Cluster, Actuator: d.Cluster, Settings: settings, Period: 500 * time.Millisecond}
	loop.Observe = func(decision loadmodel.Decision, err error) {
		mu.Lock()
		defer mu.Unlock()
		assert.True(d.t, err == nil || ctx.Err() != nil, err)
		if decision.Action != loadmodel.Hold {
			taken = append(taken, decision.String())
		}
	}
	wg.Go(func() { assert.ErrorIs(d.t, loop.Run(ctx), context.Canceled) })
	d.t.Cleanup(wg.Wait)
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(taken)
	}
}

func idleClusterShrinks(t *testing.T) {
	server, d := start(t)
	d.loop(loadmodel.Settings{Protected: []string{"n1"}})
	server.AwaitState("idle+powered_down", "n2", "n3", "n4")
	assert.ElementsMatch(t, []string{"suspend n2", "suspend n3", "suspend n4"}, server.Switched())

	// No job waits, so Slurm has no cause to wake a node. The controller has.
	server.Submit("-w", "n1", "-c2", "--mem=2000")
	server.Await("the load to wake a node", func() bool { return len(server.Switched()) > 3 })
	assert.Contains(t, server.Switched()[3], "resume")
}

// Slurm wakes a powered-down node for a job by itself. It never recalls a draining one, so this wake is the controller's.
func gpuJobGetsItsNodeBack(t *testing.T) {
	server, d := start(t)
	long := server.Submit("-w", "n4")
	server.AwaitStart(long)
	d.must(loadmodel.Sleep, "n4")
	job := server.Submit("--gres=gpu:a100:1")
	server.Await("Slurm to turn the job down", func() bool { return server.Run("squeue", "-h", "-j", job, "-o", "%r") != "None" })
	require.Equal(t, "PENDING", server.JobState(job))

	actions := drive(t, slurm.Config{File: server.File}).loop(loadmodel.Settings{MinAwake: 3, Protected: []string{"n1", "n2", "n3"}})
	server.AwaitStart(job)
	server.Await("the wake to be observed", func() bool { return len(actions()) > 0 })
	assert.Equal(t, "wake n4: a job is waiting ("+job+")", actions()[0])
	assert.Equal(t, "RUNNING", server.JobState(long))
}

func busyNodeFinishesFirst(t *testing.T) {
	server, d := start(t)
	require.Equal(t, active, d.states()["n2"])
	// Both jobs land after the controller has seen the nodes idle.
	running, suspended := server.Submit("-w", "n2"), server.Submit("-w", "n3")
	server.AwaitStart(running)
	server.AwaitStart(suspended)
	server.Run("scontrol", "suspend", suspended)

	d.must(loadmodel.Sleep, "n1", "n2", "n3")
	server.AwaitState("idle+powered_down", "n1")
	assert.Equal(t, states{"n1": asleep, "n2": draining, "n3": draining, "n4": active}, d.states())
	assert.Equal(t, []string{"suspend n1"}, server.Switched())

	server.Run("scontrol", "resume", suspended)
	server.Finish(running)
	server.Finish(suspended)
	server.AwaitState("idle+powered_down", "n2", "n3")
	assert.Equal(t, states{"n1": asleep, "n2": asleep, "n3": asleep, "n4": active}, d.states())
}

// An order to power down cannot be taken back, so a node with a job must get none.
func controllerWaitsForBusyNodes(t *testing.T) {
	server, d := start(t)
	running, suspended := server.Submit("-w", "n2"), server.Submit("-w", "n3")
	server.AwaitStart(running)
	server.AwaitStart(suspended)
	server.Run("scontrol", "suspend", suspended)
	late := loadmodel.Decision{Action: loadmodel.Sleep, Node: "n2", Reason: loadmodel.LoadLow}
	require.ErrorContains(t, d.Apply(t.Context(), late), `will not sleep node "n2": it has been given a job`)

	actions := d.loop(loadmodel.Settings{Protected: []string{"n4"}, MaxDraining: 3})
	server.AwaitState("idle+powered_down", "n1")
	assert.Equal(t, []string{"sleep n1: load is low"}, actions())
	server.Finish(running)
	server.AwaitState("idle+powered_down", "n2")
	assert.Equal(t, "SUSPENDED", server.JobState(suspended))
	assert.NotContains(t, server.State("n3"), "power")
}

func downControllerDoesNoHarm(t *testing.T) {
	server, first := start(t)
	job := server.Submit("-w", "n2")
	server.AwaitStart(job)
	first.must(loadmodel.Sleep, "n2", "n3", "n4")

	// With no controller, the drain ends, and Slurm wakes a node for a job.
	server.Finish(job)
	server.AwaitState("idle+powered_down", "n2", "n3", "n4")
	server.Submit("--gres=gpu:1")
	server.AwaitState("mixed", "n4")
	server.Run("scontrol", "reconfigure")

	second := drive(t, slurm.Config{File: server.File})
	assert.Equal(t, states{"n1": active, "n2": asleep, "n3": asleep, "n4": active}, second.states())
	second.must(loadmodel.Wake, "n2", "n3")
	server.AwaitState("idle", "n2", "n3")
}

func operatorsNodesAreLeftAlone(t *testing.T) {
	server, d := start(t)
	d.must(loadmodel.Sleep, "n1")
	server.AwaitState("idle+powered_down", "n1")
	require.Equal(t, states{"n1": asleep, "n2": active, "n3": active, "n4": active}, d.states())

	// The operator acts between the controller's look and its order.
	const reason = "fan|n[1-4]\nn9|main|up|idle|metasched|"
	server.Run("scontrol", "update", "NodeName=n1,n2", "State=DRAIN", "Reason="+reason)
	server.Run("scontrol", "create", "reservation", "ReservationName=a\nb Nodes=n4", "StartTime=now+30minutes", "Duration=10", "Nodes=n3", "Users=root", "Flags=MAINT")
	require.ErrorContains(t, d.try(loadmodel.Wake, "n1"), `will not wake node "n1": its state is idle+drain+powered_down`)
	err := d.try(loadmodel.Sleep, "n2", "n3", "n4")
	require.ErrorContains(t, err, `will not sleep node "n2": its state is idle+drain, with reason "fan|n[1-4]\nn9|`)
	require.ErrorContains(t, err, `will not sleep node "n3": it is in a reservation`)

	server.AwaitState("idle+powered_down", "n4")
	assert.Equal(t, states{"n4": asleep}, d.hold())
	assert.Equal(t, []string{"suspend n1", "suspend n4"}, server.Switched())
	assert.Equal(t, reason, server.Run("sinfo", "-h", "-n", "n2", "-O", "Reason:"))
	assert.Equal(t, states{"n3": active, "n4": asleep}, drive(t, slurm.Config{File: server.File, ReservationLead: time.Minute}).states())
}

func operatorsDrainOutlastsOurs(t *testing.T) {
	server, d := start(t)
	job := server.Submit("-w", "n2")
	server.AwaitStart(job)
	d.must(loadmodel.Sleep, "n2")
	const reason = `"disk" State=DOWN; $(reboot) n[1-4] "3"`
	server.Run("scontrol", "update", "NodeName=n2", "State=DRAIN", `Reason="`+reason+`"`)
	require.Error(t, d.try(loadmodel.Wake, "n2"))

	server.Finish(job)
	server.Await("the drain to be restored", func() bool {
		require.NotContains(t, d.hold(), "n2")
		return server.State("n2") == "idle+drain+powered_down"
	})
	assert.Equal(t, reason, server.Run("sinfo", "-h", "-n", "n2", "-O", "Reason:"))
}

func wakeWaitsForPowerDown(t *testing.T) {
	server, first := start(t, "SuspendTimeout=5")
	first.must(loadmodel.Sleep, "n1")
	server.Await("the power-down to begin", func() bool { return first.states()["n1"] == asleep })
	first.must(loadmodel.Wake, "n1")
	assert.Equal(t, waking, first.states()["n1"])

	second := drive(t, slurm.Config{File: server.File})
	server.Await("n1 to wake", func() bool {
		second.must(loadmodel.Wake, "n1")
		return second.hold()["n1"] == active
	})
	assert.Equal(t, []string{"suspend n1", "resume n1"}, server.Switched())
}

func recalledNodeStaysOurs(t *testing.T) {
	server, d := start(t)
	first := server.Submit("-w", "n2")
	server.AwaitStart(first)
	d.must(loadmodel.Sleep, "n2")
	d.must(loadmodel.Wake, "n2")
	second := server.Submit("-w", "n2")
	server.AwaitStart(second)
	assert.Equal(t, active, d.hold()["n2"])

	server.Finish(first)
	server.Finish(second)
	server.AwaitState("idle+powered_down", "n2")
	assert.Equal(t, asleep, d.hold()["n2"])
}

func slurmsPowerSavingHasItsWay(t *testing.T) {
	server, d := start(t, "SuspendExcNodes=n[1-1]:1,spare", "SuspendExcParts=gpu",
		"PartitionName=eager Nodes=n2 SuspendTime=3 ResumeTimeout=3")
	server.Break("n2")
	server.AwaitState("idle+powered_down", "n2")
	alone, err := d.LeftAlone(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		"n1": "it is in SuspendExcNodes", "n2": "its state is idle+powered_down", "n4": "it is in SuspendExcParts",
	}, alone)

	// Slurm tries to wake n2 for a job, and fails.
	server.Submit("-w", "n2")
	server.Await("n2 to be waking", func() bool { return d.hold()["n2"] == waking || strings.HasPrefix(server.State("n2"), "down") })
	server.Await("n2 to be down", func() bool { return strings.HasPrefix(server.State("n2"), "down") })
	require.ErrorContains(t, d.try(loadmodel.Wake, "n2"), "ResumeTimeout reached")
	assert.Equal(t, states{"n3": active}, d.hold())
}

func powerSavingMustBeConfigured(t *testing.T) {
	_, d := start(t, "SuspendTime=INFINITE")
	_, err := d.Nodes(t.Context())
	require.ErrorContains(t, err, "slurm: power saving is not configured: slurm.conf has no finite SuspendTime")

	_, d = start(t, "SuspendTime=INFINITE", "PartitionName=saving Nodes=n[1-2] SuspendTime=9999", "PartitionName=always Nodes=n2 SuspendTime=INFINITE")
	assert.Equal(t, states{"n1": active}, d.states())
}

func loadAndWaitingJobs(t *testing.T) {
	server, d := start(t)
	running := server.Submit("-p", "gpu", "-c4", "--mem=8000", "--gres=gpu:1")
	server.AwaitStart(running)
	nodes, err := d.Nodes(t.Context())
	require.NoError(t, err)
	require.Len(t, nodes, 4)
	assert.Equal(t, loadmodel.Resources{CPU: 16, Memory: 16000, Other: map[string]float64{"gpu": 2, "gpu:a100": 2}}, nodes[3].Capacity)
	samples, err := d.Sample(t.Context(), []string{"n1", "n4"})
	require.NoError(t, err)
	assert.Zero(t, samples[0].Usage)
	assert.Equal(t, loadmodel.Usage{CPU: 0.25, Memory: 0.5, Other: map[string]float64{"gpu": 0.5, "gpu:a100": 0.5}}, samples[1].Usage)

	server.Run("scontrol", "update", "NodeName=n[1-4]", "State=DRAIN", "Reason=so that jobs wait")
	type wanted struct {
		cpus, memory, gpus, a100s float64
		nodes                     int
		eligible                  string
	}
	want := map[string][]wanted{}
	for options, jobs := range map[string][]wanted{
		"-c3 --mem=2G":                        {{3, 2048, 0, 0, 1, "1234"}},
		"-N2 -n4 --mem-per-cpu=300 -x n[1,3]": {{2, 600, 0, 0, 2, "24"}},
		"-N3 -w n2":                           {{1, 100, 0, 0, 1, "2"}, {1, 100, 0, 0, 2, "134"}},
		"-p gpu --gres=gpu:a100:2":            {{1, 100, 2, 2, 1, "4"}},
		"-p gpu,main --gpus=2 -C new":         {{1, 100, 2, 0, 1, "34"}},
		"-n2 --gpus-per-task=1 -C old|new":    {{2, 200, 2, 0, 1, "1234"}},
		"--gres=gpu --cpus-per-gpu=3 --mem=5": {{3, 5, 1, 0, 1, "1234"}},
		"--exclusive":                         {{1, 100, 0, 0, 1, "1234"}},
		"--array=1-99:2%2":                    {{1, 100, 0, 0, 1, "1234"}, {1, 100, 0, 0, 1, "1234"}},
		"-C old|new&new":                      {{1, 100, 0, 0, 1, "34"}},
		"--array=1,4,9,16,25,36,49,64,81,100,121,144,169,196,225,256,289,324,361,400,441": slices.Repeat([]wanted{{1, 100, 0, 0, 1, "1234"}}, 21),
		"--hold":                          nil,
		"--begin=now+1hour":               nil,
		"--dependency=afterok:" + running: nil,
	} {
		id := server.Submit(append(strings.Fields(options), "--job-name=a|b\n1|N/A|Resources|n[1-4]")...)
		if jobs != nil {
			want[id] = jobs
		}
	}
	jobs, err := d.Waiting(t.Context())
	require.NoError(t, err)
	got := map[string][]wanted{}
	for _, job := range jobs {
		w := wanted{job.Demand.CPU, job.Demand.Memory, job.Demand.Other["gpu"], job.Demand.Other["gpu:a100"], job.Nodes, ""}
		for _, n := range nodes {
			if job.Eligible(n.Name) {
				w.eligible += n.Name[1:]
			}
		}
		got[job.Name] = append(got[job.Name], slices.Repeat([]wanted{w}, job.Count)...)
	}
	assert.Equal(t, want, got)

	// Slurm agrees that | comes before & here.
	server.Run("scancel", "--me", "--state=PENDING")
	server.Run("scontrol", "update", "NodeName=n[1-4]", "State=RESUME")
	server.AwaitState("idle", "n1", "n2", "n3")
	job := server.Submit("-C", "old|new&new")
	server.AwaitStart(job)
	assert.Contains(t, []string{"n3", "n4"}, server.Run("squeue", "-h", "-j", job, "-o", "%N"))
}
