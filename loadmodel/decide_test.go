package loadmodel_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/loadmodel"
)

// A host is a node with its use. It has as much memory as processors, and uses as much.
type host struct {
	name           string
	state          loadmodel.State
	cpus, gpus     float64
	cpuUse, gpuUse float64
	idleWatts      float64
	unsampled      bool
}

const (
	active   = loadmodel.Active
	draining = loadmodel.Draining
	asleep   = loadmodel.Asleep
	waking   = loadmodel.Waking
)

func gpus(n float64) map[string]float64 { return map[string]float64{"gpu": n} }

func observation(now time.Time, hosts []host, waiting ...loadmodel.Job) loadmodel.Observation {
	o := loadmodel.Observation{Time: now, Waiting: waiting, QueueKnown: true}
	for _, h := range hosts {
		node := loadmodel.Node{Name: h.name, State: h.state, Capacity: loadmodel.Resources{CPU: h.cpus, Memory: h.cpus}}
		usage := loadmodel.Usage{CPU: h.cpuUse, Memory: h.cpuUse}
		if h.gpus > 0 {
			node.Capacity.Other, usage.Other = gpus(h.gpus), gpus(h.gpuUse)
		}
		if h.idleWatts > 0 {
			node.Power = &loadmodel.PowerModel{Idle: &h.idleWatts, Full: 2 * h.idleWatts}
		}
		o.Nodes = append(o.Nodes, node)
		if (h.state == active || h.state == draining) && !h.unsampled {
			o.Samples = append(o.Samples, loadmodel.Sample{Node: h.name, Time: now, Usage: usage})
		}
	}
	return o
}

// alike returns copies of a host, numbered after its name.
func alike(count int, h host) []host {
	hosts := slices.Repeat([]host{h}, count)
	for i := range hosts {
		hosts[i].name = fmt.Sprintf("%s%04d", h.name, i)
	}
	return hosts
}

func texts(decisions []loadmodel.Decision) (texts []string) {
	for _, d := range decisions {
		texts = append(texts, d.String())
	}
	return texts
}

// named lists the nodes that the action is ordered for.
func named(decisions []loadmodel.Decision, action loadmodel.Action) (names []string) {
	for _, d := range decisions {
		if d.Action == action {
			names = append(names, d.Node)
		}
	}
	return names
}

// unbounded has no delays and no limit on drains.
func unbounded() loadmodel.Settings { return eager(loadmodel.Settings{DrainShare: new(1.0)}) }

func decideOnce(settings loadmodel.Settings, hosts []host, waiting ...loadmodel.Job) []loadmodel.Decision {
	return must(newRig(settings).Decide(observation(epoch, hosts, waiting...)))
}

