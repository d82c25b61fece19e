package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/cmd/metasched/internal/lists"
	"github.com/metasched/metasched/cmd/metasched/internal/report"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/place/instance"
)

var placeCommand = command{
	name: "place",
	help: `Packs services, pods or virtual machines onto the fewest or cheapest nodes. FILE is one of:
  - a list of tasks, with the column name, demands such as cpu, memory, gpu or demand:NAME, and perhaps replicas,
    apart, spread, labels, pin, current or priority. It needs -nodes, or -capacity for as many nodes as it takes.
  - a place.Problem in JSON.
  - a vector-packing instance (.vbp), or a list of openb's pods with -nodes for its nodes.
`,
	addFlags: addPlaceFlags,
	load:     loadPlace,
}

func addPlaceFlags(c *config) {
	f := c.flags
	f.IntVar(&c.moves, "moves", 0, "the most tasks that may leave their current node")
	f.BoolVar(&c.balance, "balance", false, "even the load out over all nodes, in place of packing")
	f.StringVar(&c.svg, "chart", "", "also draw how full each node is, before and after, into this SVG `file`")
	f.StringVar(&c.svg, "gantt", "", "the same as -chart `file`")
	f.Func("trace", "not for place, whose plans have no times", func(string) error {
		return errors.New("a placement has no times to trace; -chart draws how full the nodes are")
	})
}

// A packing is a placement problem as a file has it.
type packing struct {
	place.Problem
	lists.Reading

	// negative holds the sum of each resource's demands below 0, which a few published instances have.
	negative map[string]int64
}

func loadPlace(c *config, src *source) (job, error) {
	p, err := c.readPacking(src)
	if err != nil {
		return job{}, err
	}
	if c.isSet("moves") {
		p.Objective.MaxMoves = c.moves
	}
	if c.isSet("balance") {
		p.Objective.Balance = c.balance
	}
	isRunning := slices.ContainsFunc(p.Tasks, func(t place.Task) bool { return t.Current != "" })
	if isRunning && p.Objective.MaxMoves == 0 && !c.isSet("moves") {
		p.Notes = append(p.Notes, "tasks stay on their current nodes; -moves N lets so many move")
	}

	contents := count(len(p.Tasks), "task") + ", for up to " + count(len(p.Nodes), "node")
	if len(p.Rules) > 0 {
		contents += ", under " + count(len(p.Rules), "rule")
	}
	solve := func(ctx context.Context, options metasched.Options) (result, error) {
		r, err := p.solve(ctx, options)
		return r, src.named(err)
	}
	return job{Reading: p.Reading, contents: contents, describeCost: describeObjective, solve: solve}, nil
}

func (p packing) solve(ctx context.Context, options metasched.Options) (result, error) {
	plan, err := place.Solve(ctx, p.Problem, nil, options)
	if err := unlessInterrupted(err, plan.Assignment); err != nil {
		return result{}, err
	}
	if len(p.negative) > 0 && !p.Objective.Balance {
		plan.Bound = p.boundByTotals()
	}

	r := result{Report: report.Place{Problem: p.Problem, Plan: plan}, shortfall: leftOut(len(plan.Unplaced), len(p.Tasks))}
	if len(plan.Violations) > 0 {
		violations := fmt.Sprintf("%s left, as in: %v", count(len(plan.Violations), "violation"), plan.Violations[0])
		r.shortfall = strings.TrimPrefix(r.shortfall+"; "+violations, "; ")
	}
	r.drawSVG = func(w io.Writer) error {
		usage, err := chart.FromPlace(p.Problem, plan)
		if err != nil {
			return err
		}
		return usage.WriteSVG(w)
	}
	return r, nil
}

// boundByTotals is for an instance with demands below 0, which the plan's own bound has taken as 0.
func (p packing) boundByTotals() float64 {
	nodes := 0.0
	for resource, capacity := range p.Nodes[0].Capacity {
		total := float64(p.negative[resource])
		for _, t := range p.Tasks {
			total += float64(t.Demand[resource])
		}
		nodes = max(nodes, math.Ceil(total/float64(max(capacity, 1))))
	}
	return nodes
}

func (c *config) readPacking(src *source) (p packing, err error) {
	heading := lists.HeadingOf(src.head, c.lists.Separator)
	switch {
	case src.isJSON():
		return c.readPlaceJSON(src)
	case heading.IsOpenb():
		return c.readOpenb(src)
	case src.hasSheetSuffix(), heading.IsSheet() && src.suffix() != ".vbp":
		p.Problem, p.Reading, err = readTaskList(c, src, lists.Place)
		return p, err
	}

	p.Form = "a vector-packing instance"
	p.Problem, p.negative, err = instance.ReadVectorPacking(src)
	if err != nil {
		return p, fmt.Errorf("%s has no header such as name,cpu, so it is read as a vector-packing %w", src.name(), err)
	}
	return p, c.refuse(ownNodes, nodeFlags...)
}

func (c *config) readPlaceJSON(src *source) (p packing, err error) {
	p.Problem, p.Reading, err = readProblem[place.Problem](src)
	switch {
	case err != nil:
	case len(p.Nodes) > 0:
		err = c.refuse(ownNodes, nodeFlags...)
	case !c.isSet(nodeFlags...):
		err = fmt.Errorf("%s has no Nodes, so it needs -nodes or -capacity", src.name())
	default:
		err = lists.AddPlaceNodes(&p.Problem, c.lists, &p.Reading)
	}
	return p, err
}

func (c *config) readOpenb(src *source) (p packing, err error) {
	p.Form = "a list of openb's pods"
	nodes := c.lists.Cluster.File
	if nodes == nil {
		return p, fmt.Errorf("%s is %s, so it needs -nodes with the list of its nodes", src.name(), p.Form)
	}
	p.Nodes, err = instance.ReadOpenbNodes(strings.NewReader(nodes.Text))
	if err != nil {
		return p, fmt.Errorf("%s: %w", nodes.Name, err)
	}
	p.Tasks, err = instance.ReadOpenbPods(src)
	if err != nil {
		return p, src.named(err)
	}
	return p, c.refuse(p.Form, "capacity")
}
