package loadmodel_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/loadmodel"
)

func TestFailedSleepTriesTheOthersAndThenAgain(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	assert.Equal(t, "sleep a: load is low", r.step("AA", 0.1, 0.2))
	assert.Equal(t, "sleep b: load is low", r.step("AA", 0.1, 0.2))
	assert.Equal(t, "hold: no node may sleep", r.step("AA", 0.1, 0.2))
	assert.Equal(t, "hold: samples are missing or stale", r.after(time.Minute, "AA"))
	assert.Equal(t, "sleep a: load is low", r.step("AA", 0.1, 0.2))
}

func TestFailedWakeTriesTheOthersAndThenAgain(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	assert.Equal(t, "wake b: load is high", r.step("ASS", 1))
	assert.Equal(t, "wake c: load is high", r.step("ASS", 1))
	assert.Equal(t, "hold: no node can be woken", r.step("ASS", 1))
	assert.Equal(t, "wake b: load is high", r.after(time.Minute, "ASS", 1))
}

func TestStuckDrainIsRolledBackAndItsNodeChosenLast(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	r.step("DAA", 0.1)
	assert.Equal(t, "hold: nodes are draining or waking", r.after(time.Hour-period, "DAA", 0.1))
	assert.Equal(t, "wake a: the drain is stuck", r.step("DAA", 0.1))
	assert.Equal(t, "hold: nodes are draining or waking", r.step("DAA", 0.1), "the rollback failed")
	assert.Equal(t, "wake a: the drain is stuck", r.after(time.Minute, "DAA", 0.1))
	assert.Equal(t, "sleep b: load is low", r.after(time.Hour, "AAA", 0, 0.1, 0.2))
}

func TestStuckWakeIsReplacedAndRepeatedAndBlocksNothing(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	assert.Equal(t, "hold: nodes are draining or waking", r.step("AWS", 1))
	assert.Equal(t, "wake c: load is high", r.after(5*time.Minute, "AWS", 1))
	assert.Equal(t, "wake b: the wake is stuck", r.step("AWW", 1))
	assert.Equal(t, "sleep c: load is low", r.step("AWA", 0.1))
	assert.Equal(t, "wake b: the wake is stuck", r.after(5*time.Minute, "AWS", 0.2))
}

func TestNewControllerTakesStatesAndOrderFromTheList(t *testing.T) {
	nodes := nodesOf("ASSA")
	nodes[1], nodes[2] = nodes[2], nodes[1]
	d := must(newRig(loadmodel.Settings{}).Step(epoch, nodes, samplesOf(epoch, nodes, 1)))
	assert.Equal(t, "wake c: load is high", d.String())
}

func TestAStuckDrainIsNotHeldAgainstANodeThatHasEmptied(t *testing.T) {
	r := newRig(eager(loadmodel.Settings{}))
	hosts := []host{{name: "a", state: draining, cpus: 4, cpuUse: 0.25}, {name: "b", state: active, cpus: 4, cpuUse: 0.25}}
	must(r.Decide(observation(epoch, hosts)))
	assert.Equal(t, []string{"wake a: the drain is stuck"}, texts(must(r.Decide(observation(epoch.Add(time.Hour), hosts)))))
	hosts[0].state, hosts[0].cpuUse = active, 0
	assert.Equal(t, []string{"sleep a: load is low"}, texts(must(r.Decide(observation(epoch.Add(2*time.Hour), hosts)))))
}

func TestANodeThatFailsToBootIsWokenAfterTheOthers(t *testing.T) {
	for _, headroom := range []float64{0, 1.5} {
		r := newRig(loadmodel.Settings{Headroom: &headroom})
		hosts := []host{
			{name: "full", state: active, cpuUse: 0.5},
			{name: "thrifty but broken", state: asleep, idleWatts: 10},
			{name: "sound", state: asleep, idleWatts: 100},
		}
		wakes := func(broken loadmodel.State) []string {
			hosts[1].state = broken
			r.now = r.now.Add(2 * time.Minute)
			return named(must(r.Decide(observation(r.now, hosts, job(1, 0)))), loadmodel.Wake)
		}
		assert.Equal(t, []string{"thrifty but broken"}, wakes(asleep))
		assert.Empty(t, wakes(waking))
		assert.Equal(t, []string{"sound"}, wakes(asleep))
		hosts[2].state = active
		wakes(asleep)
		hosts[2].state = asleep
		assert.Equal(t, []string{"sound"}, wakes(asleep))
	}
}
