package place

import (
	"fmt"
	"iter"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
)

// A Plan says where each task lives, and how good that is. Tasks and nodes are indices into the problem's.
type Plan struct {
	_ [0]func()

	// Assignment holds each task's node, or -1 if it is left out. Devices holds the indices of its cards on that node.
	Assignment []int
	Devices    [][]int

	// Moves lists the tasks that leave their Current node. Made in this order, each starting on its new node before it
	// stops on the old, they never overfill a node. New tasks start after them. Rules hold once all are made.
	Moves []Move

	// Unplaced lists the tasks that are left out, in their order.
	Unplaced []Unplaced

	// NodesUsed counts the nodes in use.
	NodesUsed int

	// Value is the sum for the new tasks that are placed, of all priorities. No plan has more than ValueBound.
	Value, ValueBound float64

	// Objective includes the price of the moves. No plan that places the same tasks has an objective below Bound; that
	// is proven, not estimated.
	Objective, Bound float64

	// Stats describes the search, and is zero for a plan that was not searched for.
	// Its Cost is Objective, and its Elapsed includes the set-up.
	Stats metasched.Stats

	// TaskNames and NodeNames hold the problem's names, by index, so that a plan can be
	// read and given to [Replan] after its problem has changed.
	TaskNames, NodeNames []string
}

// A Move takes a task from one node to another.
type Move struct {
	_ [0]func()

	Task, From, To int
}

// OnNode yields the tasks that the plan has on a node, in the order of Problem.Tasks. Each call looks through the whole
// assignment.
func (p Plan) OnNode(node int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, j := range p.Assignment {
			if j != node || j == items.None {
				continue
			}
			if !yield(i) {
				return
			}
		}
	}
}

// Gap returns how far the plan can at most be from the optimum, as a share: the greater of (Objective − Bound)/Bound
// and (ValueBound − Value)/ValueBound. At 0 the plan is optimal. It is +Inf if only Bound is 0.
func (p Plan) Gap() (gap float64) {
	if p.Objective != p.Bound {
		gap = (p.Objective - p.Bound) / p.Bound
	}
	if p.Value != p.ValueBound {
		gap = max(gap, (p.ValueBound-p.Value)/p.ValueBound)
	}
	return gap
}

// String summarises the plan: its figures, its moves and what is left out. Long lists are
// cut short. The text is for people, and its layout may change.
func (p Plan) String() string {
	const mostListed = 10
	task := func(i int) string { return items.Label("task", p.TaskNames, i) }
	node := func(j int) string { return items.Label("node", p.NodeNames, j) }

	var text strings.Builder
	placed := len(p.Assignment) - len(p.Unplaced)
	fmt.Fprintf(&text, "%d of %d tasks on %d nodes; ", placed, len(p.Assignment), p.NodesUsed)
	fmt.Fprintf(&text, "objective (their cost, or their balance) %.6g, lower bound %.6g, gap %.2f%%",
		p.Objective, p.Bound, 100*p.Gap())

	for _, m := range p.Moves[:min(len(p.Moves), mostListed)] {
		fmt.Fprintf(&text, "\nmove %s from %s to %s", task(m.Task), node(m.From), node(m.To))
	}
	if len(p.Moves) > mostListed {
		fmt.Fprintf(&text, "\nand %d more moves", len(p.Moves)-mostListed)
	}

	for _, u := range p.Unplaced[:min(len(p.Unplaced), mostListed)] {
		fmt.Fprintf(&text, "\nleft out %s: %v", task(u.Task), u)
	}
	if len(p.Unplaced) > mostListed {
		fmt.Fprintf(&text, "\nand %d more left out", len(p.Unplaced)-mostListed)
	}
	return text.String()
}
