package place

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// explain lists the tasks that are left out. Tasks that ask for the same get the same answer, without another look at
// every node.
func (c *checker) explain(halt func() bool) (unplaced []Unplaced) {
	const workPerNode = 16 // in looks at a node that has no room

	known := map[string]Unplaced{}
	causes := newCauseIndex(c)
	poll := model.Poll{Stop: halt}
	for i, j := range c.plan.Assignment {
		if j != items.None {
			continue
		}
		if poll.Stopped() {
			unplaced = append(unplaced, Unplaced{Task: i, Interrupted: true})
			continue
		}

		roles := c.hardRoles(i)
		key := c.requestKey(i, roles)
		u, ok := known[key]
		if !ok || c.problem.Refusal != nil { // Refusal may tell any two tasks apart
			u = c.explainTask(i, roles, causes)
			known[key] = u
			poll.Count(len(c.problem.Nodes) * workPerNode * (1 + len(roles)))
		}
		u.Task = i
		unplaced = append(unplaced, u)
	}
	return unplaced
}

// hardRoles returns a task's roles in the rules that can keep it out.
func (c *checker) hardRoles(i int) []role {
	return slices.DeleteFunc(slices.Clone(c.roles[i]), func(r role) bool {
		rule := &c.problem.Rules[r.rule]
		return rule.isSoft() || rule.Kind == MovingAtMost
	})
}

// requestKey is equal for tasks that are left out and ask for the same.
func (c *checker) requestKey(i int, roles []role) string {
	selector := c.problem.Tasks[i].Selector
	return fmt.Sprintf("%v %s %d %s", c.index.demand(i), selector.key(), c.index.pin[i], c.lateKey(i, roles))
}

// lateKey is equal for tasks that get the same answers from [checker.lateCause].
func (c *checker) lateKey(i int, roles []role) string {
	devices := &c.problem.Tasks[i].Devices
	key := fmt.Appendf(nil, "%d %d %q", devices.Count, devices.Share, devices.Models)
	for _, r := range roles {
		key = fmt.Appendf(key, " %d %t %t", r.rule, r.member.subject, r.member.other)
	}
	return string(key)
}

// explainTask counts the nodes by their causes, for a task that is left out.
func (c *checker) explainTask(i int, roles []role, causes *causeIndex) (u Unplaced) {
	names := make([]string, len(roles))
	for k, r := range roles {
		names[k] = c.rules[r.rule].name()
		if !slices.Contains(u.Rules, names[k]) {
			u.Rules = append(u.Rules, names[k])
		}
	}

	switch pin := c.index.pin[i]; {
	case pin != items.None:
		u.count(Cause{Obstacle: PinnedElsewhere}, len(c.problem.Nodes)-1)
		u.count(c.firstCause(i, pin, roles, names), 1)
	case c.problem.Refusal != nil:
		for j := range c.problem.Nodes {
			u.count(c.firstCause(i, j, roles, names), 1)
		}
	default:
		causes.countNodes(&u, i, roles, names)
	}
	slices.SortFunc(u.Causes, func(a, b Cause) int {
		return cmp.Or(b.Nodes-a.Nodes, int(a.Obstacle-b.Obstacle), cmp.Compare(a.Name, b.Name))
	})
	return u
}

// count counts so many nodes under their cause, or among the nodes that fit.
func (u *Unplaced) count(cause Cause, nodes int) {
	if cause.Obstacle == noObstacle || nodes == 0 {
		u.Fits += nodes
		return
	}
	if k := slices.IndexFunc(u.Causes, cause.sameObstacle); k >= 0 {
		u.Causes[k].Nodes += nodes
		return
	}
	cause.Nodes = nodes
	u.Causes = append(u.Causes, cause)
}

// sameObstacle reports whether two causes differ in nothing but their numbers of nodes.
func (c Cause) sameObstacle(other Cause) bool {
	return c.Obstacle == other.Obstacle && c.Name == other.Name
}

// firstCause returns the first obstacle that a task which is left out meets on a node, or the zero Cause. It takes
// the name of each role's rule.
func (c *checker) firstCause(i, j int, roles []role, names []string) Cause {
	if cause := c.fixedCause(i, j); cause.Obstacle != noObstacle {
		return cause
	}
	for _, need := range c.index.demand(i) {
		if need.Amount > c.free[j][need.Resource] {
			return Cause{Obstacle: LacksResource, Name: c.index.resources[need.Resource]}
		}
	}
	return c.lateCause(i, j, roles, names)
}

// lateCause is the part of [checker.firstCause] that comes after the resources: the devices and the rules.
func (c *checker) lateCause(i, j int, roles []role, names []string) Cause {
	if !c.hasCardsFor(&c.problem.Tasks[i].Devices, j) {
		return Cause{Obstacle: LacksDevices}
	}
	for k, r := range roles {
		if obstacle := c.rules[r.rule].obstacleFor(r.member, j); obstacle != noObstacle {
			return Cause{Obstacle: obstacle, Name: names[k]}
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
	case !n.takesTasks():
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