func TestUnequalNodes(t *testing.T) {
	for name, c := range map[string]struct {
		hosts []host
		want  []string
	}{
		"a full small node is no high load": {
			[]host{{name: "a", state: active, cpus: 2, cpuUse: 1}, {name: "b", state: active, cpus: 64, cpuUse: 0.72}, {name: "c", state: asleep}},
			[]string{"hold: load is between the marks"},
		},
		"a large node stays although it is idler": {
			[]host{{name: "a", state: active, cpus: 64, cpuUse: 0.1}, {name: "b", state: active, cpus: 4, cpuUse: 0.5}},
			[]string{"sleep b: load is low"},
		},
		"the most watts a core sleep first": {
			[]host{
				{name: "a", state: active, cpus: 8, cpuUse: 0.4, idleWatts: 100},
				{name: "b", state: active, cpus: 4, cpuUse: 0.5, idleWatts: 80},
				{name: "c", state: active, cpus: 4, cpuUse: 0.4, idleWatts: 40},
			},
			[]string{"sleep b: load is low"},
		},
		"an idle node sleeps before a dearer busy one": {
			[]host{{name: "a", state: active, cpus: 4, cpuUse: 0.5, idleWatts: 200}, {name: "b", state: active, cpus: 4, idleWatts: 50}},
			[]string{"sleep b: load is low"},
		},
		"an empty node sleeps before one with a small job": {
			[]host{{name: "a", state: active, cpus: 64, gpus: 4, cpuUse: 2.0 / 64}, {name: "b", state: active, cpus: 64}},
			[]string{"sleep b: load is low"},
		},
		"the fewest watts a core wake first, until the load is under the mark": {
			[]host{
				{name: "a", state: active, cpus: 64, cpuUse: 0.9},
				{name: "b", state: asleep, cpus: 8, idleWatts: 200},
				{name: "c", state: asleep, cpus: 8, idleWatts: 100},
				{name: "d", state: asleep, cpus: 4, idleWatts: 30},
			},
			[]string{"wake d: load is high", "wake c: load is high"},
		},
		"a drain is recalled before a node is started": {
			[]host{{name: "a", state: active, cpuUse: 0.9}, {name: "b", state: asleep}, {name: "c", state: draining}},
			[]string{"wake c: load is high"},
		},
		"busy GPUs are not idle": {
			[]host{{name: "a", state: active, gpus: 4, gpuUse: 1}, {name: "b", state: active, cpuUse: 0.2}},
			[]string{"sleep b: load is low"},
		},
		"busy GPUs sleep last, whatever they draw": {
			[]host{{name: "a", state: active, gpus: 4, gpuUse: 0.2, idleWatts: 900}, {name: "b", state: active, gpus: 4, cpuUse: 0.5, idleWatts: 50}},
			[]string{"sleep b: load is low"},
		},
		"idle GPUs sleep first": {
			[]host{{name: "a", state: active}, {name: "b", state: active, gpus: 4}},
			[]string{"sleep b: load is low"},
		},
		"busy GPUs wake GPUs": {
			[]host{{name: "a", state: active, gpus: 4, gpuUse: 1}, {name: "b", state: asleep}, {name: "c", state: asleep, gpus: 4}},
			[]string{"wake c: load is high"},
		},
		"busy processors wake no GPUs": {
			[]host{{name: "a", state: active, cpuUse: 1}, {name: "b", state: asleep, gpus: 4}, {name: "c", state: asleep}},
			[]string{"wake c: load is high"},
		},
	} {
		assert.Equal(t, c.want, texts(decideOnce(unbounded(), c.hosts)), name)
	}
}

func TestWithoutAQueueOneNodeWithEachResourceIsAwake(t *testing.T) {
	decide := func(hosts ...host) []string {
		o := observation(epoch, hosts)
		o.QueueKnown = false
		return texts(must(newRig(unbounded()).Decide(o)))
	}
	assert.Equal(t, []string{"sleep b: load is low", "sleep a: load is low"},
		decide(host{name: "a", state: active}, host{name: "b", state: active, gpus: 1}, host{name: "c", state: active, gpus: 1}))
	assert.Equal(t, []string{"wake b: too few nodes are awake"}, decide(host{name: "a", state: active}, host{name: "b", state: asleep, gpus: 1}))
}

func TestResourcesMayComeAndGo(t *testing.T) {
	r := newRig(unbounded())
	spare := host{name: "b", state: asleep, gpus: 8}
	for _, c := range []struct {
		gpus float64
		want string
	}{{0, "hold: the fewest nodes allowed are awake"}, {4, "wake b: load is high"}, {0, "hold: the fewest nodes allowed are awake"}} {
		r.now = r.now.Add(time.Hour)
		o := observation(r.now, []host{{name: "a", state: active, gpus: c.gpus, gpuUse: 1}, spare})
		assert.Equal(t, []string{c.want}, texts(must(r.Decide(o))))
	}
}

func TestShrinkingIsInBoundedBatches(t *testing.T) {
	for _, c := range []struct {
		settings loadmodel.Settings
		draining int
		use      float64
		want     int
	}{
		{loadmodel.Settings{}, 0, 0.1, 50},
		{loadmodel.Settings{}, 20, 0.1, 30},
		{loadmodel.Settings{MaxDraining: 3}, 0, 0.1, 3},
		{loadmodel.Settings{DrainShare: new(1.0), MinAwake: 900}, 0, 0.1, 100},
		{loadmodel.Settings{DrainShare: new(1.0)}, 0, 0.1, 866}, // 134 are the fewest that hold 100 below 75%
	} {
		hosts := append(alike(1000-c.draining, host{name: "a", state: active, cpuUse: c.use}), alike(c.draining, host{name: "d", state: draining})...)
		assert.Len(t, named(decideOnce(eager(c.settings), hosts), loadmodel.Sleep), c.want)
	}
}

