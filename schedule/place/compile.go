package place

import (
	"fmt"
	"maps"
	"math"
	"slices"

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
		Resources: len(x.resources) + 1, // the last stands for the cards
		Balance:   p.Objective.Balance,
		MaxMoves:  p.Objective.MaxMoves,
		MovePrice: p.Objective.MovePrice,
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
		node.Cost = n.cost()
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
	overfull := c.overfullNodes()
	together := c.tasksGoingTogether()

	c.inModel = slices.Repeat([]int{model.None}, len(x.current))
	for i, j := range x.current {
		if j != model.None {
			fixed := m.MaxMoves == 0 || x.pin[i] == j || overfull[j] || together[i]
			if fixed {
				m.Nodes[j].AlwaysInUse = true
				continue
			}
			c.addLoad(i, -1)
		}
		c.inModel[i] = len(c.tasks)
		c.tasks = append(c.tasks, i)
		m.Tasks = append(m.Tasks, c.task(i))
	}
}

// overfullNodes reports, by node, whether a resource or a card is overfull.
func (c *compiler) overfullNodes() []bool {
	overfullCard := func(card model.Card) bool { return card.Free < 0 }
	overfull := make([]bool, len(c.model.Nodes))
	for j, n := range c.model.Nodes {
		overfull[j] = slices.Min(n.Free) < 0 || slices.ContainsFunc(n.Cards, overfullCard)
	}
	return overfull
}

// tasksGoingTogether reports, by task, whether a rule of the kind Together selects it.
func (c *compiler) tasksGoingTogether() []bool {
	together := make([]bool, len(c.problem.Tasks))
	for k, members := range c.index.members {
		if c.problem.Rules[k].Kind != Together {
			continue
		}
		for _, member := range members {
			together[member.task] = true
		}
	}
	return together
}

// task returns the model's form of a task, as yet without its value and its roles.
func (c *compiler) task(i int) model.Task {
	t := &c.problem.Tasks[i]
	task := model.Task{
		Needs:   slices.Clip(c.index.demand(i)),
		Cards:   t.Devices.Count,
		Share:   t.Devices.share(),
		Class:   c.class(t),
		Pin:     c.index.pin[i],
		Current: c.index.current[i],
	}
	if task.Cards > 0 {
		cards := min(task.Cards, mostCards+1) // more would fit no better, and might overflow
		need := model.Need{Resource: c.model.CardResource(), Amount: int64(cards * task.Share)}
		task.Needs = append(task.Needs, need)
	}
	for _, card := range t.CurrentDevices {
		task.CurrentCards |= 1 << card
	}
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
		if n.Closed || !t.Selector.Matches(n.Labels) {
			continue
		}
		if !needsCards || slices.ContainsFunc(c.model.Nodes[j].Cards, class.Accepts) {
			class.Add(j)
		}
	}
	return class
}

// addValues turns the new tasks' priorities into levels, and their values into whole numbers. It scales each level's
// values by a power of two, so that sums of values that were whole stay exact.
func (c *compiler) addValues() {
	const totalBits = 52 // a level's total stays exact in a float64

	totals := map[int]float64{} // by priority
	for _, i := range c.tasks {
		if t := &c.problem.Tasks[i]; c.index.isNew(i) {
			totals[t.Priority] += t.value()
		}
	}
	priorities := slices.Sorted(maps.Keys(totals))
	c.model.Levels = len(priorities)

	for k, i := range c.tasks {
		t, task := &c.problem.Tasks[i], &c.model.Tasks[k]
		if !task.IsNew() {
			task.Level = model.None // before all that may be left out
			continue
		}
		rank, _ := slices.BinarySearch(priorities, t.Priority)
		task.Level = len(priorities) - 1 - rank

		_, exponent := math.Frexp(totals[t.Priority])
		task.Value = max(int64(math.Ldexp(t.value(), totalBits-exponent)), 1)
	}
}
