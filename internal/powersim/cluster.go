package powersim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// How nodes differ, unless Config.Uniform is set. Each node draws its appetite
// and its unrest once, uniformly from these ranges.
const (
	minAppetite, maxAppetite = 0.7, 1.3  // its share of the work, against the others'
	minUnrest, maxUnrest     = 0.02, 0.2 // standard deviation of the logarithm of that share

	// persistence is how much of a swing in a node's share lasts into the next period.
	persistence = 0.7
	// sampleError is a sample's relative standard deviation, as a share of the node's unrest.
	sampleError = 0.25
)

type node struct {
	name  string
	state loadmodel.State
	left  time.Duration // of its drain or its wake

	appetite, unrest float64
	swing            float64 // a standard normal that drifts
	misreading       float64 // the factor by which this period's sample is off

	cpu   float64
	usage loadmodel.Usage // as sampled
}

func (n *node) weight() float64 { return n.appetite * math.Exp(n.unrest*n.swing) }

type cluster struct {
	config Config
	nodes  []*node
	random *rand.Rand
}

func newCluster(config Config) *cluster {
	c := &cluster{config: config, random: rand.New(rand.NewPCG(config.Seed, 1))}
	for i := range config.Nodes {
		n := &node{name: fmt.Sprintf("node%02d", i+1), state: loadmodel.Active, appetite: 1}
		if !config.Uniform {
			n.appetite = minAppetite + (maxAppetite-minAppetite)*c.random.Float64()
			n.unrest = minUnrest + (maxUnrest-minUnrest)*c.random.Float64()
		}
		c.nodes = append(c.nodes, n)
	}
	return c
}

// serve spreads one period's demand over the nodes, and returns the processor
// demand that found no room, in nodes.
func (c *cluster) serve(demand loadmodel.Usage) (unserved float64) {
	work := demand.CPU * float64(len(c.nodes))
	var open []*node
	for _, n := range c.nodes {
		// Sleeping nodes draw too, so that every policy meets the same noise.
		n.swing = persistence*n.swing + math.Sqrt(1-persistence*persistence)*c.random.NormFloat64()
		n.misreading = max(0, 1+sampleError*n.unrest*c.random.NormFloat64())
		switch n.state {
		case loadmodel.Active:
			open = append(open, n)
		case loadmodel.Draining:
			n.cpu = min(work, n.left.Seconds()/c.config.DrainTime.Seconds())
			work -= n.cpu
		default:
			n.cpu = 0
		}
	}
	unserved = fill(open, work)

	var memoryPerCPU float64
	if demand.CPU > 0 {
		memoryPerCPU = demand.Memory / demand.CPU
	}
	for _, n := range c.nodes {
		seen := n.cpu * n.misreading
		n.usage = loadmodel.Usage{CPU: min(1, seen), Memory: min(1, seen*memoryPerCPU)}
	}
	return unserved
}

// fill shares work among the open nodes by weight. What a full node cannot take
// goes to the others; what none can take is returned.
func fill(open []*node, work float64) float64 {
	for len(open) > 0 {
		var weights float64
		for _, n := range open {
			n.cpu = n.weight()
			weights += n.cpu
		}
		var roomy []*node
		for _, n := range open {
			if n.cpu = min(1, work*n.cpu/weights); n.cpu < 1 {
				roomy = append(roomy, n)
			}
		}
		if len(roomy) == len(open) {
			return 0
		}
		work = max(0, work-float64(len(open)-len(roomy)))
		open = roomy
	}
	return work
}

// observe is what an actuator and a source would report.
func (c *cluster) observe(now time.Time) ([]loadmodel.Node, []loadmodel.Sample) {
	nodes := make([]loadmodel.Node, len(c.nodes))
	samples := make([]loadmodel.Sample, 0, len(c.nodes))
	for i, n := range c.nodes {
		nodes[i] = loadmodel.Node{Name: n.name, State: n.state}
		if n.state == loadmodel.Active || n.state == loadmodel.Draining {
			samples = append(samples, loadmodel.Sample{Node: n.name, Time: now, Usage: n.usage})
		}
	}
	return nodes, samples
}

// advance ends a period: transitions move on, and the decision's starts.
func (c *cluster) advance(d loadmodel.Decision) {
	for _, n := range c.nodes {
		n.left -= c.config.Period
		switch {
		case n.name == d.Node && d.Action == loadmodel.Sleep:
			n.state, n.left = loadmodel.Draining, time.Duration(n.cpu*float64(c.config.DrainTime))
		case n.name == d.Node && n.state == loadmodel.Asleep:
			n.state, n.left = loadmodel.Waking, c.config.WakeTime
		case n.name == d.Node && n.state == loadmodel.Draining:
			n.state = loadmodel.Active
		case n.left <= 0 && n.state == loadmodel.Draining:
			n.state = loadmodel.Asleep
		case n.left <= 0 && n.state == loadmodel.Waking:
			n.state = loadmodel.Active
		}
	}
}
