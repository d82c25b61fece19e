package place

import (
	"cmp"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A Problem is a set of tasks, the nodes that they may live on, and rules for groups of them.
type Problem struct {
	_ [0]func()

	Tasks []Task
	Nodes []Node
	Rules []Rule

	// Refusal, if not nil, says why a task may not arrive on a node, both by index, or returns "" if it may. It is
	// for what a selector cannot say, such as taints. Its words complete "3 nodes …", as "have a taint" does.
	// It is called often, must always give the same answer, and with several workers is called from several
	// goroutines at once.
	Refusal func(task, node int) string `json:",omitzero"`

	// Objective says what makes a plan good. The zero value uses the fewest nodes, and moves nothing.
	Objective Objective
}

// A Task is a service, a pod or a virtual machine.
type Task struct {
	_ [0]func()

	// Name is unique among the tasks, or "" for none.
	Name string

	// Demand is the amount of each resource that the task holds, at most 2⁵⁰. Nil means none.
	Demand map[string]int64

	// Priority ranks the tasks when not all fit: any value placed at one priority outweighs all below it.
	Priority int

	// Age is how long a new task has waited. Within a priority, placing an older task outweighs all younger ones.
	Age time.Duration `json:",omitzero"`

	// Value is what placing the task is worth among the tasks of its priority and age, from 1e-9 to 1e15. 0 means 1.
	Value float64

	// Labels are what rules select the task by.
	Labels map[string]string

	// Selector is what the labels of its node have to match. Nil means any node.
	Selector Selector

	// Devices is what it needs of its node's cards. The zero value means none.
	Devices DeviceDemand

	// Current names the node that the task is on now, or is "" for a new task. CurrentDevices lists its cards there.
	Current        string
	CurrentDevices []int

	// Pin names the only node that may take the task. "" means any. A task that is pinned where it is never moves.
	Pin string

	// MoveSize is what a move of the task takes, such as the bytes to copy, from 0 to 2⁵⁰. See [Objective].
	MoveSize int64 `json:",omitzero"`

	// Daemon marks a task that belongs to its node, such as a log collector. It holds its demand and counts in rules,
	// but it keeps no node in use, never moves, and stays on a node that is drained.
	Daemon bool `json:",omitzero"`
}

func (t *Task) value() float64 { return cmp.Or(t.Value, 1) }

// A DeviceDemand is a need for cards, such as GPUs: whole ones, or the same share of each.
type DeviceDemand struct {
	_ [0]func()

	// Count is the number of different cards.
	Count int

	// Share is how much of each the task takes, in thousandths. 0 means all, which is 1,000.
	Share int

	// Models lists the models that will do. Empty means all.
	Models []string
}

// wholeCard is all of one card, in the units of a share.
const wholeCard = model.WholeCard

func (d *DeviceDemand) share() int {
	if d.Share == 0 {
		return wholeCard
	}
	return d.Share
}

func (d *DeviceDemand) accepts(card Device) bool {
	return len(d.Models) == 0 || slices.Contains(d.Models, card.Model)
}

// A Node is a machine.
type Node struct {
	_ [0]func()

	// Name is unique among the nodes, or "" for none.
	Name string

	// Capacity is the amount of each resource that the node has, and Used the part that is taken by
	// something other than the problem's tasks, at most 2⁵⁰. A resource that Capacity does not list is 0.
	Capacity, Used map[string]int64

	// Labels are what selectors match, and what gives the node its rack or zone in a rule.
	Labels map[string]string

	// Devices lists the node's cards, at most 64.
	Devices []Device

	// Cost is paid if the node is in use: if it has a task that is no daemon, or anything Used. It is from 0 to 1e30.
	// Nil means 1. Under [Objective.Balance], it is paid only if it is set and the node is Closed.
	Cost *float64

	// Closed keeps tasks from arriving. Those that are there may stay, even if moves are allowed.
	Closed bool

	// Drain keeps tasks from arriving, and asks those that are there to leave, within [Objective.MaxMoves]. Any that
	// cannot are listed in [Plan.Violations].
	Drain bool `json:",omitzero"`

	// MaxMoving is the most moves from or to the node in one wave. 0 means no limit.
	MaxMoving int `json:",omitzero"`
}

func (n *Node) takesTasks() bool { return !n.Closed && !n.Drain }

// hasOtherLoad reports whether something other than the problem's tasks uses the node.
func (n *Node) hasOtherLoad() bool {
	for _, amount := range n.Used {
		if amount > 0 {
			return true
		}
	}
	return slices.ContainsFunc(n.Devices, func(d Device) bool { return d.Used > 0 })
}

// A Device is a card.
type Device struct {
	_ [0]func()

	Model string

	// Used is the share, from 0 to 1,000, that is taken by something other than the problem's tasks.
	Used int
}

// An Objective is what a plan minimises once it has repaired and placed all that it can, and how much it may move.
type Objective struct {
	_ [0]func()

	// Balance false packs: the objective is the cost of the nodes in use.
	//
	// Balance true evens the load out. The objective is then the mean square of the nodes' utilisation, weighted by
	// capacity, summed over the resources that tasks demand. All cards together count as one resource.
	Balance bool

	// MaxMoves is the most tasks that may leave their Current node, for a repair or for a saving.
	MaxMoves int

	// MaxMoveSize is the most that the MoveSize of those tasks may add up to. 0 means no limit.
	MaxMoveSize int64 `json:",omitzero"`

	// MovePrice is added to the objective for each move, and MoveSizePrice for each unit of its task's MoveSize. Both
	// are from 0 to 1e30. No price holds a repair back.
	//
	// Under Balance the objective is at most 1 for each resource, so a price has to be small. Take a share of what a
	// plan without a price gains for each move.
	MovePrice     float64
	MoveSizePrice float64 `json:",omitzero"`

	// PenaltyPrice, from 0 to 1e30, says how soft rules rank. At 0, a lower [Plan.Penalty] outweighs any objective.
	// Otherwise each unit of the penalty adds this much to the objective, so that a saving can outweigh it.
	PenaltyPrice float64 `json:",omitzero"`
}

// nodeCost returns what a node adds to the objective if it is in use.
func (o *Objective) nodeCost(n *Node) float64 {
	switch {
	case o.Balance && (n.Cost == nil || !n.Closed):
		return 0
	case n.Cost == nil:
		return 1
	default:
		return *n.Cost
	}
}