func TestRepairsDoNotHoldUpSleeps(t *testing.T) {
	settings := unbounded()
	settings.Protected = []string{"c", "d"}
	hosts := []host{{name: "a", state: active}, {name: "b", state: active}, {name: "c", state: asleep}, {name: "d", state: asleep}}
	assert.Equal(t, []string{"wake c: the node is protected", "wake d: the node is protected", "sleep a: load is low"}, texts(decideOnce(settings, hosts)))
}

func TestEveryFailedWakeOfABatchIsReplaced(t *testing.T) {
	r := newRig(unbounded())
	hosts := append(alike(10, host{name: "a", state: active, cpuUse: 0.9}), alike(4, host{name: "s", state: asleep})...)
	assert.Equal(t, []string{"s0000", "s0001"}, named(must(r.Decide(observation(epoch, hosts))), loadmodel.Wake))
	assert.Equal(t, []string{"s0002", "s0003"}, named(must(r.Decide(observation(epoch.Add(period), hosts))), loadmodel.Wake))
}

func TestBadObservationIsRefusedAndChangesNothing(t *testing.T) {
	r := newRig(unbounded())
	hosts := []host{{name: "a", state: active, gpus: 1}, {name: "b", state: active}}
	for want, spoil := range map[string]func(*loadmodel.Observation){
		`CPU in the Capacity of node "a" is -1`:        func(o *loadmodel.Observation) { o.Nodes[0].Capacity.CPU = -1 },
		`Memory in the Capacity of node "a" is +Inf`:   func(o *loadmodel.Observation) { o.Nodes[0].Capacity.Memory = math.Inf(1) },
		`"gpu" in the Capacity of node "b" is NaN`:     func(o *loadmodel.Observation) { o.Nodes[1].Capacity.Other = gpus(math.NaN()) },
		`Full in the Power of node "a" is 10, want`:    func(o *loadmodel.Observation) { o.Nodes[0].Power = &loadmodel.PowerModel{Full: 10} },
		`"gpu" of node "a" is 80, want a fraction`:     func(o *loadmodel.Observation) { o.Samples[0].Usage.Other = gpus(80) },
		`node "b" uses "gpu", which is not in its`:     func(o *loadmodel.Observation) { o.Samples[1].Usage.Other = gpus(1) },
		`Nodes of job "j" is -1`:                       func(o *loadmodel.Observation) { o.Waiting[0].Nodes = -1 },
		`Count of job "j" is -1`:                       func(o *loadmodel.Observation) { o.Waiting[0].Count = -1 },
		`"gpu" in the Demand of job "j" is -2, want a`: func(o *loadmodel.Observation) { o.Waiting[0].Demand.Other = gpus(-2) },
	} {
		o := observation(epoch.Add(time.Hour), hosts, loadmodel.Job{Name: "j"})
		spoil(&o)
		_, err := r.Decide(o)
		require.ErrorIs(t, err, loadmodel.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, []string{"sleep a: load is low"}, texts(must(r.Decide(observation(epoch, hosts)))))
}

func drawHosts(t *rapid.T, count int) []host {
	hosts := alike(count, host{name: "n"})
	for i := range hosts {
		h := &hosts[i]
		h.state = rapid.SampledFrom([]loadmodel.State{active, active, active, active, draining, asleep, asleep, waking}).Draw(t, "state")
		h.cpus, h.gpus = float64(int(4)<<(i%3)), float64(i%4/3*4)
		h.idleWatts = float64(i % 5 * 40)
		if h.state == active || h.state == draining {
			quarters := rapid.SampledFrom([]float64{0, 0, 0.25, 0.5, 1})
			h.cpuUse, h.gpuUse = quarters.Draw(t, "cpu"), quarters.Draw(t, "gpu")
			h.unsampled = rapid.IntRange(0, 19).Draw(t, "unsampled") == 7
		}
	}
	return hosts
}

// With every feature on, a plain sum must find room for all the work after any batch of sleeps.
func TestNoBatchIsUnsafe(t *testing.T) {
	var sleeps int
	proptest.Check(t, func(t *rapid.T) {
		settings := loadmodel.Settings{MinAwake: 2, DrainShare: new(0.5), Protected: []string{"n0001"}, Recurrence: new(time.Duration)}
		highestLoad := 1.0
		if rapid.Bool().Draw(t, "marks") {
			settings.Headroom = new(0.0)
			highestLoad = 0.75
		}
		r := newRig(settings)
		hosts := drawHosts(t, 24)
		for range 6 {
			r.now = r.now.Add(10 * time.Minute)
			if rapid.IntRange(0, 3).Draw(t, "change") == 0 {
				hosts = drawHosts(t, 24)
			}
			decisions := must(r.Decide(observation(r.now, hosts, drawJobs(t, 2)...)))
			actions := map[string]loadmodel.Action{}
			for _, d := range decisions {
				require.NotContains(t, actions, d.Node)
				require.True(t, d.Action != loadmodel.Hold || len(decisions) == 1)
				actions[d.Node] = d.Action
			}
			var left, leaving, working int
			var cpuWork, gpuWork, cpuRoom, gpuRoom float64
			var gpuSlept bool
			for _, h := range hosts {
				require.False(t, actions[h.name] == loadmodel.Wake && h.state == active)
				if h.state == active || h.state == draining {
					if working++; h.unsampled {
						h.cpuUse, h.gpuUse = 1, 1
					}
					cpuWork, gpuWork = cpuWork+h.cpus*h.cpuUse, gpuWork+h.gpus*h.gpuUse
				}
				switch {
				case actions[h.name] == loadmodel.Sleep:
					require.True(t, h.state == active && !h.unsampled && h.name != "n0001")
					leaving++
					gpuSlept = gpuSlept || h.gpus > 0
				case h.state == active:
					left, cpuRoom, gpuRoom = left+1, cpuRoom+h.cpus, gpuRoom+h.gpus
				}
			}
			if sleeps += leaving; leaving > 0 {
				require.GreaterOrEqual(t, left, 2)
				require.LessOrEqual(t, leaving, working/2)
				require.LessOrEqual(t, cpuWork, highestLoad*cpuRoom+1e-9)
				require.True(t, !gpuSlept || gpuWork <= highestLoad*gpuRoom+1e-9)
			}
		}
	})
	assert.Greater(t, sleeps, 50, "the property must be put to the test")
}

func TestABatchTakesTheIdlestNodesInOrder(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		hosts := alike(rapid.IntRange(20, 300).Draw(t, "nodes"), host{name: "n", state: active})
		for i := range hosts {
			hosts[i].cpuUse = float64(rapid.IntRange(0, 30).Draw(t, "use")) / 100
		}
		o := observation(epoch, hosts)
		if rapid.Bool().Draw(t, "shuffled") {
			o.Samples = rapid.Permutation(o.Samples).Draw(t, "samples")
		}
		slices.SortStableFunc(hosts, func(a, b host) int { return cmp.Compare(a.cpuUse, b.cpuUse) })
		var want []string
		for _, h := range hosts[:len(hosts)/4] {
			want = append(want, h.name)
		}
		require.Equal(t, want, named(must(newRig(eager(loadmodel.Settings{DrainShare: new(0.25)})).Decide(o)), loadmodel.Sleep))
	})
}

func TestASmallerNodeTakesThePlaceOfOneThatNoLongerFits(t *testing.T) {
	hosts := append(alike(3, host{name: "large", state: active, cpus: 8, cpuUse: 0.3}), host{name: "small", state: active, cpus: 2, cpuUse: 0.5})
	assert.Equal(t, []string{"large0000", "small"}, named(decideOnce(eager(loadmodel.Settings{MaxDraining: 2}), hosts), loadmodel.Sleep))
}
