package place

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A compiler turns a valid problem into a model.
type compiler struct {
	problem *Problem
	index   *index
	model   *model.Model

	tasks      []int                   // the problem's index of each of the model's tasks
	inModel    []int                   // the other way round; None for a fixed task
	cardModels map[string]int          // a number for each model of card
	classes    map[string]*model.Class // by what their tasks ask for
}

// compile returns the model of a problem, and the problem's index of each of the model's tasks.
func compile(p *Problem, x *index) (*model.Model, []int) {
	m := &model.Model{
		Resources:     len(x.resources) + 1, // the last stands for the cards
		Balance:       p.Objective.Balance,
		MaxMoves:      p.Objective.MaxMoves,
		MaxMoveSize:   cmp.Or(p.Objective.MaxMoveSize, math.MaxInt64),
		MovePrice:     p.Objective.MovePrice,
		MoveSizePrice: p.Objective.MoveSizePrice,
		PenaltyPrice:  p.Objective.PenaltyPrice,
	}
	c := &compiler{problem: p, index: x, model: m, cardModels: map[string]int{}, classes: map[string]*model.Class{}}
	c.addNodes()
	c.addTasks()
	c.addValues()
	c.addRules()
	if p.Refusal != nil {
		m.Refused = func(task, node int) bool { return p.Refusal(c.tasks[task], node) != "" }
	}
	m.Complete()
	return m, c.tasks
}

// addNodes adds the nodes, loaded with all the tasks that are on them now.
func (c *compiler) addNodes() {
	p, m := c.problem, c.model
	m.Nodes = make([]model.Node, len(p.Nodes))
	amounts := make([]int64, 2*m.Resources*len(p.Nodes)) // one allocation for the Capacity and Free of all nodes
	for j := range p.Nodes {
		n, node := &p.Nodes[j], &m.Nodes[j]
		node.Cost = p.Objective.nodeCost(n)
		node.Closed = !n.takesTasks()
		node.Drain = n.Drain
		node.MaxMoving = cmp.Or(n.MaxMoving, math.MaxInt)
		node.AlwaysInUse = n.hasOtherLoad()

		own := amounts[2*m.Resources*j:]
		node.Capacity = own[:m.Resources]
		node.Free = own[m.Resources : 2*m.Resources]
		for r, name := range c.index.resources {
			node.Capacity[r] = n.Capacity[name]
			node.Free[r] = node.Capacity[r] - n.Used[name]
		}
		for _, d := range n.Devices {
			c.addCard(node, d)
		}
	}

	for i, j := range c.index.current {
		if j != model.None {
			c.addLoad(i, +1)
		}
	}
}

func (c *compiler) addCard(node *model.Node, d Device) {
	if _, known := c.cardModels[d.Model]; !known {
		c.cardModels[d.Model] = len(c.cardModels)
	}
	card := model.Card{Model: c.cardModels[d.Model], Free: wholeCard - d.Used}
	node.Cards = append(node.Cards, card)
	node.Capacity[c.model.CardResource()] += wholeCard
	node.Free[c.model.CardResource()] += int64(card.Free)
}

// addLoad has a task take its room on its current node (+1), or give it back (-1).
func (c *compiler) addLoad(i, sign int) {
	node := &c.model.Nodes[c.index.current[i]]
	for _, need := range c.index.demand(i) {
		node.Free[need.Resource] -= int64(sign) * need.Amount
	}
	if len(node.Cards) == 0 {
		return
	}

	t := &c.problem.Tasks[i]
	for _, k := range t.CurrentDevices {
		card := &node.Cards[k]
		before := max(card.Free, 0) // an overfull card takes nothing from the others
		card.Free -= sign * t.Devices.share()
		node.Free[c.model.CardResource()] += int64(max(card.Free, 0) - before)
	}
}

// addTasks adds the tasks that are new or may move, and takes the latter's load off their nodes.
func (c *compiler) addTasks() {
	x, m := c.index, c.model
	fixed := c.fixedTasks()
	c.inModel = slices.Repeat([]int{model.None}, len(x.current))
	for i, j := range x.current {
		if fixed[i] {
			if !c.problem.Tasks[i].Daemon {
				m.Nodes[j].AlwaysInUse = true
			}
			continue
		}
		if j != model.None {
			c.addLoad(i, -1)
		}
		c.inModel[i] = len(c.tasks)
		c.tasks = append(c.tasks, i)
	}

	m.Tasks = make([]model.Task, len(c.tasks))
	for k, i := range c.tasks {
		m.Tasks[k] = c.task(i)
		if j := x.current[i]; j != model.None {
			m.Nodes[j].Residents = append(m.Nodes[j].Residents, k)
		}
	}
}

