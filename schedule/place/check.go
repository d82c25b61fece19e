package place

import (
	"errors"
	"fmt"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
)

// ErrConstraint matches the error of [Evaluate] for a plan that breaks a hard constraint. It is the same
// error in every planner. A plan of the wrong lengths or ranges matches [metasched.ErrInvalid] instead.
var ErrConstraint = items.ErrConstraint

// brokenBy returns the error of a plan that fails its check at a task.
func (p *Problem) brokenBy(i int, cause error) error { return items.Broken("place", p.task(i), cause) }

// A checker checks and scores one plan. It reads the problem and its index, never the model.
type checker struct {
	problem *Problem
	index   *index
	plan    *Plan

	free      [][]int64 // by node and resource
	freeCards [][]int   // by node and card
	rules     []ruleCounts
	roles     map[int][]role // by task, for the tasks that are new or move
	moveSize  int64
}

// A proposal is a plan that has yet to be checked.
type proposal struct {
	assignment []int
	devices    [][]int

	// waves proposes an order for the moves, as lists of tasks. It is called only once each task has passed its own
	// check. It leaves out the moves for which it finds no wave.
	waves func() [][]int
}

// check returns a plan with all but its bounds. The plan keeps the slices. Once halt says so, the tasks that are left
// out get no more reasons.
func check(p *Problem, x *index, proposed proposal, halt func() bool) (Plan, error) {
	if len(proposed.assignment) != len(p.Tasks) {
		return Plan{}, metasched.Invalidf("place: the assignment has %d nodes, want one for each of the %d tasks",
			len(proposed.assignment), len(p.Tasks))
	}
	if len(proposed.devices) != len(p.Tasks) {
		return Plan{}, metasched.Invalidf("place: there are %d lists of devices, want one for each of the %d tasks",
			len(proposed.devices), len(p.Tasks))
	}

	plan := Plan{
		Assignment: proposed.assignment,
		Devices:    proposed.devices,
		TaskNames:  x.taskNames,
		NodeNames:  x.nodeNames,
	}
	c := newChecker(p, x, &plan)
	if err := c.checkConstraints(proposed.waves); err != nil {
		return Plan{}, err
	}
	c.listViolations()
	c.score()
	plan.Unplaced = c.explain(halt)
	return plan, nil
}

// newChecker returns a checker that has the room that is free before the plan.
func newChecker(p *Problem, x *index, plan *Plan) *checker {
	c := &checker{
		problem:   p,
		index:     x,
		plan:      plan,
		free:      make([][]int64, len(p.Nodes)),
		freeCards: make([][]int, len(p.Nodes)),
		roles:     map[int][]role{},
	}
	resources := len(x.resources)
	amounts := make([]int64, len(p.Nodes)*resources) // one allocation for all nodes
	for j := range p.Nodes {
		n := &p.Nodes[j]
		c.free[j] = amounts[j*resources:][:resources]
		for r, name := range x.resources {
			c.free[j][r] = n.Capacity[name] - n.Used[name]
		}
		for _, d := range n.Devices {
			c.freeCards[j] = append(c.freeCards[j], wholeCard-d.Used)
		}
	}

	for i, j := range x.current {
		if j != items.None {
			c.addLoad(i, j, p.Tasks[i].CurrentDevices, +1)
		}
	}
	return c
}

// checkConstraints carries the plan out: first the moves, and then the new tasks. It notes the plan's Moves and Value.
func (c *checker) checkConstraints(waves func() [][]int) error {
	var moved, placed []int
	for i, j := range c.plan.Assignment {
		if err := c.checkTask(i); err != nil {
			return c.problem.brokenBy(i, err)
		}
		if j == c.index.current[i] { // it stays on its node, or stays without one
			continue
		}
		if c.index.isNew(i) {
			placed = append(placed, i)
		} else {
			moved = append(moved, i)
		}
	}

	c.countResidents()
	if err := c.checkBudget(moved); err != nil {
		return err
	}
	if err := c.makeMoves(moved, waves()); err != nil {
		return err
	}
	for _, i := range placed {
		if err := c.start(i); err != nil {
			return err
		}
		c.plan.Value += c.problem.Tasks[i].value()
	}
	return c.checkRules()
}

