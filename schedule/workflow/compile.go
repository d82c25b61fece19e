package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// maxPairs is the number of pairs of task and node up to which the model keeps them. Tests lower it.
var maxPairs = 1 << 20

// A compiler turns a valid problem into a model.
type compiler struct {
	problem *Problem
	graph   *graph
	model   *model.Model

	kinds       map[string]int // those that set-ups name, from 1
	shared, own map[string]int // the resources that tasks demand
	pins        []int
	accepts     []map[string]bool // nil for a node that accepts every kind
}

// compile leaves the price of risk at 0.
func compile(p *Problem, g *graph) (*model.Model, error) {
	m := &model.Model{Tasks: make([]model.Task, len(p.Tasks)), Now: int64(p.Now)}
	m.Weights = model.Weights{Makespan: weightOr1(p.Objective.Makespan), Response: p.Objective.Response, Priced: p.Objective.Cost != nil}
	c := &compiler{problem: p, graph: g, model: m, kinds: map[string]int{}, shared: map[string]int{}, own: map[string]int{}}
	for j := range p.Nodes {
		for _, s := range p.Nodes[j].Setups {
			c.kinds[s.From] = cmp.Or(c.kinds[s.From], len(c.kinds)+1)
			c.kinds[s.To] = cmp.Or(c.kinds[s.To], len(c.kinds)+1)
		}
	}
	c.addTasks()
	c.addEdges()
	c.addNodes()
	if err := c.addBegun(); err != nil {
		return nil, err
	}
	err := m.SetPairs(c.pair, maxPairs)
	if unfit, ok := errors.AsType[model.UnfitError](err); ok {
		return nil, p.invalidTask(unfit.Task, newChecker(p, g).whyUnfit(unfit.Task))
	}
	return m, err
}

func (c *compiler) addTasks() {
	p, m := c.problem, c.model
	c.pins = slices.Repeat([]int{model.None}, len(p.Tasks))
	for _, i := range c.graph.order {
		t, compiled := &p.Tasks[i], &m.Tasks[i]
		compiled.Release, compiled.Kind = int64(max(t.Release, p.Now)), c.kinds[t.Kind]
		if t.Due != nil && *t.Due < model.Horizon {
			compiled.Due, compiled.DueWeight = int64(*t.Due), cmp.Or(t.DueWeight, 1)*weightOr1(p.Objective.Tardiness)
			m.Weights.Due = m.Weights.Due || compiled.DueWeight > 0
		}
		if t.Pin != "" {
			c.pins[i] = c.graph.nodes[t.Pin]
		}
		if t.Begun == nil {
			m.Pending = append(m.Pending, i)
		}
		if len(t.Demand) > 0 {
			c.addNeeds(compiled, t.Demand)
		}
	}
	m.Shared = amounts(c.shared, p.Shared)
}

func (c *compiler) addNeeds(t *model.Task, demand map[string]int64) {
	for _, resource := range slices.Sorted(maps.Keys(demand)) {
		index, needs := c.own, &t.Own
		if _, shared := c.problem.Shared[resource]; shared {
			index, needs = c.shared, &t.Shared
		}
		if amount := demand[resource]; amount > 0 {
			if _, known := index[resource]; !known {
				index[resource] = len(index)
			}
			*needs = append(*needs, model.Need{Resource: index[resource], Amount: amount})
		}
	}
}

func amounts(index map[string]int, byName map[string]int64) []int64 {
	byIndex := make([]int64, len(index))
	for resource, amount := range byName {
		if r, demanded := index[resource]; demanded {
			byIndex[r] = amount
		}
	}
	return byIndex
}

// addEdges lays all edges out in one block of memory, in the order of the tasks.
func (c *compiler) addEdges() {
	m := c.model
	children, total := make([]int, len(m.Tasks)), 0
	for _, i := range m.Pending {
		for _, parent := range c.graph.parents[i] {
			children[parent]++
			total += 2
		}
	}
	edges := make([]model.Edge, total)
	for _, i := range c.graph.order {
		m.Tasks[i].Children, edges = edges[:0:children[i]], edges[children[i]:]
		if t := &c.problem.Tasks[i]; t.Begun == nil {
			m.Tasks[i].Parents, edges = edges[:len(t.After)], edges[len(t.After):]
			for k, d := range t.After {
				parent := c.graph.parents[i][k]
				m.Tasks[i].Parents[k] = model.Edge{Task: parent, Lag: int64(d.Lag), Bytes: float64(d.Bytes)}
				m.Tasks[parent].Children = append(m.Tasks[parent].Children, model.Edge{Task: i, Lag: int64(d.Lag), Bytes: float64(d.Bytes)})
			}
		}
	}
}

