package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// PlaceUnit places as many of a tied unit's waiting tasks as it can, and breaks no rule. Where the first task goes may
// decide whether the rest have room, so it tries several ways, and keeps the best.
func (p *Placer) PlaceUnit(u *model.Unit) {
	s := p.State
	tasks := slices.DeleteFunc(slices.Clone(u.Tasks), func(i int) bool { return !s.Waiting.Has(i) })
	if len(tasks) == 0 {
		return
	}
	p.perturbFirst(tasks)

	mark := s.Mark()
	var best []Choice // one for each of tasks
	mostPlaced := 0
	for _, try := range []func([]int){p.tryByGroups, p.tryRoomiest} {
		try(tasks)
		p.trimOwn(tasks)
		placed := p.countPlaced(tasks)
		if placed == len(tasks) {
			return
		}
		if placed > mostPlaced {
			mostPlaced = placed
			best = p.choicesOf(tasks)
		}
		s.Undo(mark)
	}

	for k, c := range best {
		if c.Found() {
			s.Put(tasks[k], c.Node, c.Cards)
		}
	}
}

// perturbFirst lets other tasks change places with the first, whenever Perturb says so.
func (p *Placer) perturbFirst(tasks []int) {
	if p.Perturb == nil {
		return
	}
	for k := 1; k < len(tasks); k++ {
		if p.Perturb() {
			tasks[0], tasks[k] = tasks[k], tasks[0]
		}
	}
}

func (p *Placer) countPlaced(tasks []int) (placed int) {
	for _, i := range tasks {
		if p.State.Node[i] != model.None {
			placed++
		}
	}
	return placed
}

func (p *Placer) choicesOf(tasks []int) []Choice {
	choices := make([]Choice, len(tasks))
	for k, i := range tasks {
		choices[k] = Choice{Node: p.State.Node[i], Cards: p.State.Cards[i]}
	}
	return choices
}

// tryByGroups finds a domain for each set of the tasks that has to share one, and then places the rest.
func (p *Placer) tryByGroups(tasks []int) {
	for _, set := range p.splitByDomain(tasks) {
		if !p.followsPlacedTasks(set) {
			p.PlaceTogether(set, model.None)
		}
	}
	p.grow(tasks)
}

// tryRoomiest places the tasks on the roomiest nodes.
func (p *Placer) tryRoomiest(tasks []int) {
	usual := p.Rule
	p.Rule = Roomiest
	p.grow(tasks)
	p.Rule = usual
}

// grow places those of some tasks that wait. If they wait for each other under a rule of the kind Together, one goes
// ahead, so the result may be illegal.
func (p *Placer) grow(tasks []int) {
	placed := func(i int) bool { return p.State.Node[i] != model.None }
	pending := p.placeSingly(slices.DeleteFunc(slices.Clone(tasks), placed))
	for len(pending) > 1 && p.model.Tasks[pending[0]].Group != model.None {
		p.relax.Together = true
		wentAhead := p.Place(pending[0])
		p.relax.Together = false
		if !wentAhead {
			return
		}

		before := len(pending) - 1
		pending = p.placeSingly(pending[1:])
		if len(pending) == before {
			return
		}
	}
}

// splitByDomain returns the sets of some tasks that each have to find room in one domain. A set is all the tasks of a
// group or, where several lead and the rest follow, one leader with its share of the followers.
func (p *Placer) splitByDomain(tasks []int) (sets [][]int) {
	groupOf := func(i int) int { return p.model.Tasks[i].Group }
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(i int) bool { return groupOf(i) == model.None })
	slices.SortStableFunc(tasks, func(a, b int) int { return groupOf(a) - groupOf(b) })
	for len(tasks) > 0 {
		size := 1
		for size < len(tasks) && groupOf(tasks[size]) == groupOf(tasks[0]) {
			size++
		}
		sets = append(sets, p.splitAmongLeaders(tasks[:size])...)
		tasks = tasks[size:]
	}
	return sets
}

func (p *Placer) splitAmongLeaders(group []int) (sets [][]int) {
	leaders := slices.DeleteFunc(slices.Clone(group), func(i int) bool { return !p.isLeader(i) })
	if len(leaders) < 2 {
		return [][]int{group}
	}
	followers := slices.DeleteFunc(slices.Clone(group), p.isLeader)
	for k, leader := range leaders {
		share := len(followers) / (len(leaders) - k)
		sets = append(sets, append([]int{leader}, followers[:share]...))
		followers = followers[share:]
	}
	return sets
}

// isLeader reports whether a task of a group is the subject of no hard rule of the kind Together.
func (p *Placer) isLeader(i int) bool {
	return !slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		return role.Subject && p.model.Rules[role.Rule].KeepsTogether()
	})
}

// followsPlacedTasks reports whether a set has no leader, and tasks that have a node already decide on its domain.
func (p *Placer) followsPlacedTasks(set []int) bool {
	if slices.ContainsFunc(set, p.isLeader) {
		return false
	}
	finest := p.model.Groups[p.model.Tasks[set[0]].Group].Partition
	return slices.ContainsFunc(p.model.Tasks[set[0]].Roles, func(role model.Role) bool {
		r := &p.model.Rules[role.Rule]
		return r.KeepsTogether() && r.Partition == finest && len(p.State.Occupied(int(role.Rule))) > 0
	})
}
