package loadmodel_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/loadmodel"
)

// A batchCluster has 100 nodes that switch at once. Jobs take whole nodes, and wake them if they must.
type batchCluster struct {
	*rig
	hosts   []host
	actions int
}

func newBatchCluster(settings loadmodel.Settings) *batchCluster {
	return &batchCluster{rig: newRig(settings), hosts: alike(100, host{name: "n", state: active, cpus: 8})}
}

// play keeps so many nodes busy for a time, and returns how many are then active and empty.
func (c *batchCluster) play(busy int, duration time.Duration) (spare int) {
	for range duration / period {
		c.now = c.now.Add(period)
		c.place(busy)
		o := observation(c.now, c.hosts)
		for i := range o.Nodes {
			o.Nodes[i].KeepAwake = c.hosts[i].cpuUse > 0
		}
		c.apply(must(c.Decide(o)))
	}
	for _, h := range c.hosts {
		if h.state == active && h.cpuUse == 0 {
			spare++
		}
	}
	return spare
}

func (c *batchCluster) place(busy int) {
	for i := range c.hosts {
		c.hosts[i].cpuUse = 0
	}
	for _, state := range []loadmodel.State{active, asleep} {
		for i := range c.hosts {
			if h := &c.hosts[i]; h.state == state && busy > 0 {
				h.state = active
				h.cpuUse = 1
				busy--
			}
		}
	}
}

func (c *batchCluster) apply(decisions []loadmodel.Decision) {
	after := map[loadmodel.Action]loadmodel.State{loadmodel.Sleep: asleep, loadmodel.Wake: active}
	for _, d := range decisions {
		for i := range c.hosts {
			if c.hosts[i].name == d.Node {
				c.hosts[i].state = after[d.Action]
				c.actions++
			}
		}
	}
}

func TestSteadyWorkKeepsNoSpareNodeUnlessTheMarksAreSet(t *testing.T) {
	assert.Equal(t, 0, newBatchCluster(loadmodel.Settings{}).play(60, time.Hour))
	spare := newBatchCluster(loadmodel.Settings{High: 0.8}).play(60, time.Hour)
	assert.InDelta(t, 0.725, 60/float64(60+spare), 0.025)
}

func TestHeadroomFollowsTheRisesAndEndsWithThem(t *testing.T) {
	for _, headroom := range []float64{1.5, 4} {
		c := newBatchCluster(loadmodel.Settings{Headroom: &headroom, Recurrence: new(time.Duration)})
		for range 8 {
			c.play(10, 15*time.Minute)
			c.play(20, 5*time.Minute)
		}
		// The work has risen by 10 nodes for a quarter of the time, so the root mean square is 5.
		c.actions = 0
		c.play(10, 15*time.Minute)
		spare := c.play(20, 5*time.Minute)
		assert.GreaterOrEqual(t, float64(spare), math.Floor(5*headroom))
		assert.LessOrEqual(t, float64(c.play(10, 15*time.Minute)), 2*5*headroom+1)
		assert.LessOrEqual(t, c.actions, 10, "of the 30 that following the work would take")

		assert.Equal(t, 0, c.play(10, 90*time.Minute))
	}
}

func TestASmallJobAtNightDoesNotBringBackTheDaysHeadroom(t *testing.T) {
	c := newBatchCluster(loadmodel.Settings{})
	for range 8 {
		c.play(0, 15*time.Minute)
		c.play(30, 5*time.Minute)
	}
	c.play(1, 2*time.Hour)
	assert.LessOrEqual(t, c.play(2, 10*time.Minute), 2)
}

func TestARareSmallJobKeepsNoNodeSpare(t *testing.T) {
	c := newBatchCluster(loadmodel.Settings{})
	c.play(1, 4*time.Hour)
	assert.Equal(t, 0, c.play(2, 10*time.Minute))
}

func TestHeadroomCountsWakingNodesOnlyForWakes(t *testing.T) {
	decide := func(assigned float64, empty int) []string {
		settings := eager(loadmodel.Settings{})
		settings.Headroom = new(1.0)
		r := newRig(settings)
		hosts := append(alike(4, host{name: "w", state: waking}), alike(10, host{name: "s", state: asleep})...)
		hosts = append(hosts, alike(2+empty, host{name: "a", state: active})...)
		must(r.Decide(observation(epoch, hosts)))

		hosts[14].cpuUse = 1
		hosts[15].cpuUse = 1
		o := observation(epoch.Add(period), hosts)
		usage := loadmodel.Usage{CPU: assigned}
		for _, h := range hosts[:4] {
			o.Samples = append(o.Samples, loadmodel.Sample{Node: h.name, Time: o.Time, Usage: usage})
		}
		return texts(must(r.Decide(o)))
	}
	assert.Equal(t, []string{"hold: capacity is kept spare for new work"}, decide(0, 4), "a rise of 2 keeps 4")
	assert.Contains(t, decide(0, 5)[0], "sleep")
	assert.Equal(t, []string{"hold: capacity is kept spare for new work"}, decide(0, 0), "the waking nodes will do")
	assert.Len(t, decide(1, 0), 6, "they are taken, and the rise is 6")
}

func TestTheNodesThatAreListedFirstStayAwake(t *testing.T) {
	c := newBatchCluster(loadmodel.Settings{})
	c.play(0, 2*time.Hour)
	for range 4 {
		c.play(10, 10*time.Minute)
		c.play(0, 50*time.Minute)
	}
	awake := 20 + c.play(20, 10*time.Minute)
	assert.Equal(t, awake, slices.IndexFunc(c.hosts, func(h host) bool { return h.state == asleep }))
}

func TestLostSamplesAreNoRiseInTheWork(t *testing.T) {
	r := newRig(loadmodel.Settings{})
	for tick := range 60 {
		hosts := alike(10, host{name: "a", state: active, cpuUse: 1, unsampled: tick/10 == 2})
		hosts = append(hosts, host{name: "s", state: asleep})
		r.now = r.now.Add(period)
		assert.Empty(t, named(must(r.Decide(observation(r.now, hosts))), loadmodel.Wake))
	}
}
