package lists

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A Cluster describes the nodes: by a File, by their Speeds, or by a Count of equal ones.
type Cluster struct {
	File   *File
	Speeds []float64
	Count  int

	// Slots and Capacity hold for each node of which File does not say otherwise. 0 slots means 1.
	Slots    int
	Capacity Amounts

	// Bandwidth is in bytes a second.
	Bandwidth float64
}

// IsSet reports whether there are nodes.
func (c Cluster) IsSet() bool { return c.File != nil || len(c.Speeds) > 0 || c.Count > 0 }

func (c Cluster) describesEachNode() bool { return c.Slots > 0 || c.Capacity.IsSet() }

// A node is a row of a list of nodes, or one copy of a row that has a count.
type node struct {
	name string
	*nodeRow
}

// A nodeRow holds what the copies of a row share.
type nodeRow struct {
	speed         float64
	slots         int // 0 if it is not given
	kinds         []string
	capacities    []amount
	labels        map[string]string
	cost          *float64
	closed, drain bool
}

// readNodes returns the nodes of the cluster. demanded names the resources that tasks demand.
func (o Options) readNodes(p planner, demanded []string, reading *Reading) ([]node, error) {
	c := o.Cluster
	if c.Count > MaxNodes {
		return nil, fmt.Errorf("-nodes is %d, want at most %d", c.Count, MaxNodes)
	}
	if c.File == nil {
		return c.unlistedNodes(), nil
	}

	t, err := newTable(*c.File, nodeHeadings, o)
	if errors.Is(err, errNoHeader) {
		return nil, fmt.Errorf("%s: %w, want one with columns such as name, speed, slots or cpu", c.File.Name, err)
	}
	if err != nil {
		return nil, err
	}
	t.chooseNames()
	t.adoptResources(demanded)

	// These columns describe a node and forbid nothing, so one list can serve all planners.
	t.ignore(idField)
	if p == forPlace {
		t.ignore(speedField, slotsField, kindsField)
	} else {
		t.ignore(costField, labelField, labelsField)
	}
	t.findDecimalMark()
	t.dropTotals(reading)
	t.noteUnused(reading)
	return c.listedNodes(t)
}

// nodesFor reads the nodes for tasks that come from no list, and that demand the keys of a map.
func (o Options) nodesFor(p planner, demanded map[string]int64, reading *Reading) ([]node, scales, error) {
	s := unscaled(slices.Sorted(maps.Keys(demanded)))
	nodes, err := o.readNodes(p, slices.Collect(maps.Keys(s)), reading)
	return nodes, s, err
}

// unlistedNodes returns the nodes of Count or Speeds.
func (c Cluster) unlistedNodes() []node {
	equal := nodeRow{slots: c.Slots, capacities: c.Capacity.list}
	nodes := make([]node, max(c.Count, len(c.Speeds)))
	for j := range nodes {
		nodes[j] = node{name: fmt.Sprint("node ", j), nodeRow: &equal}
	}
	for j, speed := range c.Speeds {
		own := equal
		own.speed = speed
		nodes[j].nodeRow = &own
	}
	return nodes
}

func (c Cluster) listedNodes(t *table) ([]node, error) {
	counts, err := readCounts(t, MaxNodes, "nodes")
	if err != nil {
		return nil, err
	}

	var nodes []node
	names := nameSet{}
	for k, row := range t.rows {
		r := &record{table: t, row: row}
		name, shared := r.name(), c.readNodeRow(r)
		if r.err != nil {
			return nil, r.err
		}
		for n := range counts[k] {
			one := node{name: cmp.Or(copyName(name, n, counts[k]), fmt.Sprint("node ", len(nodes))), nodeRow: shared}
			if err := names.add(t, one.name, row.Line); err != nil {
				return nil, err
			}
			nodes = append(nodes, one)
		}
	}
	return nodes, nil
}

func (c Cluster) readNodeRow(r *record) *nodeRow {
	row := &nodeRow{
		speed:      r.positive(speedField),
		slots:      r.whole(slotsField, 1, MaxSlots, c.Slots),
		kinds:      splitList(r.text(kindsField)),
		capacities: r.amounts(),
		labels:     r.labels(),
		closed:     r.yes(closedField),
		drain:      r.yes(drainField),
	}
	if cost, filled := parse(r, r.table.column(costField), r.table.notation.Number); filled {
		row.cost = &cost
	}
	for _, a := range c.Capacity.list {
		if !slices.Contains(r.table.resources(), a.resource) {
			row.capacities = append(row.capacities, a)
		}
	}
	r.checkNotJustText()
	return row
}
