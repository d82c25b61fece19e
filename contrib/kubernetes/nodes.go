package kubernetes

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/schedule/place"
)

// A nodeTable holds what a conversion has found out about the nodes.
type nodeTable struct {
	index   map[string]int    // by name
	kept    []bool            // by index: whether the node stays on, whatever the plan
	domains map[string]int    // the number of values of each topology key asked about so far
	marks   map[string]string // the mark of each set of nodes, by a byte for each node
}

func (c *converter) addNodes() {
	byName := func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) }
	c.Nodes = slices.SortedFunc(slices.Values(c.cluster.Nodes), byName)
	c.nodes = nodeTable{index: map[string]int{}, domains: map[string]int{}, marks: map[string]string{}}
	for j, n := range c.Nodes {
		c.nodes.index[n.Name] = j
		c.nodes.kept = append(c.nodes.kept, isKept(n))
		node := place.Node{Name: n.Name, Capacity: amounts(n.Status.Allocatable), Labels: n.Labels}
		c.Problem.Nodes = append(c.Problem.Nodes, node)
	}
}

// mostPrice is the most that a node of a problem may cost.
const mostPrice = 1e30

func (c *converter) priceNodes(daemons []*corev1.Pod) {
	for _, pod := range daemons {
		if forbidsDisruption(pod) { // Karpenter then keeps the node
			c.nodes.kept[c.nodes.index[pod.Spec.NodeName]] = true
		}
	}

	priceOf := c.options.Price
	if priceOf == nil {
		priceOf = PriceBySize
	}
	for j, n := range c.Nodes {
		c.Problem.Nodes[j].Cost = new(0.0)
		if c.nodes.kept[j] {
			continue
		}
		if price := priceOf(n); price > 0 {
			c.Problem.Nodes[j].Cost = new(min(price, mostPrice))
		}
	}
}

// PriceBySize prices what a node can allocate, in cores: 8 GiB of memory cost as much as one, and a GPU as much as 20.
// Those are roughly the ratios in the price lists of clouds. A GPU is a resource whose name ends in "/gpu".
func PriceBySize(node *corev1.Node) float64 {
	const bytesPerCore, coresPerGPU = 8 << 30, 20

	size := node.Status.Allocatable
	var gpus int64
	for name, quantity := range size {
		if path.Base(string(name)) == "gpu" {
			gpus += quantity.Value()
		}
	}
	cores := float64(size.Cpu().MilliValue()) / 1000
	return cores + float64(size.Memory().Value())/bytesPerCore + coresPerGPU*float64(gpus)
}

// countDomains returns how many values the nodes have for a label.
func (c *converter) countDomains(key string) int {
	if _, known := c.nodes.domains[key]; !known {
		values := map[string]bool{}
		for _, n := range c.Nodes {
			if value, has := n.Labels[key]; has {
				values[value] = true
			}
		}
		c.nodes.domains[key] = len(values)
	}
	return c.nodes.domains[key]
}

// nodesExcept returns the selector of all nodes but some, which it marks. It is empty if there is no exception.
func (c *converter) nodesExcept(excluded func(node int) bool) place.Selector {
	set := make([]byte, len(c.Nodes))
	for j := range set {
		if excluded(j) {
			set[j] = 1
		}
	}
	if !slices.Contains(set, 1) {
		return nil
	}

	mark, known := c.nodes.marks[string(set)]
	if !known {
		mark = fmt.Sprint("in node set ", len(c.nodes.marks))
		c.nodes.marks[string(set)] = mark
		for j := range set {
			if set[j] == 1 {
				c.markNode(j, mark)
			}
		}
	}
	return place.Selector{{Key: mark, Not: true}}
}

func (c *converter) markNode(j int, mark string) {
	n := &c.Problem.Nodes[j]
	if shared := len(n.Labels) == len(c.Nodes[j].Labels); shared {
		n.Labels = map[string]string{}
		maps.Copy(n.Labels, c.Nodes[j].Labels)
	}
	n.Labels[mark] = ""
}
