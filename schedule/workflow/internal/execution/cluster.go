package execution

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A cluster holds what the running attempts leave free. It goes by facts alone, and knows of no plan.
type cluster struct {
	model   *model.Model
	nodes   []node
	shared  pool
	balance model.Balance

	// These count the slots of the nodes that are not closed.
	openSlots, freeSlots int
}

type node struct {
	closed    bool
	slots     []slot
	free      []int // slots, with the one that has been free for longest first
	resources pool
}

// A slot has the finish and the kind of the last attempt that has ended in it.
type slot struct {
	model.SlotState
	lastAttempt int // or model.None
}

// A pool holds, by resource, the amount that is free and the last attempt to give some back.
type pool struct {
	free     []int64
	releases []release
}

type release struct {
	attempt    int // or model.None
	freeBefore int64
}

func newCluster(m *model.Model) cluster {
	c := cluster{model: m, shared: newPool(m.Shared), balance: slices.Clone(m.Budgets)}
	for i := range m.Tasks {
		for _, need := range m.Tasks[i].Spends {
			c.balance[need.Resource] += need.Amount // the model has it deducted, but here each attempt pays
		}
	}

	for j := range m.Nodes {
		n := node{resources: newPool(m.Nodes[j].Capacity)}
		unused := slot{SlotState: model.SlotState{Kind: m.Nodes[j].InitialKind}, lastAttempt: model.None}
		for s := range m.Nodes[j].Slots {
			n.slots = append(n.slots, unused)
			n.free = append(n.free, s)
		}
		c.nodes = append(c.nodes, n)
		c.openSlots += len(n.free)
	}
	c.freeSlots = c.openSlots
	return c
}

func newPool(capacity []int64) pool {
	return pool{free: slices.Clone(capacity), releases: slices.Repeat([]release{{attempt: model.None}}, len(capacity))}
}

// hasRoom reports whether node j has a free slot, and all that a row holds or spends.
func (c *cluster) hasRoom(row, j int) bool {
	n := &c.nodes[j]
	demand := c.model.Demand(row)
	return len(n.free) > 0 && covers(n.resources.free, demand.Own) && covers(c.shared.free, demand.Shared) &&
		c.affords(row)
}

func (c *cluster) affords(row int) bool { return covers(c.balance, c.model.Spends(row)) }

func covers(amounts []int64, needs []model.Need) bool {
	for _, need := range needs {
		if need.Amount > amounts[need.Resource] {
			return false
		}
	}
	return true
}

// bestSlot returns the free slot of node j that is set up for a kind soonest, and from when.
func (c *cluster) bestSlot(j, kind int) (best int, from int64) {
	free := c.nodes[j].free
	best = free[0]
	if c.model.Nodes[j].Setups.Empty() {
		return best, 0
	}
	for _, s := range free[1:] {
		if c.setUpAt(j, s, kind) < c.setUpAt(j, best, kind) {
			best = s
		}
	}
	return best, c.setUpAt(j, best, kind)
}

// setUpAt returns when a free slot of node j is set up for a kind.
func (c *cluster) setUpAt(j, slot, kind int) int64 {
	last := c.nodes[j].slots[slot]
	return last.Finish + c.model.Nodes[j].Setups.Between(last.Kind, kind)
}

func (c *cluster) close(j int) {
	c.nodes[j].closed = true
	c.openSlots -= len(c.nodes[j].slots)
	c.freeSlots -= len(c.nodes[j].free)
}

// take gives an attempt its slot and its resources, and charges it to the budgets.
func (c *cluster) take(a *Attempt) {
	n := &c.nodes[a.Node]
	if at := slices.Index(n.free, a.Slot); at == 0 {
		n.free = n.free[1:]
	} else {
		n.free = slices.Delete(n.free, at, at+1)
	}
	if !n.closed {
		c.freeSlots--
	}

	demand := c.model.Demand(a.Row)
	n.resources.take(demand.Own)
	c.shared.take(demand.Shared)
	for _, need := range c.model.Spends(a.Row) {
		c.balance[need.Resource] = max(c.balance[need.Resource]-need.Amount, 0) // the past may have overspent
	}
}

// release takes back the slot and the resources of the attempt with index k.
func (c *cluster) release(a *Attempt, k int) {
	n := &c.nodes[a.Node]
	if !a.keepsKind {
		n.slots[a.Slot] = slot{
			SlotState:   model.SlotState{Finish: a.Finish, Kind: c.model.Tasks[a.Task].Kind},
			lastAttempt: k,
		}
	}
	n.free = append(n.free, a.Slot)
	if !n.closed {
		c.freeSlots++
	}

	demand := c.model.Demand(a.Row)
	n.resources.release(demand.Own, k)
	c.shared.release(demand.Shared, k)
}

func (p *pool) take(needs []model.Need) {
	for _, need := range needs {
		p.free[need.Resource] -= need.Amount
		p.releases[need.Resource].freeBefore -= need.Amount
	}
}

func (p *pool) release(needs []model.Need, attempt int) {
	for _, need := range needs {
		p.releases[need.Resource] = release{attempt: attempt, freeBefore: p.free[need.Resource]}
		p.free[need.Resource] += need.Amount
	}
}

// heldUp returns the last attempt to give a resource back, if a need could not be met without that. Otherwise it
// returns model.None.
func (p *pool) heldUp(need model.Need) int {
	if last := p.releases[need.Resource]; need.Amount > last.freeBefore {
		return last.attempt
	}
	return model.None
}
