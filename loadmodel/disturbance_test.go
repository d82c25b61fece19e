package loadmodel_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/internal/powersim"
	"github.com/metasched/metasched/loadmodel"
)

// periodic adds a job to a steady demand for the first part of every period.
func periodic(steady, job float64, length, every, duration time.Duration) powersim.Workload {
	return powersim.Workload{Duration: duration, Demand: func(at time.Duration) loadmodel.Usage {
		share := steady
		if at%every < length {
			share += job
		}
		return loadmodel.Usage{CPU: share, Memory: share}
	}}
}

func TestPeriodicJobsCauseNoFlapping(t *testing.T) {
	const minute = time.Minute
	for _, c := range []struct {
		job           float64
		length, every time.Duration
		recurrence    *time.Duration
	}{
		{1.0 / 16, minute, 5 * minute, nil},
		{0.3, minute, 10 * minute, nil},
		{0.1, 8 * minute, 15 * minute, nil},
		{0.3, 2 * minute, 20 * minute, nil},
		{0.3, 5 * minute, 60 * minute, new(time.Hour)},
	} {
		for _, single := range []bool{false, true} {
			config := powersim.Config{Single: single, Settings: loadmodel.Settings{Recurrence: c.recurrence}}
			timeline := must(powersim.Run(config, periodic(0.3, c.job, c.length, c.every, 8*time.Hour))).Timeline
			assert.LessOrEqual(t, actions(timeline[len(timeline)/2:]), 2, "%+v, single %v", c, single)
			assert.GreaterOrEqual(t, timeline[len(timeline)-1].Asleep, 2, "%+v, single %v", c, single)
		}
	}
}

func TestBurstsAreSatOutOnceOneHasPassedByItself(t *testing.T) {
	r := newRig(loadmodel.Settings{FilterScale: 1, MinAwake: 2})
	assert.Equal(t, "wake c: load is high", r.step("AAS", 0.85), "nothing is known of this load")
	r.after(time.Minute, "AAS", 0.7)
	assert.Equal(t, "hold: load is high, but may be a brief burst", r.after(time.Minute, "AAS", 0.85))
	assert.Equal(t, "hold: load is high, but may be a brief burst", r.after(6*time.Minute-period, "AAS", 0.94))
	assert.Equal(t, "wake c: load is high", r.step("AAS", 0.85), "it has lasted")
	r.after(time.Minute, "AAS", 0.7)
	assert.Equal(t, "wake c: load is high", r.after(time.Minute, "AAS", 0.96), "the nodes are saturated")
	r.after(time.Minute, "AAS", 0.7)
	r.after(6*time.Hour, "AAS", 0.7)
	assert.Equal(t, "wake c: load is high", r.step("AAS", 0.85), "the last burst is forgotten")

	r = newRig(loadmodel.Settings{FilterScale: 1, MinAwake: 2, Burst: new(time.Duration)})
	r.step("AAS", 0.85)
	r.step("AAS", 0.7)
	assert.Equal(t, "wake c: load is high", r.after(time.Minute, "AAS", 0.85))
}

func TestASurgeFrom200To800Nodes(t *testing.T) {
	// A wake takes 6 periods. Without a queue, saturated nodes hide how much is wanted.
	for queue, want := range map[bool]int{true: 1 + 6, false: 2 * (1 + 6)} {
		config := powersim.Config{Nodes: 1000, Queue: queue, Settings: loadmodel.Settings{DrainShare: new(0.5)}}
		timeline := must(powersim.Run(config, powersim.Series([]float64{0.13, 0.8}, 10*time.Minute))).Timeline
		before, after := timeline[:60], timeline[60:]
		assert.InDelta(t, 200, before[59].Active, 30)
		assert.Equal(t, want, slices.IndexFunc(after, func(s powersim.Step) bool { return s.Active >= 800 }), "queue %v", queue)
	}
}

// shrink holds a demand of 10 nodes on 100 for two hours, with instant actions. Before each
// step, disturb may change a copy of the hosts.
func shrink(disturb func(tick int, hosts []host) []host) (slept, wakes int) {
	r := newRig(loadmodel.Settings{})
	hosts := alike(100, host{name: "n", state: active})
	for tick := range 720 {
		for i := range hosts {
			hosts[i].cpuUse = 10 / float64(100-slept)
		}
		for _, d := range must(r.Decide(observation(epoch.Add(time.Duration(tick)*period), disturb(tick, slices.Clone(hosts))))) {
			switch i := slices.IndexFunc(hosts, func(h host) bool { return h.name == d.Node }); {
			case i < 0:
			case d.Action == loadmodel.Sleep:
				hosts[i].state, slept = asleep, slept+1
			case hosts[i].state == asleep:
				hosts[i].state, slept, wakes = active, slept-1, wakes+1
			}
		}
	}
	return slept, wakes
}

