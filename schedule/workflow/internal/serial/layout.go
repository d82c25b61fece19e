package serial

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A Layout packs a model's resources into the words of profiles. Goroutines may share it.
//
// The shared resources have the first profiles. Each node has the same number after those, and the first
// of them also counts its slots and holds its calendar.
type Layout struct {
	model *model.Model

	shared, own       []field // by resource; own has the slots last
	sharedWords       int
	ownWords          int
	capacity, guard   []uint64 // by profile
	least             []uint64 // by profile: what every task takes of it
	sharedUse, ownUse [][]use  // by task
	running           []reservation
	machines          []model.SlotState
	floor             int64 // the last finish of a task that has begun
}

// A field is where a resource's amount stands.
type field struct{ word, shift, width int }

// A use is what a task takes of one word.
type use struct {
	word   int
	amount uint64
}

// A reservation is what a running task takes of a profile, from now on.
type reservation struct {
	profile int
	amount  uint64
	finish  int64
}

// NewLayout returns the layout of a model.
func NewLayout(m *model.Model) *Layout {
	l := &Layout{model: m, sharedUse: make([][]use, len(m.Tasks)), ownUse: make([][]use, len(m.Tasks))}
	capacities := [][]int64{m.Shared} // and then each node's
	most := make([]int64, len(m.Nodes[0].Capacity)+1)
	for j := range m.Nodes {
		capacities = append(capacities, append(slices.Clone(m.Nodes[j].Capacity), int64(m.Nodes[j].Slots)))
		for r, amount := range capacities[j+1] {
			most[r] = max(most[r], amount)
		}
	}
	l.shared, l.sharedWords = pack(m.Shared)
	l.own, l.ownWords = pack(most)
	l.addProfiles(l.shared, l.sharedWords, m.Shared)
	for _, capacity := range capacities[1:] {
		l.addProfiles(l.own, l.ownWords, capacity)
	}

	slot := []model.Need{{Resource: len(most) - 1, Amount: 1}}
	if !slices.ContainsFunc(m.Nodes, func(n model.Node) bool { return n.Slots < len(m.Tasks) || len(n.Calendar) > 0 }) {
		slot = nil // no task ever waits for one
	}
	justSlot := usesOf(l.own, slot)
	l.least = make([]uint64, len(l.capacity))
	for j := range m.Nodes {
		for _, u := range justSlot {
			l.least[l.firstProfile(j)+u.word] = u.amount
		}
	}
	for _, i := range m.Pending {
		if l.sharedUse[i], l.ownUse[i] = usesOf(l.shared, m.Tasks[i].Shared), justSlot; len(m.Tasks[i].Own) > 0 {
			l.ownUse[i] = usesOf(l.own, slices.Concat(m.Tasks[i].Own, slot))
		}
	}
	l.addBegun(slices.Clone(m.Shared), capacities[1:], slot)
	return l
}

// pack gives each resource a field for amounts up to the given one. It goes from the last resource to the first.
func pack(most []int64) (fields []field, words int) {
	fields = make([]field, len(most))
	used := 64
	for r, amount := range slices.Backward(most) {
		width := bits.Len64(uint64(amount))
		if used+width+1 > 64 {
			words, used = words+1, 0
		}
		fields[r], used = field{words - 1, used, width}, used+width+1
	}
	return fields, words
}

func (l *Layout) addProfiles(fields []field, words int, amounts []int64) {
	capacity, guard := make([]uint64, words), make([]uint64, words)
	for r, f := range fields {
		guard[f.word] |= 1 << (f.shift + f.width)
		capacity[f.word] |= uint64(amounts[r])<<f.shift | guard[f.word]
	}
	l.capacity, l.guard = append(l.capacity, capacity...), append(l.guard, guard...)
}

func usesOf(fields []field, needs []model.Need) (uses []use) {
	for _, n := range needs {
		f := fields[n.Resource]
		k := slices.IndexFunc(uses, func(u use) bool { return u.word == f.word })
		if k < 0 {
			k, uses = len(uses), append(uses, use{word: f.word})
		}
		uses[k].amount |= uint64(n.Amount) << f.shift
	}
	return uses
}

// firstProfile returns that of node j.
func (l *Layout) firstProfile(j int) int { return l.sharedWords + j*l.ownWords }

// addBegun uses up the capacities that it is given. Running tasks may overdraw a resource, and
// then those that finish last keep it.
func (l *Layout) addBegun(shared []int64, own [][]int64, slot []model.Need) {
	m := l.model
	reserve := func(first int, fields []field, needs []model.Need, left []int64, finish int64) {
		for _, n := range needs {
			amount, f := min(n.Amount, left[n.Resource]), fields[n.Resource]
			left[n.Resource] -= amount
			l.running = append(l.running, reservation{first + f.word, uint64(amount) << f.shift, finish})
		}
	}
	for _, b := range slices.SortedFunc(slices.Values(m.Begun), func(a, b model.Begun) int { return cmp.Compare(b.Finish, a.Finish) }) {
		if l.floor = max(l.floor, b.Finish); b.Finish > m.Now {
			reserve(0, l.shared, m.Tasks[b.Task].Shared, shared, b.Finish)
			reserve(l.firstProfile(b.Node), l.own, slices.Concat(m.Tasks[b.Task].Own, slot), own[b.Node], b.Finish)
		}
	}
	states := m.SlotStates()
	for _, machine := range m.Machines {
		l.machines = append(l.machines, states[model.SlotID(machine)])
	}
}
