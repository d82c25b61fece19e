package serial

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// maxBatchesCompared bounds the work of choosing the next kind for a machine.
const maxBatchesCompared = 64

// inBatches is a rule for set-ups, which runs tasks in batches of one kind. The machine that is free first picks the
// next task: the one that it could start first, which is usually of its present kind. That task then goes to the
// machine that suits it best.
func (g *Generator) inBatches() *model.Schedule {
	m := g.model
	s := m.NewSchedule()
	g.resetForward(s)

	ready := readyTasks{model: m, ranks: UpwardRanks(m), byKind: map[int]*batch{}}
	unplacedParents := make([]int, len(m.Tasks))
	for _, i := range m.Pending {
		for _, e := range m.Tasks[i].Children {
			unplacedParents[e.Task]++
		}
		if unplacedParents[i] == 0 {
			ready.add(i, g.ready(s, i))
		}
	}

	freeAt := make([]int64, len(m.Machines))
	for k := range s.List {
		picker := slices.Index(freeAt, slices.Min(freeAt))
		i := ready.take(ready.bestBatch(g.machines, picker, freeAt[picker]))
		s.List[k] = i
		ok := g.place(s, k)
		if !ok {
			copy(s.List, m.Pending)
			break
		}

		// A machine whose pick goes elsewhere waits until that task has started. Otherwise a machine that can run
		// nothing would pick every task.
		if s.Machine[i] != picker {
			freeAt[picker] = max(freeAt[picker], s.Start[i]+1)
		}
		freeAt[s.Machine[i]] = max(freeAt[s.Machine[i]], s.Finish[i])

		for _, e := range m.Tasks[i].Children {
			unplacedParents[e.Task]--
			if unplacedParents[e.Task] == 0 {
				ready.add(e.Task, g.ready(s, e.Task))
			}
		}
	}

	g.complete(s)
	return s
}

// readyTasks holds the tasks whose parents have been placed.
type readyTasks struct {
	model   *model.Model
	ranks   []float64
	byKind  map[int]*batch
	batches []*batch // none is empty
}

// add enters task i, which can start from the given time.
func (r *readyTasks) add(i int, from int64) {
	t := &r.model.Tasks[i]
	b := r.byKind[t.Kind]
	if b == nil {
		b = &batch{kind: t.Kind}
		r.byKind[t.Kind] = b
		r.batches = append(r.batches, b)
	}

	b.work += t.MeanTime
	b.tasks = append(b.tasks, readyTask{task: i, from: from, rank: r.ranks[i]})
	heap.Fix(b, len(b.tasks)-1)
}

// bestBatch returns the batch that a machine, which is free at the given time, could start first. In a tie, it returns
// the batch with the most work for each machine that is set up for its kind.
func (r *readyTasks) bestBatch(states []model.SlotState, machine int, freeAt int64) *batch {
	setups := &r.model.Nodes[r.model.Machines[machine].Node].Setups
	kind := states[machine].Kind
	start := func(b *batch) int64 { return max(freeAt+setups.Between(kind, b.kind), b.tasks[0].from) }

	sameKind := r.byKind[kind]
	if sameKind != nil && start(sameKind) <= freeAt {
		return sameKind
	}

	setUpFor := map[int]float64{} // the number of machines, by kind
	for _, state := range states {
		setUpFor[state.Kind]++
	}
	workPerMachine := func(b *batch) float64 { return b.work / (1 + setUpFor[b.kind]) }

	best := cmp.Or(sameKind, r.batches[0])
	for _, b := range r.batches[:min(len(r.batches), maxBatchesCompared)] {
		byStart := cmp.Compare(start(b), start(best))
		if byStart < 0 || (byStart == 0 && workPerMachine(b) > workPerMachine(best)) {
			best = b
		}
	}
	return best
}

// take removes the first task of a batch, and returns it.
func (r *readyTasks) take(b *batch) int {
	i := b.tasks[0].task
	b.work -= r.model.Tasks[i].MeanTime
	heap.Pop(b)

	if b.Len() == 0 {
		at := slices.Index(r.batches, b)
		r.batches = slices.Delete(r.batches, at, at+1)
		delete(r.byKind, b.kind)
	}
	return i
}

// A batch is a heap of the ready tasks of one kind. The earliest is on top, and in a tie the one of highest rank.
// Tasks do not pass through Push and Pop, which would allocate for each.
type batch struct {
	kind  int
	work  float64 // the sum of the tasks' mean times
	tasks []readyTask
}

type readyTask struct {
	task int
	from int64
	rank float64
}

func (b *batch) Len() int      { return len(b.tasks) }
func (b *batch) Swap(x, y int) { b.tasks[x], b.tasks[y] = b.tasks[y], b.tasks[x] }
func (*batch) Push(any)        {}

func (b *batch) Less(x, y int) bool {
	return cmp.Or(cmp.Compare(b.tasks[x].from, b.tasks[y].from), cmp.Compare(b.tasks[y].rank, b.tasks[x].rank)) < 0
}

func (b *batch) Pop() any {
	b.tasks = b.tasks[:len(b.tasks)-1]
	return nil
}
