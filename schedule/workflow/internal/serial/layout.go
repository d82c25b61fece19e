package serial

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/modes"
)

// A Layout maps a model's resources to profiles, and holds the state from which every schedule begins. Goroutines may
// share it.
//
// The shared resources have the first profiles. After those come the nodes' profiles, the same number for each node.
// A node's first profile also counts its slots.
type Layout struct {
	model *model.Model

	shared, own packing // own has the slots as its last resource

	// By profile:
	capacity, guard []uint64
	minDemand       []uint64 // what every task takes of it

	// By row:
	sharedUse, ownUse [][]use
	demandClass       []int32 // see classifyDemands; nil without breaks

	// defaultModes holds a mode for each task with a choice. See [modes.WithinBudgets].
	defaultModes []int

	// What the tasks that have begun leave behind:
	running         []reservation
	machines        []model.SlotState
	lastBegunFinish int64
}

// A reservation is what a running task takes of a profile, from now on.
type reservation struct {
	profile int
	amount  uint64
	finish  int64
}

// NewLayout returns the layout of a model.
func NewLayout(m *model.Model) *Layout {
	capacities := nodeCapacities(m)
	l := &Layout{model: m, shared: newPacking(m.Shared), own: newPacking(largestAmounts(capacities))}
	l.addProfiles(l.shared, m.Shared)
	for _, capacity := range capacities {
		l.addProfiles(l.own, capacity)
	}

	slot := slotNeed(m)
	l.setUses(slot)
	l.setBegun(capacities, slot)
	if m.HasBreaks() {
		l.demandClass = classifyDemands(m)
	}
	if m.HasModes() {
		l.defaultModes = modes.WithinBudgets(m)
	}
	return l
}

// firstProfile returns the index of the first profile of node j.
func (l *Layout) firstProfile(j int) int { return l.shared.words + j*l.own.words }

// nodeCapacities returns each node's capacity, with its slots as the last resource.
func nodeCapacities(m *model.Model) [][]int64 {
	capacities := make([][]int64, len(m.Nodes))
	for j := range m.Nodes {
		capacities[j] = append(slices.Clone(m.Nodes[j].Capacity), int64(m.Nodes[j].Slots))
	}
	return capacities
}

// largestAmounts returns the most that any of the capacities has of each resource.
func largestAmounts(capacities [][]int64) []int64 {
	largest := make([]int64, len(capacities[0]))
	for _, capacity := range capacities {
		for r, amount := range capacity {
			largest[r] = max(largest[r], amount)
		}
	}
	return largest
}

// slotNeed returns every task's need of one slot, or nil if no task ever has to wait for a slot.
func slotNeed(m *model.Model) []model.Need {
	mayLackSlots := func(n model.Node) bool { return n.Slots < len(m.Tasks) }
	if !slices.ContainsFunc(m.Nodes, mayLackSlots) {
		return nil
	}
	return []model.Need{{Resource: len(m.Nodes[0].Capacity), Amount: 1}}
}

// addProfiles adds the profiles that hold some amounts.
func (l *Layout) addProfiles(p packing, amounts []int64) {
	capacity, guard := p.packCapacity(amounts)
	l.capacity = append(l.capacity, capacity...)
	l.guard = append(l.guard, guard...)
}

// setUses works out what each pending task and each mode takes of the profiles, and what all of them take at least.
func (l *Layout) setUses(slot []model.Need) {
	m := l.model
	slotOnly := l.own.packNeeds(slot)

	l.minDemand = make([]uint64, len(l.capacity))
	for j := range m.Nodes {
		for _, u := range slotOnly {
			l.minDemand[l.firstProfile(j)+u.word] = u.amount
		}
	}

	l.sharedUse = make([][]use, m.Rows())
	l.ownUse = make([][]use, m.Rows())
	for row := range m.Rows() {
		demand := m.Demand(row)
		l.sharedUse[row] = l.shared.packNeeds(demand.Shared)
		l.ownUse[row] = slotOnly
		if len(demand.Own) > 0 {
			l.ownUse[row] = l.own.packNeeds(slices.Concat(demand.Own, slot))
		}
	}
}

// setBegun records what the tasks that have begun leave behind. It subtracts what the running tasks hold from ownLeft,
// which begins as the nodes' capacities. Running tasks may overdraw a resource, and then the tasks that finish last
// keep it.
func (l *Layout) setBegun(ownLeft [][]int64, slot []model.Need) {
	m := l.model
	lastFirst := slices.Clone(m.Begun)
	slices.SortFunc(lastFirst, func(a, b model.Begun) int { return cmp.Compare(b.Finish, a.Finish) })

	sharedLeft := slices.Clone(m.Shared)
	for _, b := range lastFirst {
		l.lastBegunFinish = max(l.lastBegunFinish, b.Finish)
		if b.Finish > m.Now {
			t := &m.Tasks[b.Task]
			l.addRunning(l.shared, 0, t.Shared, sharedLeft, b.Finish)
			l.addRunning(l.own, l.firstProfile(b.Node), slices.Concat(t.Own, slot), ownLeft[b.Node], b.Finish)
		}
	}

	l.machines = m.MachineStates()
}

// addRunning reserves as much of a running task's needs as is left, until its finish.
func (l *Layout) addRunning(p packing, firstProfile int, needs []model.Need, left []int64, finish int64) {
	for _, need := range needs {
		amount := min(need.Amount, left[need.Resource])
		left[need.Resource] -= amount

		f := p.fields[need.Resource]
		l.running = append(l.running, reservation{
			profile: firstProfile + f.word,
			amount:  uint64(amount) << f.shift,
			finish:  finish,
		})
	}
}
