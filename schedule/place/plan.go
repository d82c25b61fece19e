package place

import (
	"fmt"
	"iter"
	"math"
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

	// Moves lists the tasks that leave their Current node, wave by wave: see [Plan.Waves]. New tasks start after them.
	Moves []Move

	// Unplaced lists the tasks that are left out, in their order.
	Unplaced []Unplaced

	// Violations lists what is still wrong after the plan: overfull nodes, nodes that are not drained, and hard rules
	// that are broken. Unmet lists the soft rules that are broken.
	Violations []Violation `json:",omitzero"`
	Unmet      []Violation `json:",omitzero"`

	// NodesUsed counts the nodes in use.
	NodesUsed int

	// Value is the sum for the new tasks that are placed, of all priorities. No better plan has more than ValueBound.
	Value, ValueBound float64

	// Penalty is the sum, over the soft rules, of the weight times how much the rule is broken. No plan that places
	// the same tasks has less than PenaltyBound.
	Penalty, PenaltyBound float64 `json:",omitzero"`

	// Objective includes the price of the moves, and of the penalty if that has one. No plan that places the same
	// tasks, and is as good in all that outranks the objective, has one below Bound; that is proven, not estimated.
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

	// Wave numbers the move's wave, from 1. A move that has 0, as in a plan that was stored without waves, runs alone.
	Wave int `json:",omitzero"`
}

// Waves yields the moves in waves. Finish one wave before you begin the next. The moves of a wave may run at once and
// end in any order, each task starting on its new node before it stops on the old. They then never overfill a node,
// never leave a hard rule more broken than it was before the plan, and keep to [Node.MaxMoving] and [MovingAtMost].
//
// The one exception is tasks that change their domain under a rule of the kind [Together]. They move in one wave, and
// the rule holds again when it ends.
func (p Plan) Waves() iter.Seq[[]Move] {
	return func(yield func([]Move) bool) {
		for rest := p.Moves; len(rest) > 0; {
			wave := rest[0].Wave
			size := 1
			for wave != 0 && size < len(rest) && rest[size].Wave == wave {
				size++
			}
			if !yield(rest[:size:size]) {
				return
			}
			rest = rest[size:]
		}
	}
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

// Gap returns how far the plan can at most be from the optimum, as a share: the greatest of (Objective − Bound)/Bound,
// (ValueBound − Value)/ValueBound and (Penalty − PenaltyBound)/Penalty. At 0 the plan is optimal. It is +Inf if the
// plan has Violations, or if only Bound is 0.
func (p Plan) Gap() (gap float64) {
	if len(p.Violations) > 0 {
		return math.Inf(1)
	}
	if p.Objective != p.Bound {
		gap = (p.Objective - p.Bound) / p.Bound
	}
	if p.Value != p.ValueBound {
		gap = max(gap, (p.ValueBound-p.Value)/p.ValueBound)
	}
	if p.Penalty != p.PenaltyBound {
		gap = max(gap, (p.Penalty-p.PenaltyBound)/p.Penalty)
	}
	return gap
}

// String summarises the plan: its figures, its moves, what is still wrong and what is left out. Long lists are cut
// short. The text is for people, and its layout may change.
func (p Plan) String() string {
	task := func(i int) string { return items.Label("task", p.TaskNames, i) }
	node := func(j int) string { return items.Label("node", p.NodeNames, j) }

	var text strings.Builder
	placed := len(p.Assignment) - len(p.Unplaced)
	fmt.Fprintf(&text, "%d of %d tasks on %d nodes; ", placed, len(p.Assignment), p.NodesUsed)
	fmt.Fprintf(&text, "objective (their cost, or their balance) %.6g, lower bound %.6g, ", p.Objective, p.Bound)
	if len(p.Violations) > 0 {
		text.WriteString("not fully repaired")
	} else {
		fmt.Fprintf(&text, "gap %.2f%%", 100*p.Gap())
	}

	writeList(&text, p.Moves, "moves", func(m Move) string {
		move := fmt.Sprintf("move %s from %s to %s", task(m.Task), node(m.From), node(m.To))
		if m.Wave == 0 {
			return move
		}
		return fmt.Sprintf("wave %d: %s", m.Wave, move)
	})
	writeList(&text, p.Violations, "violations", func(v Violation) string { return "still wrong: " + v.String() })
	writeList(&text, p.Unmet, "soft rules", func(v Violation) string { return "soft: " + v.String() })
	writeList(&text, p.Unplaced, "left out", func(u Unplaced) string {
		return fmt.Sprintf("left out %s: %v", task(u.Task), u)
	})
	return text.String()
}

// writeList writes a line for each of the first items of a list, and says how many more there are.
func writeList[T any](text *strings.Builder, list []T, what string, line func(T) string) {
	const mostListed = 10
	for _, item := range list[:min(len(list), mostListed)] {
		fmt.Fprintf(text, "\n%s", line(item))
	}
	if len(list) > mostListed {
		fmt.Fprintf(text, "\nand %d more %s", len(list)-mostListed, what)
	}
}
