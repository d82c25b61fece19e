package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// repairPasses is how often a repair goes through its list at most, since one move may make way for another.
const repairPasses = 4

// Relieve moves tasks off the nodes that are overfull, and then off those that are to be drained.
func (p *Placer) Relieve(guard *waves.Guard) {
	s := p.State
	p.repeat(guard, func() {
		for _, j := range slices.Sorted(slices.Values(s.Overfull.Items())) {
			p.relieveNode(j, guard)
		}
		for _, i := range slices.SortedFunc(slices.Values(s.Undrained.Items()), p.model.HarderFirst) {
			if s.Undrained.Has(i) {
				p.improveByMove(i, guard)
			}
		}
	})
}

// Mend moves the tasks that break hard rules, and then those that break soft ones.
func (p *Placer) Mend(guard *waves.Guard) {
	for _, soft := range [...]bool{false, true} {
		p.repeat(guard, func() {
			for _, k := range slices.Sorted(slices.Values(p.State.Unkept.Items())) {
				if p.model.Rules[k].Soft() == soft {
					p.mendRule(k, guard)
				}
			}
		})
	}
}

// repeat makes a pass again while it improves the state.
func (p *Placer) repeat(guard *waves.Guard, pass func()) {
	for range repairPasses {
		before := p.State.Totals()
		pass()
		guard.Flush()
		if p.State.Totals().CompareResult(before) >= 0 {
			return
		}
	}
}

// relieveNode moves tasks off a node while it is overfull. It takes the task that helps most, and of those that help
// equally, the one that is cheapest to move.
func (p *Placer) relieveNode(j int, guard *waves.Guard) {
	s, m := p.State, p.model
	tasks := slices.Clone(s.On[j])
	for s.Overfull.Has(j) && !p.Poll.Stopped() {
		tasks = slices.DeleteFunc(tasks, func(i int) bool { return s.Node[i] != j || !s.Overloads(i) })
		if len(tasks) == 0 {
			return
		}
		p.Poll.Count(len(tasks))
		best := slices.MinFunc(tasks, func(a, b int) int {
			x, y := &m.Tasks[a], &m.Tasks[b]
			return cmp.Or(
				cmp.Compare(p.relief(b, j), p.relief(a, j)),
				cmp.Compare(x.MoveSize, y.MoveSize),
				cmp.Compare(x.Size, y.Size),
				a-b,
			)
		})
		p.improveByMove(best, guard)
		tasks = slices.DeleteFunc(tasks, func(i int) bool { return i == best })
	}
}

// relief returns about how much a task's leaving would lower the overload of its node.
func (p *Placer) relief(i, j int) (relief float64) {
	free := p.State.Free(j)
	for _, n := range p.model.Tasks[i].Needs {
		relief += float64(min(n.Amount, max(-free[n.Resource], 0))) / max(p.model.Capacity[n.Resource], 1)
	}
	return relief
}

// mendRule moves the members whose leaving makes a rule less broken, the cheapest to move first.
func (p *Placer) mendRule(rule int, guard *waves.Guard) {
	s, m := p.State, p.model
	members := slices.Clone(m.Rules[rule].Members)
	slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(m.Tasks[a].MoveSize, m.Tasks[b].MoveSize) })
	for _, i := range members {
		if !s.Unkept.Has(rule) || p.Poll.Stopped() {
			return
		}
		if s.Node[i] != model.None && s.Relief(rule, i).Amount < 0 {
			p.improveByMove(i, guard)
		}
	}
}

// improveByMove takes a task to another node, alone or else with its companions, if that improves the state.
func (p *Placer) improveByMove(i int, guard *waves.Guard) {
	s, t := p.State, &p.model.Tasks[i]
	if s.Node[i] == t.Current && !s.CanAffordMove(i) || p.Poll.Stopped() {
		return
	}
	before := s.Checkpoint()
	p.Excluded = s.Node[i]
	s.Remove(i)
	improved := p.Place(i) && s.ImprovedSince(&before)
	if !improved && t.Group != model.None {
		s.Undo(before.Mark)
		improved = p.MoveGroup(i) && s.ImprovedSince(&before)
	}
	p.Excluded = model.None

	if improved {
		guard.Keep(before.Mark)
	} else {
		s.Undo(before.Mark)
	}
}

// MoveGroup takes a task and its companions to another domain. If it finds none, it changes nothing and returns false.
func (p *Placer) MoveGroup(i int) bool {
	s := p.State
	mark := s.Mark()
	from := p.model.Groups[p.model.Tasks[i].Group].Partition.DomainOf[s.Node[i]]
	tasks := s.Companions(nil, i)
	slices.SortFunc(tasks, p.model.HarderFirst)
	for _, k := range tasks {
		s.Remove(k)
	}
	if placed := p.PlaceTogether(tasks, from); placed {
		return true
	}
	s.Undo(mark)
	return false
}

// Recall takes back each move that gains nothing, alone or by letting the task change places with one that has come to
// its current node.
func (p *Placer) Recall(guard *waves.Guard) {
	s := p.State
	for range repairPasses {
		before := s.Moved.Len()
		for _, i := range slices.Sorted(slices.Values(s.Moved.Items())) {
			if s.Moved.Has(i) && !p.Poll.Stopped() {
				p.recall(i, guard)
			}
		}
		guard.Flush()
		if s.Moved.Len() == before {
			return
		}
	}
}

func (p *Placer) recall(i int, guard *waves.Guard) {
	s, m := p.State, p.model
	here, home := s.Node[i], m.Tasks[i].Current
	before := s.Checkpoint()
	for _, other := range append([]int{model.None}, s.On[home]...) {
		if other != model.None && m.Tasks[other].Current == home {
			continue
		}
		p.Poll.Count(4 * workPerTask)
		s.Return(i)
		if other == model.None || p.moveTo(other, here) {
			if s.ImprovedSince(&before) {
				guard.Keep(before.Mark)
				return
			}
		}
		s.Undo(before.Mark)
	}
}

// moveTo takes a task from its node to another, and reports whether that has room and may take it.
func (p *Placer) moveTo(i, j int) bool {
	cards, ok := p.State.Fit(i, j)
	if ok {
		p.State.Put(i, j, cards)
	}
	return ok
}
