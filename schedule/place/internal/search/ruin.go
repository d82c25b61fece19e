package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A ruinRecreate searches by ruin and recreate (Schrimpf et al., 2000): it takes the tasks off a few nodes, and places them
// again with some that wait. It keeps every constraint, and never accepts a worse score.
type ruinRecreate struct {
	model  *model.Model
	state  *state.State
	placer *greedy.Placer
	rng    *rand.Rand

	nodes, tasks  []int // of the current step
	blinks        bool
	keys          []float64
	before, after state.Score
}

func newRuinRecreate(s *state.State, rng *rand.Rand) *ruinRecreate {
	p := greedy.NewPlacer(s, greedy.BestFit)
	p.MaxCandidates, p.MaxScanned = enoughNodes, reachNodes
	r := &ruinRecreate{model: s.Model, state: s, placer: p, rng: rng, keys: make([]float64, len(s.Node))}
	p.Perturb = func() bool { return r.blinks && rng.IntN(3) == 0 }
	return r
}

func (r *ruinRecreate) draw(list []int) int { return list[r.rng.IntN(len(list))] }

func (r *ruinRecreate) step() {
	s := r.state
	r.before, r.nodes, r.tasks = s.ScoreReusing(r.before), r.nodes[:0], r.tasks[:0]
	r.placer.Rule, r.placer.Excluded, r.blinks = greedy.Rule(r.rng.IntN(2)), model.None, r.rng.IntN(3) == 0
	seed := r.chooseNodes()
	spread := r.spread()
	r.ruin()
	ok := r.recreate(seed) && r.placer.Repair(0)

	// Among equal scores, go toward nodes and cards that are full or empty, since that is where room comes from.
	r.after = s.ScoreReusing(r.after)
	order := r.after.Compare(r.before)
	if order == 0 && !r.model.Balance && r.spread() < spread-plateauSlack*r.rng.ExpFloat64() {
		order = 1
	}
	if !ok || order > 0 || !s.MovesFeasible() {
		s.Undo(0)
	}
	s.Commit()
}

// chooseNodes picks the nodes to ruin. It returns a waiting task that they are meant for, or None.
func (r *ruinRecreate) chooseNodes() (seed int) {
	s, m := r.state, r.model
	add := func(j int) {
		if j != model.None && !slices.Contains(r.nodes, j) {
			r.nodes = append(r.nodes, j)
		}
	}
	seed = model.None
	switch {
	case s.Waiting.Len() > 0 && (r.rng.IntN(8) > 0 || s.InUse.Len() == 0):
		seed = slices.MinFunc([]int{r.draw(s.Waiting.Items()), r.draw(s.Waiting.Items())}, func(a, b int) int { return m.Tasks[a].Level - m.Tasks[b].Level })
		for try := 0; try < reachNodes && len(r.nodes) == 0; try++ {
			if j := cmp.Or(m.Tasks[seed].Pin+1, 1+r.rng.IntN(len(m.Nodes))) - 1; m.CouldHold(seed, j) {
				add(j)
			}
		}
		for _, role := range m.Tasks[seed].Roles { // its partners may be what is in its way
			add(s.Node[r.draw(m.Rules[role.Rule].Members)])
		}
	case s.InUse.Len() == 0:
	default:
		j := r.lightNode()
		if add(j); !m.Balance && r.rng.IntN(2) == 0 {
			r.placer.Excluded = j
		}
		if s.Moved.Len() > 0 && r.rng.IntN(2) == 0 { // take back the emptying of a node, to spend its moves elsewhere
			home := m.Tasks[r.draw(s.Moved.Items())].Current
			add(home)
			for _, i := range s.Moved.Items() {
				if m.Tasks[i].Current == home {
					r.tasks = append(r.tasks, i)
				}
			}
		}
		if s.Empty.Len() > 0 && r.rng.IntN(4) == 0 {
			add(r.draw(s.Empty.Items()))
		}
	}
	for more := true; more; more = r.rng.IntN(2) == 0 {
		if add(s.Node[r.rng.IntN(len(s.Node))]); r.rng.IntN(8) == 0 {
			add(r.rng.IntN(len(m.Nodes)))
		}
	}
	return seed
}

// lightNode returns the one of a few that would be easiest to empty, or for balance any.
func (r *ruinRecreate) lightNode() (best int) {
	s, most := r.state, -1.0
	for range 1 + r.rng.IntN(8) {
		j := s.Node[r.rng.IntN(len(s.Node))]
		if j == model.None || r.rng.IntN(2) == 0 {
			j = r.draw(s.InUse.Items())
		}
		worth := 0.0
		if n := &r.model.Nodes[j]; !n.AlwaysInUse && !r.model.Balance {
			worth = n.Cost / float64(len(s.On[j]))
		}
		if worth > most {
			best, most = j, worth
		}
	}
	return best
}

