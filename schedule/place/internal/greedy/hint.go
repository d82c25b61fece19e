package greedy

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// A Hint suggests where each task should go. The zero value suggests nothing.
type Hint struct {
	Node  []int    // by task; None for no suggestion
	Cards []uint64 // by task; may be nil
}

// repackSteps limits the search for the cards of one node's tasks.
const repackSteps = 20_000

// Follow places and moves the tasks of a new state as a hint suggests, and then fills. If the hint as a whole is no
// valid plan, it follows as much of it as it can.
func (p *Placer) Follow(hint Hint, sequencer *waves.Sequencer) {
	s := p.State
	if followed := p.followWhole(hint, sequencer); followed {
		p.Fill(Hint{})
		return
	}

	guard := waves.NewGuard(s, sequencer)
	for before := -1; s.Moved.Len() > before; { // one move may make room for another
		before = s.Moved.Len()
		for i, j := range hint.Node {
			p.tryHintedMove(i, j, guard)
		}
		guard.Flush()
	}
	p.Fill(hint)
}

// followWhole carries out all of a hint, if that makes a valid plan, and reports whether it does.
func (p *Placer) followWhole(hint Hint, sequencer *waves.Sequencer) bool {
	s := p.State
	mark := s.Mark()
	if p.putAll(hint) && s.LegalSince(mark) && p.findOrder(sequencer) {
		return true
	}
	s.Undo(mark)
	return false
}

// findOrder reports whether the moves have an order. A hint names no cards, and a move may be blocked only by the ones
// that were chosen for it, so findOrder tries others.
func (p *Placer) findOrder(sequencer *waves.Sequencer) bool {
	const mostTries = 32

	s := p.State
	rng := rand.New(rand.NewPCG(1, 1))
	for range mostTries {
		blocked := sequencer.SurelyBlocked(s)
		if len(blocked) == 0 {
			return true
		}
		blocked = slices.DeleteFunc(blocked, func(i int) bool { return p.model.Tasks[i].Cards == 0 })
		p.Poll.Count(s.Moved.Len() * workPerTask)
		if len(blocked) == 0 || p.Poll.Stopped() {
			return false
		}
		for _, i := range blocked {
			j := s.Node[i]
			s.RepackCards(j, repackSteps, rng.Perm(len(s.CardsOf(j))))
		}
	}
	return false
}

// putAll puts each task on its suggested node, whatever room that has. It returns false if a task may not go there.
func (p *Placer) putAll(hint Hint) bool {
	s, m := p.State, p.model
	var arrivals []int
	for i, j := range hint.Node {
		if j == model.None || j == s.Node[i] {
			continue
		}
		if !m.CouldHold(i, j) {
			return false
		}
		arrivals = append(arrivals, i)
	}

	// Tasks that move choose their cards first, and so prefer those that are free before the plan.
	slices.SortStableFunc(arrivals, func(a, b int) int { return m.Tasks[a].Level - m.Tasks[b].Level })
	for _, i := range arrivals {
		j := hint.Node[i]
		s.Put(i, j, state.ChooseCards(&m.Tasks[i], s.CardsOf(j)))
	}
	for _, j := range slices.Clone(s.Overfull.Items()) {
		s.RepackCards(j, repackSteps, nil)
	}
	return true
}

// tryHintedMove moves a task from its current node to another, if every constraint allows it.
func (p *Placer) tryHintedMove(i, j int, guard *waves.Guard) {
	s, t := p.State, &p.model.Tasks[i]
	onCurrent := !t.IsNew() && s.Node[i] == t.Current
	isMove := j != model.None && j != t.Current
	if !onCurrent || !isMove || !s.CanAffordMove(i) {
		return
	}
	cards, ok := s.Fit(i, j)
	if ok && s.ProbeExchange(i, j, model.None).Illegal == 0 {
		mark := s.Mark()
		s.Put(i, j, cards)
		guard.Keep(mark)
	}
}

// placeAsHinted puts the tasks of some units on their suggested nodes, where those have room, and then takes out what
// breaks a rule.
func (p *Placer) placeAsHinted(units []model.Unit, hint Hint) {
	if hint.Node == nil {
		return
	}
	var tasks []int
	for k := range units {
		for _, i := range units[k].Tasks {
			if p.State.Waiting.Has(i) {
				tasks = append(tasks, i)
				p.placeTaskAsHinted(i, hint)
			}
		}
	}
	p.trimOwn(tasks)
}

func (p *Placer) placeTaskAsHinted(i int, hint Hint) {
	s, j := p.State, hint.Node[i]
	if j == model.None {
		return
	}
	cards, ok := s.Fit(i, j)
	if !ok || s.Probe(i, j, state.Relaxation{Together: true, Spread: true}).Illegal > 0 {
		return
	}
	if hint.Cards != nil && s.CardsHaveRoom(i, j, hint.Cards[i]) {
		cards = hint.Cards[i]
	}
	s.Put(i, j, cards)
}
