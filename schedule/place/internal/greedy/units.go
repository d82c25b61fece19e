package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// These limit how many domains a unit tries, if its tasks go together.
const (
	usualTries = 4   // by the placer's own rule, before the roomiest nodes, which are mostly not in use
	mostTries  = 16  // in all
	triedTasks = 200 // a large unit stops early, once its tries have handled so many tasks
)

// PlaceUnit places as many of a tied unit's waiting tasks as it can, and breaks no rule. Where the first task goes may
// decide whether the rest have room, so it tries one domain after another, and then the roomiest nodes.
func (p *Placer) PlaceUnit(u *model.Unit) {
	s := p.State
	tasks := slices.DeleteFunc(slices.Clone(u.Tasks), func(i int) bool { return !s.Waiting.Has(i) })
	if len(tasks) == 0 {
		return
	}
	p.orderInGroups(tasks)
	p.perturbFirst(tasks)

	search := unitSearch{
		placer:    p,
		tasks:     tasks,
		group:     p.groupOf(tasks),
		usualRule: p.Rule,
		mark:      s.Mark(),
		bestScore: s.Score(),
	}
	if placedAll := search.run(); placedAll {
		return
	}
	if p.anyInSpread(tasks) {
		p.levelSpreads(tasks)
		search.recordAndUndo()
	}
	search.restoreBest()

	// What was taken out with a broken rule may have kept other tasks from a place.
	p.placeSingly(tasks)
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

// placeSingly places each waiting task that breaks no rule on its own.
func (p *Placer) placeSingly(tasks []int) {
	s := p.State
	failed := model.None
	for _, i := range tasks {
		if !s.Waiting.Has(i) || p.alike(i, failed) {
			continue
		}
		mark := s.Mark()
		placed := p.Place(i)
		if !placed || !s.RulesHold(mark) {
			s.Undo(mark)
			failed = i
		}
	}
}

// A unitSearch tries several ways to place the waiting tasks of a unit, and remembers the best partial result.
type unitSearch struct {
	placer    *Placer
	tasks     []int
	group     group
	usualRule Rule // the placer's own
	mark      int  // from before the first try

	first int // the node of the first task that the current try has placed, or None

	bestScore state.Score
	best      []Choice // one for each of tasks; nil until a try has placed something
}

// run tries the usual rule and then the roomiest nodes. If a try places every task, run keeps it and returns true.
// Otherwise it leaves all the tasks waiting.
func (u *unitSearch) run() bool {
	usual, roomiest := u.tries()
	banned := u.placer.domainsTooFull(u.group)
	if placedAll := u.tryDomains(u.usualRule, usual, banned); placedAll {
		return true
	}
	clear(banned)
	return u.tryDomains(Roomiest, roomiest, banned)
}

// tries returns how many tries the usual rule gets, and how many Roomiest gets.
func (u *unitSearch) tries() (usual, roomiest int) {
	if u.group.domains == nil {
		return 1, 1
	}
	affordable := (triedTasks + len(u.tasks) - 1) / len(u.tasks)
	return usualTries, max(min(affordable, mostTries)-usualTries, 1)
}

// tryDomains makes some tries by one rule, and bans the domain in which each failed try began. It reports whether one
// placed every task.
func (u *unitSearch) tryDomains(rule Rule, tries int, banned domainSet) bool {
	for range tries {
		if placedAll := u.try(rule, banned); placedAll {
			return true
		}
		u.recordAndUndo()
		if u.first == model.None || u.group.domains == nil {
			break
		}
		banned.add(u.group.domains[u.first])
	}
	return false
}

// try goes through the tasks again and again, since one may need another to go first. The first to be placed avoids the
// banned domains. At the end, try takes out what breaks a rule, and reports whether every task has a node.
func (u *unitSearch) try(rule Rule, banned domainSet) bool {
	p := u.placer
	u.first = model.None
	p.Rule = rule
	p.banned = u.group.nodesIn(banned)

	pending := slices.Clone(u.tasks)
	for len(pending) > 0 {
		before := len(pending)
		pending = u.pass(pending)
		stuck := len(pending) == before
		if stuck && p.partnerLater {
			break
		}
		p.partnerLater = stuck // perhaps the tasks wait for each other
	}
	p.Rule = u.usualRule
	p.banned = nil
	p.partnerLater = false

	repaired := p.Repair(u.mark)
	return repaired && !slices.ContainsFunc(u.tasks, p.State.Waiting.Has)
}

// pass tries once to place each pending task. It returns the tasks that found no node, in the memory of pending.
func (u *unitSearch) pass(pending []int) []int {
	unplaced := pending[:0]
	failed := model.None
	for _, i := range pending {
		placed := false
		if !u.placer.alike(i, failed) {
			placed = u.place(i)
		}
		if placed {
			failed = model.None
			u.placer.partnerLater = false
		} else {
			failed = i
			unplaced = append(unplaced, i)
		}
	}
	return unplaced
}

// place places one task of a try, and reports whether it found a node.
func (u *unitSearch) place(i int) bool {
	p := u.placer
	if u.first != model.None {
		if placed := p.placeLeader(i, u.group); placed {
			return true
		}
		return p.Place(i)
	}

	if placed := p.Place(i); !placed {
		return false
	}
	u.first = p.State.Node[i]
	p.banned = nil
	if u.group.domains != nil && !p.isLeader(i) { // the domain is chosen, so the rest can be packed as usual
		p.Rule = u.usualRule
	}
	return true
}

// recordAndUndo notes the outcome of a try if it is the best so far, and then takes the try back.
func (u *unitSearch) recordAndUndo() {
	s := u.placer.State
	if score := s.Score(); slices.Compare(score.Unplaced, u.bestScore.Unplaced) < 0 {
		u.bestScore = score
		u.best = u.best[:0]
		for _, i := range u.tasks {
			u.best = append(u.best, Choice{Node: s.Node[i], Cards: s.Cards[i]})
		}
	}
	s.Undo(u.mark)
}

func (u *unitSearch) restoreBest() {
	for k, c := range u.best {
		u.placer.State.Put(u.tasks[k], c.Node, c.Cards)
	}
}