// ruin takes all tasks off the node that is to be emptied, and some or all off the others.
func (r *ruinRecreate) ruin() {
	s := r.state
	for _, i := range r.tasks {
		s.Put(i, model.None, 0)
	}
	for _, j := range r.nodes {
		count := len(s.On[j])
		if j != r.placer.Excluded && (count > mostRuined || r.rng.IntN(2) == 0) {
			count = min(count, 1+r.rng.IntN(mostRuined))
		}
		for range count {
			i := r.draw(s.On[j])
			r.tasks = append(r.tasks, i)
			s.Put(i, model.None, 0)
		}
	}
}

// sample adds a waiting task and a few more: random ones, or those that follow it in the order of the units, and so are like it.
func (r *ruinRecreate) sample(seed int) {
	r.tasks = append(r.tasks, seed)
	alike, unit := r.rng.IntN(2) == 0, r.model.Tasks[seed].Unit
	for k, found := 1, 1; k <= 4*sampledWaiting && found < sampledWaiting; k++ {
		i := r.draw(r.state.Waiting.Items())
		if alike {
			i = r.model.Units[(unit+k)%len(r.model.Units)].Tasks[0]
		}
		if r.state.Waiting.Has(i) && !slices.Contains(r.tasks, i) {
			r.tasks, found = append(r.tasks, i), found+1
		}
	}
}

// recreate places the ruined tasks and a few that were waiting. It returns false if one that has a home finds no node.
func (r *ruinRecreate) recreate(seed int) bool {
	s, m, ruined := r.state, r.model, len(r.tasks)
	if seed != model.None {
		r.sample(seed)
	}
	noise := r.rng.Float64()
	for k, i := range r.tasks {
		if r.keys[i] = (m.Tasks[i].Size + 1e-300) * (1 - noise*r.rng.Float64()); k >= ruined && r.rng.IntN(2) == 0 {
			r.keys[i] *= 100
		}
	}
	waited := slices.Clone(r.tasks[ruined:])
	if seed != model.None && r.rng.IntN(2) == 0 && m.MaxMoves > 0 { // even before the tasks that have a home
		r.place(seed, true)
	}
	slices.SortFunc(r.tasks, func(a, b int) int {
		return cmp.Or(m.Tasks[a].Level-m.Tasks[b].Level, cmp.Compare(r.keys[b], r.keys[a]))
	})

	for pass := range 2 { // a rule may need another task to go first
		for _, i := range r.tasks {
			if t := &m.Tasks[i]; s.Node[i] == model.None && (pass == 0 || len(t.Roles) > 0) {
				r.place(i, slices.Contains(waited, i))
			}
		}
	}
	return !slices.ContainsFunc(r.tasks, func(i int) bool { return s.Node[i] == model.None && m.Tasks[i].Current != model.None })
}

// place looks at the ruined nodes first. A task that was waiting has no use for the others, unless rules tie it.
func (r *ruinRecreate) place(i int, waited bool) {
	s, p, t := r.state, r.placer, &r.model.Tasks[i]
	if waited && r.model.Units[t.Unit].Tied && len(r.model.Units[t.Unit].Tasks) <= mostTied && r.rng.IntN(2) == 0 {
		p.PlaceUnit(&r.model.Units[t.Unit])
		return
	}
	c := greedy.Nowhere
	if t.Current != model.None {
		c = p.Among(i, []int{t.Current}, c)
	}
	if c.Node == model.None || s.Moved.Len() < r.model.MaxMoves && r.rng.IntN(3) == 0 {
		if c.Node != model.None && r.rng.IntN(2) == 0 {
			c = greedy.Nowhere
		}
		c, waited = p.Among(i, r.nodes, c), waited && !r.model.Units[t.Unit].Tied
		if !waited && (c.Node == model.None || r.model.Balance || !s.InUse.Has(c.Node) && r.rng.IntN(2) == 0) {
			c = p.Scan(i, s.InUse.Items(), c)
		}
		if !waited && (c.Node == model.None || r.model.Balance) {
			c = p.Scan(i, s.Empty.Items(), c)
		}
	}
	if c.Node != model.None {
		s.Put(i, c.Node, c.Cards)
	}
}

// spread is the sum of the squares of the free shares of the ruined nodes, and of their cards.
func (r *ruinRecreate) spread() (sum float64) {
	for _, j := range r.nodes {
		capacity := r.model.Nodes[j].Capacity
		for k, free := range r.state.Free(j) {
			if capacity[k] > 0 && r.model.Demand[k] > 0 {
				share := float64(free) / float64(capacity[k])
				sum += share * share * nodeWeight
			}
		}
		for _, c := range r.state.CardsOf(j) {
			sum += float64(c.Free*c.Free) / 1e6
		}
	}
	return sum
}
