package overload

import (
	"cmp"
	"math"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// An insertion is a node for a task. Its fields count in turn, and lower is better.
type insertion struct {
	broken  int64
	penalty float64
	rise    float64
	node    int
}

func (a insertion) before(b insertion) bool {
	return cmp.Or(cmp.Compare(a.broken, b.broken), cmp.Compare(a.penalty, b.penalty), cmp.Compare(a.rise, b.rise)) < 0
}

// cheapestNode returns, of some nodes, the one that takes part and is best for a task: for its rules, and then for the
// overload. It returns None if the hard rules allow none. The relaxation is only for a task that has no node.
func (o *Search) cheapestNode(i int, nodes []int, relax state.Relaxation) int {
	if len(nodes) == 0 {
		return model.None
	}
	mayGain := o.mayGainByRules(i)
	best := insertion{broken: math.MaxInt64, node: model.None}
	start := o.rng.IntN(len(nodes))
	for k := range nodes {
		j := nodes[(start+k)%len(nodes)]
		if j == o.trial.Node[i] || !o.nodes.Has(j) {
			continue
		}
		o.work++
		c := insertion{rise: o.rise(j, model.None, i), node: j}
		if !mayGain && !c.before(best) || !o.takes(i, j) || !o.affords(o.effortOf(i, j)) {
			continue
		}

		effect := o.effectOf(i, j, relax)
		c.broken = effect.Broken
		c.penalty = effect.Penalty
		if effect.Illegal == 0 && c.before(best) {
			best = c
		}
		if !mayGain && !(insertion{}).before(best) { // no node is better than one that costs nothing
			break
		}
	}
	return best.node
}

// mayGainByRules reports whether a task is in a rule that is broken, so that some node may be better for it than
// merely harmless.
func (o *Search) mayGainByRules(i int) bool {
	for _, role := range o.model.Tasks[i].Roles {
		if o.trial.Unkept.Has(int(role.Rule)) {
			return true
		}
	}
	return false
}

func (o *Search) effectOf(i, j int, relax state.Relaxation) state.Effect {
	if !o.hasRules(i) {
		return state.Effect{}
	}
	o.work += probeWork
	if o.trial.Node[i] == model.None {
		return o.trial.Probe(i, j, relax)
	}
	return o.trial.ProbeExchange(i, j, model.None)
}

// relocate takes a task to another node of the attempt, alone or else with its companions. If it finds no way, it
// changes nothing and returns false.
func (o *Search) relocate(i int) bool {
	if j := o.cheapestNode(i, o.nodes.Items(), state.Relaxation{}); j != model.None {
		o.put(i, j)
		return true
	}
	if o.model.Tasks[i].Group == model.None {
		return false
	}

	from := o.model.Groups[o.model.Tasks[i].Group].Partition.DomainOf[o.trial.Node[i]]
	group := o.trial.Companions(nil, i)
	return o.nodes.Len() > 0 && o.tryChange(func() bool {
		o.removeAll(group)
		return o.insertTogether(group, from)
	})
}
