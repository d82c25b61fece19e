package place

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
)

// explain lists the tasks that are left out. Tasks that ask for the same get the same answer, without another look at
// every node.
func (c *checker) explain() (unplaced []Unplaced) {
	known := map[string]Unplaced{}
	for i, j := range c.plan.Assignment {
		if j != items.None {
			continue
		}
		key := c.requestKey(i)
		u, ok := known[key]
		if !ok || c.problem.Refusal != nil { // Refusal may tell any two tasks apart
			u = c.explainTask(i)
			known[key] = u
		}
		u.Task = i
		unplaced = append(unplaced, u)
	}
	return unplaced
}

// requestKey is equal for tasks that are left out and ask for the same.
func (c *checker) requestKey(i int) string {
	t := &c.problem.Tasks[i]
	return fmt.Sprintf("%v %s %d %d %q %d %v", c.index.demand(i), t.Selector.key(),
		t.Devices.Count, t.Devices.Share, t.Devices.Models, c.index.pin[i], c.roles[i])
}

// explainTask looks at every node for a task that is left out.
func (c *checker) explainTask(i int) (u Unplaced) {
	roles := c.roles[i]
	for j := range c.problem.Nodes {
		u.countNode(c.firstCause(i, j, roles))
	}
	slices.SortFunc(u.Causes, func(a, b Cause) int {
		return cmp.Or(b.Nodes-a.Nodes, int(a.Obstacle-b.Obstacle), cmp.Compare(a.Name, b.Name))
	})

	for _, r := range roles {
		if !slices.Contains(u.Rules, r.counts.name) {
			u.Rules = append(u.Rules, r.counts.name)
		}
	}
	return u
}

// countNode counts one node under its cause, or among the nodes that fit.
func (u *Unplaced) countNode(cause Cause) {
	if cause.Obstacle == noObstacle {
		u.Fits++
		return
	}
	for k := range u.Causes {
		if known := &u.Causes[k]; known.Obstacle == cause.Obstacle && known.Name == cause.Name {
			known.Nodes++
			return
		}
	}
	cause.Nodes = 1
	u.Causes = append(u.Causes, cause)
}

// firstCause returns the first obstacle that a task which is left out meets on a node, or the zero Cause.
func (c *checker) firstCause(i, j int, roles []role) Cause {
	if cause := c.fixedCause(i, j); cause.Obstacle != noObstacle {
		return cause
	}
	for _, need := range c.index.demand(i) {
		if need.Amount > c.free[j][need.Resource] {
			return Cause{Obstacle: LacksResource, Name: c.index.resources[need.Resource]}
		}
	}
	if !c.hasCardsFor(&c.problem.Tasks[i].Devices, j) {
		return Cause{Obstacle: LacksDevices}
	}
	for _, r := range roles {
		if obstacle := r.counts.obstacleFor(r.member, j); obstacle != noObstacle {
			return Cause{Obstacle: obstacle, Name: r.counts.name}
		}
	}
	return Cause{}
}

// fixedCause returns what keeps a task off a node whatever else is there, or the zero Cause.
func (c *checker) fixedCause(i, j int) Cause {
	t, n := &c.problem.Tasks[i], &c.problem.Nodes[j]
	switch {
	case t.Pin != "" && c.index.pin[i] != j:
		return Cause{Obstacle: PinnedElsewhere}
	case n.Closed:
		return Cause{Obstacle: NodeClosed}
	case !t.Selector.Matches(n.Labels):
		return Cause{Obstacle: FailsSelector}
	case c.problem.Refusal != nil:
		if words := c.problem.Refusal(i, j); words != "" {
			return Cause{Obstacle: Refused, Name: words}
		}
	}
	return Cause{}
}

// hasCardsFor reports whether a node has enough cards that are of the right models and have room.
func (c *checker) hasCardsFor(need *DeviceDemand, j int) bool {
	missing := need.Count
	for k := 0; k < len(c.freeCards[j]) && missing > 0; k++ {
		if c.freeCards[j][k] >= need.share() && need.accepts(c.problem.Nodes[j].Devices[k]) {
			missing--
		}
	}
	return missing == 0
}
