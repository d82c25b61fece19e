package greedy

import "github.com/metasched/metasched/schedule/place/internal/model"

// A Hint suggests where each task should go. The zero value suggests nothing.
type Hint struct {
	Node  []int    // by task; None for no suggestion
	Cards []uint64 // by task; may be nil
}

// MoveAndFill moves the tasks that are on their current nodes as the hint suggests, as far as that is allowed. It then
// calls [Placer.Fill].
func (p *Placer) MoveAndFill(hint Hint) {
	s := p.State
	mark := s.Mark()
	for progress := true; progress; { // one move may make room for another
		progress = false
		for i, j := range hint.Node {
			if moved := p.tryMove(i, j); moved {
				progress = true
			}
		}
	}
	if !s.MovesFeasible() {
		s.Undo(mark)
	}
	p.Fill(hint, nil)
}

// tryMove moves a task from its current node to another, if every constraint allows it, and reports whether it did.
func (p *Placer) tryMove(i, j int) bool {
	s, t := p.State, &p.model.Tasks[i]
	onCurrent := !t.IsNew() && s.Node[i] == t.Current
	isMove := j != model.None && j != t.Current
	if !onCurrent || !isMove || s.Moved.Len() >= p.model.MaxMoves {
		return false
	}

	mark := s.Mark()
	s.Remove(i)
	if c := p.On(i, j); c.Found() {
		s.Put(i, j, c.Cards)
		if s.RulesHold(mark) {
			return true
		}
	}
	s.Undo(mark)
	return false
}

// placeAsHinted puts the tasks of some units on their suggested nodes, where those have room. A unit that would break a
// rule that way is left as it was.
func (p *Placer) placeAsHinted(units []model.Unit, hint Hint) {
	if hint.Node == nil {
		return
	}
	s := p.State
	for k := range units {
		if p.skips(&units[k]) {
			continue
		}
		mark := s.Mark()
		for _, i := range units[k].Tasks {
			p.placeTaskAsHinted(i, hint)
		}
		if !s.RulesHold(mark) {
			s.Undo(mark)
		}
	}
}

func (p *Placer) placeTaskAsHinted(i int, hint Hint) {
	s, j := p.State, hint.Node[i]
	if j == model.None || s.Node[i] != model.None {
		return
	}
	cards, ok := s.Fit(i, j)
	if !ok || !p.inDomains(i, j) {
		return
	}
	if hint.Cards != nil && s.CardsHaveRoom(i, j, hint.Cards[i]) {
		cards = hint.Cards[i]
	}
	s.Put(i, j, cards)
}

// inDomains reports whether a node is in a domain of each rule that needs the task to be in one.
func (p *Placer) inDomains(i, j int) bool {
	for _, role := range p.model.Tasks[i].Roles {
		r := &p.model.Rules[role.Rule]
		needsDomain := role.Subject && r.Kind != model.Apart
		if needsDomain && r.Domain[j] == model.None {
			return false
		}
	}
	return true
}