func (c *compiler) addNodes() {
	p, m := c.problem, c.model
	for _, n := range p.nodesOrOne() {
		var periods []model.Period
		for _, period := range n.Unavailable {
			periods = append(periods, model.Period{Start: int64(period.Start), End: int64(period.End)})
		}
		setups := map[[2]int]int64{}
		for _, s := range n.Setups {
			if s.Duration > 0 {
				setups[[2]int{c.kinds[s.From], c.kinds[s.To]}] = int64(s.Duration)
			}
		}
		node := model.Node{
			Timing: n.timing(), Slots: min(n.slots(), max(len(p.Tasks), 1)), Capacity: amounts(c.own, n.Capacity),
			Calendar: model.NewCalendar(periods, m.Now), Setups: model.NewSetups(setups, len(c.kinds)+1),
		}
		m.Nodes, c.accepts = append(m.Nodes, node), append(c.accepts, setOf(n.Kinds))
		m.Weights.Priced = m.Weights.Priced || p.Objective.Risk > 0 && node.Timing.Fails()
	}
}

func setOf(names []string) (set map[string]bool) {
	if len(names) > 0 {
		set = map[string]bool{}
	}
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (c *compiler) addBegun() error {
	p, m := c.problem, c.model
	running := map[model.SlotID]int{}
	for i := range p.Tasks {
		a := p.Tasks[i].Begun
		if a == nil {
			continue
		}
		j := c.graph.nodes[a.Node]
		finish, err := p.begunFinish(i, j, &m.Nodes[j].Timing)
		if err != nil {
			return p.invalidTask(i, err)
		}
		at := model.SlotID{Node: j, Slot: a.Slot}
		if len(p.Nodes) == 0 {
			at.Slot = i
		}
		if other, taken := running[at]; finish > p.Now && taken {
			return p.invalidTask(i, fmt.Errorf("it is still running in slot %d of %s, as %s is, want another Begun.Slot, or a Begun.Finish", a.Slot, p.node(j), p.task(other)))
		} else if finish > p.Now {
			running[at] = i
		}
		m.Nodes[j].Slots = max(m.Nodes[j].Slots, at.Slot+1)
		m.Begun = append(m.Begun, model.Begun{Task: i, Node: j, Slot: at.Slot, Start: int64(a.Start), Finish: int64(finish)})
	}
	return nil
}

// pair is the model's [model.PairFunc].
func (c *compiler) pair(i, j int) (model.Pair, error) {
	p, node, unfit := c.problem, &c.model.Nodes[j], model.Pair{Time: model.None}
	if c.pins[i] != model.None && c.pins[i] != j || len(p.Nodes) > 0 && p.Nodes[j].Closed || c.accepts[j] != nil && !c.accepts[j][p.Tasks[i].Kind] ||
		!fits(c.model.Tasks[i].Own, node.Capacity) || !fits(c.model.Tasks[i].Shared, c.model.Shared) {
		return unfit, nil
	}
	attempt, ok, err := p.attempt(i, j, &node.Timing)
	cost := 0.0
	if ok {
		cost, err = p.cost(i, j)
	}
	if err != nil {
		return unfit, p.invalidTask(i, fmt.Errorf("on %s: %w", p.node(j), err))
	}
	if !ok {
		return unfit, nil
	}
	return model.Pair{Time: int64(attempt.Time), Risk: attempt.Risk, Cost: cost * timing.Second}, nil
}

func fits(needs []model.Need, capacity []int64) bool {
	for _, n := range needs {
		if n.Amount > capacity[n.Resource] {
			return false
		}
	}
	return true
}

func durations(times []int64) []time.Duration {
	converted := make([]time.Duration, len(times))
	for i, t := range times {
		converted[i] = time.Duration(t)
	}
	return converted
}
