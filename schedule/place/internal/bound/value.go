package bound

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Gainable returns the waiting tasks of a state whose value a better plan might add. It leaves out a task if
//   - the nodes together lack room for it and its gang, beside the more urgent tasks;
//   - its gang has a task that fits no node, or more tasks than one of their rules has places;
//   - or one of its rules is full, of tasks that are at least as good.
func Gainable(s *state.State) (tasks []int) {
	if s.Waiting.Len() == 0 {
		return nil
	}
	m := s.Model
	v := &valueProof{
		premises: &premises{model: m, reachesOutside: map[classIn]bool{}},
		state:    s,
		left:     slices.Clone(m.Supply),
		places:   map[int32]int{},
		gangs:    map[int32]bool{},
		holders:  map[int32][]int{},
	}
	byLevel := make([]int, len(m.Tasks))
	for i := range byLevel {
		byLevel[i] = i
	}
	slices.SortStableFunc(byLevel, func(a, b int) int { return m.Tasks[a].Level - m.Tasks[b].Level })

	// A better plan places the tasks of a level, if this one does so for all that can be placed at that level and
	// above. That does not hold for one that is better because it repairs more.
	binding := s.Overfull.Len() == 0 && s.Undrained.Len() == 0
	for len(byLevel) > 0 {
		size := 1
		for size < len(byLevel) && m.Tasks[byLevel[size]].Level == m.Tasks[byLevel[0]].Level {
			size++
		}
		level := byLevel[:size]
		byLevel = byLevel[size:]

		for _, i := range level {
			if !s.Waiting.Has(i) || v.impossible(i) {
				continue
			}
			binding = false // this task may take the place of another
			if !v.outranked(i) {
				tasks = append(tasks, i)
			}
		}
		if binding {
			v.commit(level)
		}
	}
	return tasks
}

// A valueProof holds what Gainable has worked out.
type valueProof struct {
	*premises
	state *state.State
	left  []float64 // by resource: the supply, less what every better plan places

	// These are by rule.
	places  map[int32]int
	gangs   map[int32]bool // whether each is impossible
	holders map[int32][]int
}

// commit takes what the placed tasks of a level need off the supply.
func (v *valueProof) commit(level []int) {
	for _, i := range level {
		if v.state.Node[i] != model.None {
			for _, n := range v.model.Tasks[i].Needs {
				v.left[n.Resource] -= float64(n.Amount) * margin
			}
		}
	}
}

// impossible reports whether no better plan places a task.
func (v *valueProof) impossible(i int) bool {
	t := &v.model.Tasks[i]
	for _, n := range t.Needs {
		if float64(n.Amount)*margin > v.left[n.Resource] {
			return true
		}
	}
	return slices.ContainsFunc(t.Roles, func(role model.Role) bool {
		return v.model.Rules[role.Rule].Kind == model.AllOrNothing && v.impossibleGang(role.Rule)
	})
}

func (v *valueProof) impossibleGang(gang int32) bool {
	if impossible, known := v.gangs[gang]; known {
		return impossible
	}
	m := v.model
	members := m.Rules[gang].Members
	impossible := false
	for r, amount := range totalDemand(m, members) {
		impossible = impossible || amount > 0 && amount*margin > v.left[r]
	}
	inRule := map[int32]int{}
	for _, i := range members {
		impossible = impossible || m.Tasks[i].Unplaceable
		for _, role := range m.Tasks[i].Roles {
			inRule[role.Rule]++
			impossible = impossible || inRule[role.Rule] > v.placesIn(role.Rule)
		}
	}
	v.gangs[gang] = impossible
	return impossible
}

// placesIn bounds how many new members of a rule a plan can place.
func (v *valueProof) placesIn(rule int32) int {
	if places, known := v.places[rule]; known {
		return places
	}
	r := &v.model.Rules[rule]
	places := len(r.Members)
	limited := r.Kind == model.Apart || r.Kind == model.AtMost
	if limited && r.Symmetric && !r.Soft() && !v.mayLeaveDomains(r) {
		limit := min(max(r.Limit, 1), len(r.Members)+len(r.Fixed))
		taken, _ := countFixed(r)
		free := limit * r.Domains()
		for _, c := range taken {
			free -= min(int(c.subjects), limit)
		}
		if kept := v.state.BrokenBefore(int(rule)) == 0; kept { // then each member that may move has a place too
			for _, i := range r.Members {
				if !v.model.Tasks[i].IsNew() {
					free--
				}
			}
		}
		places = min(places, free)
	}
	v.places[rule] = places
	return places
}

// outranked reports whether one of a waiting task's rules has no place left, and it would gain nothing to give it the
// place of another.
func (v *valueProof) outranked(i int) bool {
	m := v.model
	for _, role := range m.Tasks[i].Roles {
		holders, full := v.holdersIfFull(role.Rule)
		atLeastAsGood := func(k int) bool {
			a, b := &m.Tasks[k], &m.Tasks[i]
			if a.Level != b.Level {
				return a.Level < b.Level && a.Worth >= b.Worth
			}
			return a.Value > b.Value || a.Value == b.Value && m.Alike(k, i)
		}
		if full && !slices.ContainsFunc(holders, func(k int) bool { return !atLeastAsGood(k) }) {
			return true
		}
	}
	return false
}

// holdersIfFull reports whether a rule has as many new members placed as it has places. If so, it returns them, less
// those that are just like the one before.
func (v *valueProof) holdersIfFull(rule int32) (members []int, full bool) {
	members, known := v.holders[rule]
	if !known {
		m := v.model
		unplacedOrOld := func(i int) bool { return !m.Tasks[i].IsNew() || v.state.Node[i] == model.None }
		placed := slices.DeleteFunc(slices.Clone(m.Rules[rule].Members), unplacedOrOld)
		if len(placed) >= v.placesIn(rule) {
			members = slices.CompactFunc(placed, func(a, b int) bool {
				return m.Tasks[a].Level == m.Tasks[b].Level && m.Tasks[a].Value == m.Tasks[b].Value && m.Alike(a, b)
			})
		}
		v.holders[rule] = members
	}
	return members, members != nil
}
