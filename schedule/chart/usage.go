package chart

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/place"
)

// wholeCard is all of one card, in the units of a share.
const wholeCard = 1000

// A Usage says how full each node is, before and after a placement. Get one from [FromPlace].
type Usage struct {
	_ [0]func()

	// Title stands above the picture. "" means none.
	Title string

	nodes         []usageNode
	before, after []load // by node
	moves         int
	leftOut       []string
}

// A usageNode is what a node offers.
type usageNode struct {
	name     string
	capacity map[string]int64
	drain    bool
}

// A load is what a node holds at one time. Its amounts are floats, since a plan from elsewhere may overflow an integer.
// They are exact up to far more than a node may have.
type load struct {
	amounts  map[string]float64
	cards    []float64 // the share that is taken of each
	tasks    int       // without daemons
	isShared bool      // whether something other than the problem's tasks uses the node
}

// FromPlace returns the usage of the nodes before and after a plan.
//
// Before the plan, each task is on its Current node. [place.Replan] fills those in for itself only, so set them
// before you draw its plan. It is an error if the problem is invalid, if the plan has other tasks, nodes or cards,
// or if it moves a task from another node than its Current one.
func FromPlace(p place.Problem, plan place.Plan) (Usage, error) {
	if err := p.Validate(); err != nil {
		return Usage{}, err
	}
	if err := matchPlace(&p, &plan); err != nil {
		return Usage{}, mismatch(err)
	}

	var u Usage
	nodeNamed := map[string]int{}
	for j := range p.Nodes {
		n := &p.Nodes[j]
		nodeNamed[n.Name] = j
		u.nodes = append(u.nodes, usageNode{
			name:     nameOr(n.Name, "node", j),
			capacity: maps.Clone(n.Capacity),
			drain:    n.Drain,
		})
		u.before = append(u.before, baseLoad(n))
		u.after = append(u.after, baseLoad(n))
	}

	for i, j := range plan.Assignment {
		task := &p.Tasks[i]
		if task.Current != "" {
			u.before[nodeNamed[task.Current]].add(task, task.CurrentDevices)
		}
		if j == items.None {
			u.leftOut = append(u.leftOut, nameOr(task.Name, "task", i))
			continue
		}
		u.after[j].add(task, cardsOf(&plan, i))
		if task.Current != "" && task.Current != p.Nodes[j].Name {
			u.moves++
		}
	}
	return u, nil
}

// cardsOf returns the cards of task i. A plan that was made by hand may have no Devices.
func cardsOf(plan *place.Plan, i int) []int {
	if len(plan.Devices) == 0 {
		return nil
	}
	return plan.Devices[i]
}

// baseLoad returns the load of a node without the problem's tasks.
func baseLoad(n *place.Node) load {
	l := load{amounts: map[string]float64{}}
	for resource, amount := range n.Used {
		l.amounts[resource] = float64(amount)
		l.isShared = l.isShared || amount > 0
	}
	for _, card := range n.Devices {
		l.cards = append(l.cards, float64(card.Used))
		l.isShared = l.isShared || card.Used > 0
	}
	return l
}

func (l *load) add(task *place.Task, cards []int) {
	for resource, amount := range task.Demand {
		l.amounts[resource] += float64(amount)
	}
	for _, card := range cards {
		l.cards[card] += float64(cmp.Or(task.Devices.Share, wholeCard))
	}
	if !task.Daemon {
		l.tasks++
	}
}

// inUse means what it does for [place.Plan.NodesUsed].
func (l load) inUse() bool { return l.tasks > 0 || l.isShared }

func (l load) hasOverfullCard() bool {
	return slices.ContainsFunc(l.cards, func(share float64) bool { return share > wholeCard })
}

func (n *usageNode) isOverfull(l load) bool {
	for resource, amount := range l.amounts {
		if amount > float64(n.capacity[resource]) {
			return true
		}
	}
	return l.hasOverfullCard()
}

func matchPlace(p *place.Problem, plan *place.Plan) error {
	tasks := len(p.Tasks)
	err := cmp.Or(
		checkLength("Assignment", plan.Assignment, tasks),
		checkNames("task", plan.TaskNames, tasks, func(i int) string { return p.Tasks[i].Name }),
		checkNames("node", plan.NodeNames, len(p.Nodes), func(j int) string { return p.Nodes[j].Name }),
	)
	if err == nil && len(plan.Devices) > 0 {
		err = checkLength("Devices", plan.Devices, tasks)
	}
	if err != nil {
		return err
	}

	for i, j := range plan.Assignment {
		if j == items.None {
			continue
		}
		if err := matchNodeAndCards(p, i, j, cardsOf(plan, i)); err != nil {
			return fmt.Errorf("for task %d, %w", i, err)
		}
	}
	for _, m := range plan.Moves {
		if err := matchMove(p, m); err != nil {
			return err
		}
	}
	return nil
}

func matchNodeAndCards(p *place.Problem, i, j int, cards []int) error {
	if err := checkIndices("its Assignment", "nodes", len(p.Nodes), j); err != nil {
		return err
	}
	if want := p.Tasks[i].Devices.Count; len(cards) != want {
		return fmt.Errorf("its Devices has %s, want %d", count(len(cards), "card"), want)
	}
	return checkIndices("its Devices", "cards", len(p.Nodes[j].Devices), cards...)
}

func matchMove(p *place.Problem, m place.Move) error {
	err := cmp.Or(
		checkIndices("its Moves", "tasks", len(p.Tasks), m.Task),
		checkIndices("its Moves", "nodes", len(p.Nodes), m.From, m.To),
	)
	if err != nil {
		return err
	}
	if task, from := &p.Tasks[m.Task], p.Nodes[m.From].Name; task.Current != from {
		return fmt.Errorf("it moves %s from %q, want that as the task's Current, not %q",
			items.Describe("task", m.Task, task.Name), from, task.Current)
	}
	return nil
}