// stays reports whether a task has a current node, and the plan leaves it there.
func (c *checker) stays(i int) bool {
	return !c.index.isNew(i) && c.plan.Assignment[i] == c.index.current[i]
}

// checkTask checks a task on its own.
func (c *checker) checkTask(i int) error {
	j, cards := c.plan.Assignment[i], c.plan.Devices[i]
	switch nodes := len(c.problem.Nodes); {
	case j < items.None || j >= nodes:
		return metasched.Invalidf("its node is %d, want -1 to %d", j, nodes-1)
	case j == items.None:
		if !c.index.isNew(i) || len(cards) > 0 {
			return errors.New("it is left out, want that only for a new task without cards")
		}
		return nil
	case j == c.index.current[i]:
		if current := c.problem.Tasks[i].CurrentDevices; !sameCards(cards, current) {
			return fmt.Errorf("it stays on its node with the cards %v, want its CurrentDevices, %v", cards, current)
		}
		return nil
	default:
		return c.checkArrival(i, j, cards)
	}
}

// sameCards reports whether cards lists the current ones, which are all different, in any order.
func sameCards(cards, current []int) bool {
	for _, card := range current {
		if !slices.Contains(cards, card) {
			return false
		}
	}
	return len(cards) == len(current)
}

// checkArrival checks that a task may arrive on a node and its cards, if they have room.
func (c *checker) checkArrival(i, j int, cards []int) error {
	p := c.problem
	t, n := &p.Tasks[i], &p.Nodes[j]
	if err := checkCards("list of devices", cards, t, n); err != nil {
		return metasched.Invalidf("%w", err)
	}
	if cause := c.fixedCause(i, j); cause.Obstacle != noObstacle {
		return fmt.Errorf("%s is among the nodes that %s", p.node(j), cause.words())
	}
	for _, card := range cards {
		if d := n.Devices[card]; !t.Devices.accepts(d) {
			return fmt.Errorf("card %d of %s is a %q, want one of its Devices.Models", card, p.node(j), d.Model)
		}
	}
	return nil
}

// start gives a task its room on its node in the plan, and counts it there in its rules.
func (c *checker) start(i int) error {
	p, j := c.problem, c.plan.Assignment[i]
	if short := c.shortage(i); short != "" {
		return p.brokenBy(i, fmt.Errorf("%s has too little %s left for it", p.node(j), short))
	}
	c.addLoad(i, j, c.plan.Devices[i], +1)
	for _, r := range c.roles[i] {
		if counts := &c.rules[r.rule]; c.enters(i, counts) {
			counts.count(r.member, j, true, +1)
		}
	}
	return nil
}

// addLoad has a task take its room on a node and some cards (+1), or give it back (-1).
func (c *checker) addLoad(i, j int, cards []int, sign int) {
	for _, need := range c.index.demand(i) {
		c.free[j][need.Resource] -= int64(sign) * need.Amount
	}
	for _, card := range cards {
		c.freeCards[j][card] -= sign * c.problem.Tasks[i].Devices.share()
	}
}

// shortage returns, in words, what a task's node in the plan has too little of, or "".
func (c *checker) shortage(i int) string {
	j := c.plan.Assignment[i]
	for _, need := range c.index.demand(i) {
		if need.Amount > c.free[j][need.Resource] {
			return fmt.Sprintf("%q", c.index.resources[need.Resource])
		}
	}
	for _, card := range c.plan.Devices[i] {
		if c.freeCards[j][card] < c.problem.Tasks[i].Devices.share() {
			return fmt.Sprint("of card ", card)
		}
	}
	return ""
}