func TestAFewFaultyNodesDoNotBlockAllSleep(t *testing.T) {
	// flicker adds a node that spends every other minute in a state, or absent.
	flicker := func(other loadmodel.State) func(int, []host) []host {
		return func(tick int, hosts []host) []host {
			if state := []loadmodel.State{active, other}[tick/6%2]; state != 0 {
				hosts = append(hosts, host{name: "faulty", state: state})
			}
			return hosts
		}
	}
	for name, disturb := range map[string]func(int, []host) []host{
		"absent": flicker(0), "waking": flicker(waking), "asleep": flicker(asleep), "draining": flicker(draining),
		"always a new name": func(tick int, hosts []host) []host {
			return append(hosts, alike(720, host{name: "new", state: active})[tick])
		},
		"another sample is lost at each step": func(tick int, hosts []host) []host {
			hosts[tick%100].unsampled = true
			return hosts
		},
		"three nodes never answer": func(_ int, hosts []host) []host {
			hosts[0].unsampled, hosts[1].unsampled, hosts[2].unsampled = true, true, true
			return hosts
		},
	} {
		slept, wakes := shrink(disturb)
		assert.InDelta(t, 85, slept, 1, name)
		assert.Zero(t, wakes, name)
	}
}

func TestNothingSleepsWhileMostSamplesAreMissing(t *testing.T) {
	slept, _ := shrink(func(_ int, hosts []host) []host {
		for i := range 80 {
			hosts[i].unsampled = true
		}
		return hosts
	})
	assert.Zero(t, slept)
}

func TestASampleServesUntilItIsStale(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{MinAwake: 3}))
	r.step("AAA", 0.1)
	assert.Equal(t, "hold: the fewest nodes allowed are awake", r.after(30*time.Second, "AAA"))
	assert.Equal(t, "hold: samples are missing or stale", r.after(time.Second, "AAA"))
}

func TestOthersDoNotCountOnANodeThatHasJustArrived(t *testing.T) {
	r := newRig(loadmodel.Settings{})
	for tick := range 120 {
		hosts := alike(4, host{name: "n", state: active, cpuUse: 0.6})
		hosts = append(hosts, alike(120, host{name: "new", state: active, cpus: 4})[tick])
		assert.Empty(t, named(must(r.Decide(observation(epoch.Add(time.Duration(tick)*period), hosts))), loadmodel.Sleep))
	}
}

func TestSaturatedProcessorsWakeNodesAtOnce(t *testing.T) {
	// Neither the filter, nor empty memory in the blend, may delay or lessen the wake.
	r := newRig(loadmodel.Settings{Headroom: new(0.0)})
	hosts := append(alike(100, host{name: "a", state: active, cpuUse: 0.3}), alike(900, host{name: "s", state: asleep})...)
	must(r.Decide(observation(epoch, hosts)))
	saturate := func(at time.Duration) int {
		o := observation(epoch.Add(at), hosts)
		for i := range o.Samples {
			o.Samples[i].Usage = loadmodel.Usage{CPU: 1}
		}
		return len(named(must(r.Decide(o)), loadmodel.Wake))
	}
	assert.Equal(t, 26, saturate(period))
	for i := range 126 {
		hosts[i].state = active
	}
	assert.Equal(t, 32, saturate(2*period), "with a known queue nothing is hidden, so growth does not escalate")
}

func TestEachSizeOfClusterHasItsOwnBurst(t *testing.T) {
	r := newRig(loadmodel.Settings{FilterScale: 1, MinAwake: 4})
	r.step("AAAASS", 0.85)
	r.step("AAAASS", 0.7)
	r.after(time.Minute, "AAAASS", 0.85)
	assert.Equal(t, "wake f: load is high", r.after(6*time.Minute, "AAAASS", 0.85))
	assert.Equal(t, "hold: load is high, but may be a brief burst", r.after(time.Minute, "AAAASA", 0.85))
}