// fixedTasks reports, by task, whether it is on a node that no plan can take it from.
func (c *compiler) fixedTasks() []bool {
	p, x, m := c.problem, c.index, c.model
	fixed := make([]bool, len(p.Tasks))
	for i, j := range x.current {
		t := &p.Tasks[i]
		fixed[i] = j != model.None && (m.MaxMoves == 0 || x.pin[i] == j || t.Daemon || t.MoveSize > m.MaxMoveSize)
	}
	for k, members := range x.members {
		if r := &p.Rules[k]; r.Kind != MovingAtMost || r.Limit > 0 {
			continue
		}
		for _, member := range members {
			fixed[member.task()] = !x.isNew(member.task())
		}
	}
	return fixed
}

// task returns the model's form of a task, as yet without its value and its roles.
func (c *compiler) task(i int) model.Task {
	t := &c.problem.Tasks[i]
	task := model.Task{
		Needs:    slices.Clip(c.index.demand(i)),
		Cards:    t.Devices.Count,
		Share:    t.Devices.share(),
		Class:    c.class(t),
		Pin:      c.index.pin[i],
		Current:  c.index.current[i],
		MoveSize: t.MoveSize,
		Daemon:   t.Daemon,
	}
	if task.Cards > 0 {
		cards := min(task.Cards, mostCards+1) // more would fit no better, and might overflow
		need := model.Need{Resource: c.model.CardResource(), Amount: int64(cards * task.Share)}
		task.Needs = append(task.Needs, need)
	}
	task.CurrentCards = cardBits(t.CurrentDevices)
	return task
}

// class returns the class that a task shares with all that have its selector and its models of card.
func (c *compiler) class(t *Task) *model.Class {
	key := ""
	if len(t.Selector) > 0 || t.Devices.Count > 0 {
		key = fmt.Sprintf("%s %t %q", t.Selector.key(), t.Devices.Count > 0, t.Devices.Models)
	}
	class := c.classes[key]
	if class == nil {
		class = c.newClass(t)
		c.classes[key] = class
	}
	return class
}

func (c *compiler) newClass(t *Task) *model.Class {
	class := c.model.NewClass()
	needsCards := t.Devices.Count > 0
	if needsCards && len(t.Devices.Models) > 0 {
		class.Models = make([]bool, len(c.cardModels))
		for name, k := range c.cardModels {
			class.Models[k] = slices.Contains(t.Devices.Models, name)
		}
	}

	for j := range c.problem.Nodes {
		n := &c.problem.Nodes[j]
		if !n.takesTasks() || !t.Selector.Matches(n.Labels) {
			continue
		}
		if !needsCards || slices.ContainsFunc(c.model.Nodes[j].Cards, class.Accepts) {
			class.Add(j)
		}
	}
	return class
}

// An urgency is what ranks a new task before its value does.
type urgency struct {
	priority int
	age      time.Duration
}

// compare is below 0 if a is the more urgent.
func (a urgency) compare(b urgency) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(b.age, a.age))
}

// addValues turns the new tasks' priorities and ages into levels, and their values into whole numbers. It scales each
// level's values by a power of two, so that sums of values that were whole stay exact.
func (c *compiler) addValues() {
	const totalBits = 52 // a level's total stays exact in a float64

	totals := map[urgency]float64{}
	for _, i := range c.tasks {
		if t := &c.problem.Tasks[i]; c.index.isNew(i) {
			totals[urgency{t.Priority, t.Age}] += t.value()
		}
	}
	levels := slices.SortedFunc(maps.Keys(totals), urgency.compare)
	c.model.Levels = len(levels)

	for k, i := range c.tasks {
		t, task := &c.problem.Tasks[i], &c.model.Tasks[k]
		if !task.IsNew() {
			task.Level = model.None // before all that may be left out
			continue
		}
		u := urgency{t.Priority, t.Age}
		task.Level, _ = slices.BinarySearchFunc(levels, u, urgency.compare)

		_, exponent := math.Frexp(totals[u])
		task.Value = max(int64(math.Ldexp(t.value(), totalBits-exponent)), 1)
		task.Worth = t.value()
	}
}
