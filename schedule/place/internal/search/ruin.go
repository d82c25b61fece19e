package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// A ruinRecreate searches by ruin and recreate (Schrimpf et al., 2000): it takes the tasks off a few nodes, and places
// them again with some that wait. It keeps every constraint, and never accepts a worse score.
type ruinRecreate struct {
	model  *model.Model
	state  *state.State
	placer *greedy.Placer
	guard  *waves.Guard
	rng    *rand.Rand

	// The current step:
	nodes     []int // the nodes that are ruined
	tasks     []int // the tasks to place
	sampled   []int // the tasks among them that were waiting before the step
	group     []int // tasks among them that are to find another domain together
	groupFrom int32 // the domain that they were in
	target    int   // the waiting task that the step makes room for, or None
	perturbed bool  // whether the placer sometimes takes the worse of two choices

	noisySize []float64 // by task
}

func newRuinRecreate(s *state.State, sequencer *waves.Sequencer, rng *rand.Rand) *ruinRecreate {
	r := &ruinRecreate{
		model:     s.Model,
		state:     s,
		placer:    greedy.NewPlacer(s, greedy.BestFit),
		guard:     waves.NewGuard(s, sequencer),
		rng:       rng,
		noisySize: make([]float64, len(s.Node)),
	}
	r.placer.MaxCandidates = scanCandidates
	r.placer.MaxScanned = scanNodes
	r.placer.Perturb = func() bool { return r.perturbed && r.flip(perturbChoiceChance) }
	return r
}

// flip returns true with a given probability.
func (r *ruinRecreate) flip(chance oneIn) bool { return r.rng.IntN(int(chance)) == 0 }

// draw returns a random item of a list.
func (r *ruinRecreate) draw(list []int) int { return list[r.rng.IntN(len(list))] }

// step ruins and recreates once, and undoes that unless the result is legal and accepted. The guard may undo it later.
func (r *ruinRecreate) step() {
	s := r.state
	r.placer.Poll.Count(looksPerStep)
	before := s.Checkpoint()
	r.reset()
	r.chooseNodes()
	concentration := r.concentration()
	r.ruin()
	r.recreate()

	accepted := r.accepts(&before, concentration)
	if accepted && !s.LegalSince(before.Mark) {
		accepted = r.placer.Trim(before.Mark) && r.accepts(&before, concentration)
	}
	if accepted && s.ChangedSince(before.Mark) {
		r.guard.Keep(before.Mark)
	} else {
		s.Undo(before.Mark)
	}
}

// recreateRules are the greedy rules that a step draws from.
var recreateRules = [...]greedy.Rule{greedy.BestFit, greedy.Aligned}

// reset forgets the last step, and draws how the next will place its tasks.
func (r *ruinRecreate) reset() {
	r.nodes = r.nodes[:0]
	r.tasks = r.tasks[:0]
	r.sampled = r.sampled[:0]
	r.group = r.group[:0]
	r.target = model.None
	r.placer.Excluded = model.None

	r.placer.Rule = recreateRules[r.rng.IntN(len(recreateRules))]
	r.perturbed = r.flip(perturbStepChance)
}

// accepts reports whether the score after a step is good enough to keep. Among equal scores, it goes toward nodes and
// cards that are full or empty, since that is where room comes from.
func (r *ruinRecreate) accepts(before *state.Checkpoint, concentrationBefore float64) bool {
	order := r.state.CompareSince(before)
	if order != 0 || r.model.Balance {
		return order <= 0
	}
	slack := plateauSlack * r.rng.ExpFloat64()
	return r.concentration() >= concentrationBefore-slack
}

// concentration is high if the free room of the ruined nodes lies in few large pieces. It is the sum of the squares of
// the free shares of their resources and of their cards.
func (r *ruinRecreate) concentration() (sum float64) {
	for _, j := range r.nodes {
		capacity := r.model.Nodes[j].Capacity
		for k, free := range r.state.Free(j) {
			if capacity[k] > 0 && r.model.Demand[k] > 0 {
				share := float64(free) / float64(capacity[k])
				sum += share * share * resourceWeight
			}
		}
		for _, c := range r.state.CardsOf(j) {
			sum += float64(c.Free*c.Free) / (model.WholeCard * model.WholeCard)
		}
	}
	return sum
}

// work returns the work of all steps so far, in looks at whether a node has room.
func (r *ruinRecreate) work() int64 { return r.placer.Poll.Work() + looksPerMove*r.guard.Looked }
