package workflow

import (
	"cmp"
	"errors"
	"slices"

	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// maxPairs is the most pairs of task and node that the model keeps in a table. Tests lower it.
var maxPairs = 1 << 20

// A compiler turns a valid problem into a model.
type compiler struct {
	problem *Problem
	graph   *graph
	model   *model.Model

	kinds       map[string]int    // numbers the kinds that set-ups name, from 1
	shared, own map[string]int    // number the resources that tasks demand, from 0
	budgets     map[string]int    // the same for budgets
	pins        []int             // each task's only node, or model.None
	accepts     []map[string]bool // each node's kinds; nil for a node that accepts every kind
}

// compile returns the model of a valid problem. It leaves the price of risk at 0.
func compile(p *Problem, g *graph) (*model.Model, error) {
	c := newCompiler(p, g)
	if err := c.addBegun(); err != nil {
		return nil, err
	}
	c.addUnplaced()
	c.addShipments()

	err := c.model.SetPairs(c.pair, maxPairs)
	if unfit, ok := errors.AsType[model.UnfitError](err); ok {
		return nil, p.invalidTask(unfit.Task, newChecker(p, g).whyUnfit(unfit.Task))
	}
	return c.model, err
}

// newCompiler returns a compiler whose model has the tasks and the nodes, but neither pairs nor tasks that have begun.
func newCompiler(p *Problem, g *graph) *compiler {
	m := &model.Model{
		Tasks: make([]model.Task, len(p.Tasks)),
		Now:   int64(p.Now),
		Weights: model.Weights{
			Makespan: weightOr1(p.Objective.Makespan),
			Response: p.Objective.Response,
			Priced:   p.Objective.Cost != nil,
		},
	}
	c := &compiler{
		problem: p,
		graph:   g,
		model:   m,
		kinds:   numberKinds(p.Nodes),
		shared:  map[string]int{},
		own:     map[string]int{},
		budgets: map[string]int{},
	}

	c.addTasks()
	c.addDemands()
	c.addEdges()
	c.addNodes()
	return c
}

// numberKinds gives each kind that a set-up names a number, from 1.
func numberKinds(nodes []Node) map[string]int {
	kinds := map[string]int{}
	for j := range nodes {
		for _, s := range nodes[j].Setups {
			for _, kind := range []string{s.From, s.To} {
				if _, known := kinds[kind]; !known {
					kinds[kind] = len(kinds) + 1
				}
			}
		}
	}
	return kinds
}

// addTasks compiles the tasks without their edges and their demands.
func (c *compiler) addTasks() {
	p, m := c.problem, c.model
	c.pins = slices.Repeat([]int{model.None}, len(p.Tasks))
	for _, i := range c.graph.order {
		t := &p.Tasks[i]
		compiled := &m.Tasks[i]
		compiled.Release = int64(max(t.Release, p.Now))
		compiled.Kind = c.kinds[t.Kind]

		if t.Due != nil && *t.Due < model.Horizon {
			compiled.Due = int64(*t.Due)
			compiled.DueWeight = cmp.Or(t.DueWeight, 1) * weightOr1(p.Objective.Tardiness)
		}
		if compiled.DueWeight > 0 {
			m.Weights.Due = true
		}
		if t.Deadline != nil && *t.Deadline < model.Horizon {
			compiled.Deadline = int64(*t.Deadline)
			compiled.HasDeadline = true
		}
		if t.Pin != "" {
			c.pins[i] = c.graph.nodes[t.Pin]
		}
		if t.Begun == nil {
			m.Pending = append(m.Pending, i)
		}
	}
}

// addEdges lays all edges out in one block of memory, in the order of the tasks.
func (c *compiler) addEdges() {
	m := c.model
	children := make([]int, len(m.Tasks))
	dependencies := 0
	for _, i := range m.Pending {
		for _, parent := range c.graph.parents[i] {
			children[parent]++
			dependencies++
		}
	}

	block := make([]model.Edge, 2*dependencies) // each has an edge at both ends
	allocate := func(capacity int) []model.Edge {
		edges := block[:0:capacity]
		block = block[capacity:]
		return edges
	}

	for _, i := range c.graph.order {
		t := &c.problem.Tasks[i]
		m.Tasks[i].Children = allocate(children[i])
		if t.Begun != nil {
			continue
		}

		m.Tasks[i].Parents = allocate(len(t.After))
		for k, d := range t.After {
			parent := c.graph.parents[i][k]
			toParent := model.Edge{Task: parent, Lag: int64(d.Lag), Bytes: float64(d.Bytes)}
			toChild := model.Edge{Task: i, Lag: toParent.Lag, Bytes: toParent.Bytes}
			m.Tasks[i].Parents = append(m.Tasks[i].Parents, toParent)
			m.Tasks[parent].Children = append(m.Tasks[parent].Children, toChild)
		}
	}
}

// addNodes compiles the nodes. The tasks must have numbered the resources first.
func (c *compiler) addNodes() {
	p, m := c.problem, c.model
	usefulSlots := max(len(p.Tasks), 1)
	for j, n := range p.nodesOrOne() {
		node := model.Node{
			Timing:    n.timing(),
			Slots:     min(n.slots(), usefulSlots),
			Capacity:  amounts(c.own, n.Capacity),
			Calendars: c.graph.calendars.onNode(j),
			Setups:    c.setups(n.Setups),
		}
		if n.InitialKind != nil {
			node.InitialKind = c.kinds[*n.InitialKind]
		}
		m.Nodes = append(m.Nodes, node)
		c.accepts = append(c.accepts, setOf(n.Kinds))
		if p.Objective.Risk > 0 && node.Timing.Fails() {
			m.Weights.Priced = true
		}
	}
}

func (c *compiler) setups(setups []Setup) model.Setups {
	times := map[[2]int]int64{}
	for _, s := range setups {
		if s.Duration > 0 {
			times[[2]int{c.kinds[s.From], c.kinds[s.To]}] = int64(s.Duration)
		}
	}
	return model.NewSetups(times, len(c.kinds)+1)
}

// setOf returns the set of some names, or nil if there are none.
func setOf(names []string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// addBegun compiles the tasks that have begun.
func (c *compiler) addBegun() error {
	p, m := c.problem, c.model
	for i := range p.Tasks {
		begun := p.Tasks[i].Begun
		if begun == nil {
			continue
		}

		j := c.graph.nodes[begun.Node]
		slot := begun.Slot
		if len(p.Nodes) == 0 {
			slot = i // the stand-in node has a slot for each task
		}
		finish, err := p.begunFinish(i, j, &m.Nodes[j].Timing, c.graph.calendars)
		if err != nil {
			return p.invalidTask(i, err)
		}

		m.Nodes[j].Slots = max(m.Nodes[j].Slots, slot+1)
		m.Begun = append(m.Begun, model.Begun{
			Task:   i,
			Node:   j,
			Slot:   slot,
			Start:  int64(begun.Start),
			Finish: int64(finish),
		})
	}
	return nil
}

// addShipments notes, for a replan, when the output of each parent that has finished leaves for each pending child.
func (c *compiler) addShipments() {
	m := c.model
	if c.graph.destinations == nil {
		return
	}
	for _, i := range m.Pending {
		was := c.graph.destinations[i]
		for k := range m.Tasks[i].Parents {
			e := &m.Tasks[i].Parents[k]
			parent := c.problem.Tasks[e.Task].Begun
			if e.Bytes == 0 || parent == nil || parent.Finish == nil {
				continue
			}
			m.Shipments = append(m.Shipments, model.Shipment{
				Node:     was.node,
				WaitKept: int64(was.since - *parent.Finish),
				Wait:     m.Now - int64(*parent.Finish),
			})
			e.Shipment = len(m.Shipments)
		}
	}
}

// pair is the model's [model.PairFunc].
func (c *compiler) pair(row, j int) (model.Pair, error) {
	p, m := c.problem, c.model
	i := m.TaskOf(row)

	demand := m.Demand(row)
	node := &m.Nodes[j]
	unfit := model.Pair{Time: model.None}
	if !c.allows(i, j) || !fits(demand.Own, node.Capacity) || !fits(demand.Shared, m.Shared) {
		return unfit, nil
	}

	attempt, ok, err := p.attempt(i, m.ModeIndex(row), j, &node.Timing)
	if err != nil {
		return unfit, p.invalidPair(i, j, err)
	}
	if !ok || !m.Calendar(row, j).Admits(int64(attempt.Time)) {
		return unfit, nil
	}
	cost, err := p.cost(i, j)
	if err != nil {
		return unfit, p.invalidPair(i, j, err)
	}
	return model.Pair{Time: int64(attempt.Time), Risk: attempt.Risk, Cost: cost * timing.Second}, nil
}

// allows reports whether node j is open to task i, whatever the task demands.
func (c *compiler) allows(i, j int) bool {
	p := c.problem
	pinnedElsewhere := c.pins[i] != model.None && c.pins[i] != j
	closed := len(p.Nodes) > 0 && p.Nodes[j].Closed
	if pinnedElsewhere || closed {
		return false
	}
	return c.accepts[j] == nil || c.accepts[j][p.Tasks[i].Kind]
}

// fits reports whether a capacity covers every need.
func fits(needs []model.Need, capacity []int64) bool {
	for _, n := range needs {
		if n.Amount > capacity[n.Resource] {
			return false
		}
	}
	return true
}
