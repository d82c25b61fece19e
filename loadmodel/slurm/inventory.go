package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// inventoryMaxAge is how long an inventory serves for the later calls of its period.
const inventoryMaxAge = 5 * time.Second

// An inventory is one answer of sinfo: every node that is in a partition, once.
type inventory struct {
	readAt  time.Time
	sampled bool // Cluster.Sample has used it

	nodes  []*node
	byName map[string]*node
}

// A node is what sinfo says of one.
type node struct {
	name   string
	state  []string // the base state, then the flags
	reason string

	partitions     []string
	openPartitions []string // those that start jobs
	features       []string

	capacity  loadmodel.Resources
	allocated loadmodel.Resources
}

var nodeColumns = []string{
	"NodeList", "PartitionName", "Available", "StateComplete", "Reason",
	"Features", "CPUsState", "Memory", "AllocMem", "Gres", "GresUsed",
}

// recentInventory runs sinfo unless its last answer still serves.
func (c *Cluster) recentInventory(ctx context.Context) (*inventory, error) {
	if c.inventory != nil && time.Since(c.inventory.readAt) < inventoryMaxAge {
		return c.inventory, nil
	}
	return c.freshInventory(ctx)
}

func (c *Cluster) freshInventory(ctx context.Context) (*inventory, error) {
	inv := &inventory{byName: map[string]*node{}}
	if err := c.run.table(ctx, []string{"sinfo", "--Node"}, nodeColumns, inv.add); err != nil {
		return nil, err
	}
	inv.readAt = time.Now()
	c.inventory = inv
	return inv, nil
}

// add takes the row for one node in one partition.
func (inv *inventory) add(r *row) error {
	name := r.text("NodeList")
	if name == "" { // a partition without nodes
		return nil
	}
	n := inv.byName[name]
	if n == nil {
		n = parseNode(r)
		if r.err != nil {
			return fmt.Errorf("node %q: %w", name, r.err)
		}
		inv.nodes = append(inv.nodes, n)
		inv.byName[name] = n
	}
	partition := r.text("PartitionName")
	n.partitions = append(n.partitions, partition)
	// A draining partition accepts no new jobs, but starts those that wait.
	if state := r.text("Available"); state == "up" || state == "drain" {
		n.openPartitions = append(n.openPartitions, partition)
	}
	return nil
}

// listsOneOf reports whether the inventory has a node that a name or a pattern stands for.
func (inv *inventory) listsOneOf(item string) bool {
	if inv.byName[item] != nil {
		return true
	}
	p, ok := parsePattern(item)
	return ok && slices.ContainsFunc(inv.nodes, func(n *node) bool { return p.matches(n.name) })
}

func parseNode(r *row) *node {
	cpus := parseCell(r, "CPUsState", parseCPUs)
	n := &node{
		name:     r.text("NodeList"),
		state:    strings.Split(strings.ToLower(r.text("StateComplete")), "+"),
		features: splitList(r.text("Features")),
		capacity: loadmodel.Resources{
			CPU:    cpus.total,
			Memory: r.number("Memory"),
			Other:  parseCell(r, "Gres", parseGRES),
		},
		allocated: loadmodel.Resources{
			CPU:    cpus.allocated,
			Memory: r.number("AllocMem"),
			Other:  parseCell(r, "GresUsed", parseGRES),
		},
	}
	if reason := r.text("Reason"); reason != "none" {
		n.reason = reason
	}
	return n
}

type cpuCounts struct{ allocated, total float64 }

func parseCPUs(text string) (cpuCounts, error) {
	var allocated, idle, other, total uint32
	if _, err := fmt.Sscanf(text, "%d/%d/%d/%d", &allocated, &idle, &other, &total); err != nil {
		return cpuCounts{}, fmt.Errorf("%.80q is not allocated/idle/other/total", text)
	}
	return cpuCounts{float64(allocated), float64(total)}, nil
}
