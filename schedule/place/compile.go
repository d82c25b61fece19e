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

	tasks   []int // the problem's index of each of the model's
	inModel []int // the other way round, or None
	models  map[string]int
	classes map[string]*model.Class
}

// compile also returns the problem's index of each of the model's tasks.
func compile(p *Problem, x *index) (*model.Model, []int) {
	o := &p.Objective
	m := &model.Model{Resources: len(x.resources) + 1, Balance: o.Balance, MaxMoves: o.MaxMoves, MovePrice: o.MovePrice}
	c := &compiler{problem: p, index: x, model: m, models: map[string]int{}, classes: map[string]*model.Class{}}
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

// addNodes leaves each with what all the tasks that are there leave free.
func (c *compiler) addNodes() {
	p, x, m := c.problem, c.index, c.model
	m.Nodes = make([]model.Node, len(p.Nodes))
	amounts, cards := make([]int64, 2*m.Resources*len(p.Nodes)), m.Resources-1
	for j := range p.Nodes {
		n, node := &p.Nodes[j], &m.Nodes[j]
		node.Capacity, node.Free, amounts = amounts[:m.Resources], amounts[m.Resources:2*m.Resources], amounts[2*m.Resources:]
		for r, name := range x.resources {
			node.Capacity[r], node.Free[r] = n.Capacity[name], n.Capacity[name]-n.Used[name]
		}
		for _, used := range n.Used {
			node.AlwaysInUse = node.AlwaysInUse || used > 0
		}
		for _, d := range n.Devices {
			if _, known := c.models[d.Model]; !known {
				c.models[d.Model] = len(c.models)
			}
			node.Cards = append(node.Cards, model.Card{Model: c.models[d.Model], Free: wholeCard - d.Used})
			node.Capacity[cards], node.Free[cards], node.AlwaysInUse = node.Capacity[cards]+wholeCard, node.Free[cards]+int64(wholeCard-d.Used), node.AlwaysInUse || d.Used > 0
		}
		node.Cost = n.cost()
	}
	for i, j := range x.current {
		if j != model.None {
			c.hold(i, +1)
		}
	}
}

// hold has a task take its room on its current node (+1), or give it back (-1).
func (c *compiler) hold(i, sign int) {
	node := &c.model.Nodes[c.index.current[i]]
	for _, need := range c.index.demand(i) {
		node.Free[need.Resource] -= int64(sign) * need.Amount
	}
	if len(node.Cards) > 0 {
		t := &c.problem.Tasks[i]
		for _, card := range t.CurrentDevices {
			before := max(node.Cards[card].Free, 0) // an overfull card takes nothing from the others
			node.Cards[card].Free -= sign * t.Devices.share()
			node.Free[c.model.Resources-1] += int64(max(node.Cards[card].Free, 0) - before)
		}
	}
}

// addTasks takes the tasks that are new or may move.
func (c *compiler) addTasks() {
	p, x, m := c.problem, c.index, c.model
	overfull, tied := make([]bool, len(m.Nodes)), make([]bool, len(p.Tasks))
	for j, n := range m.Nodes {
		overfull[j] = slices.Min(n.Free) < 0 || slices.ContainsFunc(n.Cards, func(c model.Card) bool { return c.Free < 0 })
	}
	for k, members := range x.members {
		for _, member := range members {
			tied[member.task] = tied[member.task] || p.Rules[k].Kind == Together
		}
	}
	c.inModel = slices.Repeat([]int{model.None}, len(p.Tasks))
	for i, j := range x.current {
		if j != model.None && (m.MaxMoves == 0 || x.pin[i] == j || overfull[j] || tied[i]) {
			m.Nodes[j].AlwaysInUse = true
			continue
		}
		t := &p.Tasks[i]
		task := model.Task{Needs: slices.Clip(x.demand(i)), Cards: t.Devices.Count, Share: t.Devices.share(), Class: c.class(t), Pin: x.pin[i], Current: j}
		if task.Cards > 0 {
			task.Needs = append(task.Needs, model.Need{Resource: m.Resources - 1, Amount: int64(min(task.Cards, mostCards+1) * task.Share)})
		}
		for _, card := range t.CurrentDevices {
			task.CurrentCards |= 1 << card
		}
		if j != model.None {
			c.hold(i, -1)
		}
		c.inModel[i], c.tasks, m.Tasks = len(c.tasks), append(c.tasks, i), append(m.Tasks, task)
	}
}

func (c *compiler) class(t *Task) *model.Class {
	key := ""
	if len(t.Selector) > 0 || t.Devices.Count > 0 {
		key = fmt.Sprintf("%s %t %q", t.Selector.key(), t.Devices.Count > 0, t.Devices.Models)
	}
	if class := c.classes[key]; class != nil {
		return class
	}
	class := c.model.NewClass()
	if t.Devices.Count > 0 && len(t.Devices.Models) > 0 {
		class.Models = make([]bool, len(c.models))
		for name, k := range c.models {
			class.Models[k] = slices.Contains(t.Devices.Models, name)
		}
	}
	suits := func(card model.Card) bool { return class.Models == nil || class.Models[card.Model] }
	for j := range c.problem.Nodes {
		if n := &c.problem.Nodes[j]; !n.Closed && t.Selector.Matches(n.Labels) && (t.Devices.Count == 0 || slices.ContainsFunc(c.model.Nodes[j].Cards, suits)) {
			class.Add(j)
		}
	}
	c.classes[key] = class
	return class
}

// key is equal for equal selectors.
func (s Selector) key() (key string) {
	for _, r := range s {
		key += fmt.Sprintf("%q%q%t", r.Key, r.Values, r.Not)
	}
	return key
}

// addValues scales each level's values by a power of two, so that sums of whole ones stay exact.
func (c *compiler) addValues() {
	totals := map[int]float64{}
	for k, i := range c.tasks {
		if t := &c.problem.Tasks[i]; c.model.Tasks[k].Current == model.None {
			totals[t.Priority] += t.value()
		}
	}
	priorities := slices.Sorted(maps.Keys(totals))
	c.model.Levels = len(priorities)
	for k, i := range c.tasks {
		if t, task := &c.problem.Tasks[i], &c.model.Tasks[k]; task.Current == model.None {
			rank, _ := slices.BinarySearch(priorities, t.Priority)
			_, exponent := math.Frexp(totals[t.Priority])
			task.Level, task.Value = len(priorities)-1-rank, max(int64(math.Ldexp(t.value(), 52-exponent)), 1)
		} else {
			task.Level = model.None // before all that may be left out
		}
	}
}

func (c *compiler) addRules() {
	p, m := c.problem, c.model
	layouts := map[string]model.Rule{}
	for k, members := range c.index.members {
		r := &p.Rules[k]
		if !slices.ContainsFunc(members, func(member member) bool { return c.inModel[member.task] != model.None }) {
			continue
		}
		key := fmt.Sprintf("%q%s", r.Key, r.Nodes.key())
		rule, known := layouts[key]
		if !known {
			rule.Domain, rule.Domains = c.domains(r)
			layouts[key] = rule
		}
		rule.Kind, rule.MaxSkew, rule.MinDomains, rule.Fixed = int(r.Kind), max(r.MaxSkew, 1), r.MinDomains, map[int32]model.Count{}
		for _, member := range members {
			if i := c.inModel[member.task]; i != model.None {
				if r.Kind != AllOrNothing || m.Tasks[i].Current == model.None {
					rule.Members = append(rule.Members, i)
					m.Tasks[i].Roles = append(m.Tasks[i].Roles, model.Role{Rule: len(m.Rules), Subject: member.subject, Other: member.other})
				}
			} else if d := rule.Domain[c.index.current[member.task]]; d != model.None {
				rule.Fixed[d] = rule.Fixed[d].WithResident(model.Role{Subject: member.subject, Other: member.other}, +1)
			}
		}
		m.Rules = append(m.Rules, rule)
	}
}

func (c *compiler) domains(r *Rule) (of []int32, count int) {
	numbers := map[domain]int32{}
	of = slices.Repeat([]int32{model.None}, len(c.problem.Nodes))
	for j := range of {
		if d, in := r.domain(&c.problem.Nodes[j], j); in {
			if _, known := numbers[d]; !known {
				numbers[d] = int32(len(numbers))
			}
			of[j] = numbers[d]
		}
	}
	return of, len(numbers)
}
