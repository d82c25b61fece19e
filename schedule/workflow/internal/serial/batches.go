package serial

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// byKind is a rule for set-ups, which runs tasks in batches. The machine that is free first names the next task: the one that
// it could start first, which is mostly one of its present kind. That task then goes to the machine that suits it best.
func (g *Generator) byKind() *model.Schedule {
	m, s := g.model, g.model.NewSchedule()
	g.reset(false, 0)
	ready, parents, free := readyTasks{model: m, ranks: UpwardRanks(m), byKind: map[int]*batch{}}, make([]int, len(m.Tasks)), make([]int64, len(m.Machines))
	for _, i := range m.Pending {
		for _, e := range m.Tasks[i].Children {
			parents[e.Task]++
		}
		if parents[i] == 0 {
			ready.add(i, g.ready(s, i))
		}
	}
	for k := range s.List {
		machine := slices.Index(free, slices.Min(free))
		i := ready.take(g.machines, machine, free[machine])
		if s.List[k] = i; !g.place(s, k) {
			copy(s.List, m.Pending)
			break
		}
		// A machine that loses its task to another stands back, or one that can run none would name them all.
		free[machine], free[s.Machine[i]] = max(free[machine], s.Start[i]+1), max(free[s.Machine[i]], s.Finish[i])
		for _, e := range m.Tasks[i].Children {
			if parents[e.Task]--; parents[e.Task] == 0 {
				ready.add(e.Task, g.ready(s, e.Task))
			}
		}
	}
	g.finish(s)
	return s
}

// readyTasks holds the tasks whose parents have been placed.
type readyTasks struct {
	model   *model.Model
	ranks   []float64
	byKind  map[int]*batch
	batches []*batch // those that are not empty
}

// A batch is a heap of the ready tasks of one kind, the earliest on top.
type batch struct {
	kind  int
	work  float64
	tasks []readyTask
}

type readyTask struct {
	task int
	from int64
	rank float64
}

func (b *batch) Len() int      { return len(b.tasks) }
func (b *batch) Swap(x, y int) { b.tasks[x], b.tasks[y] = b.tasks[y], b.tasks[x] }
func (*batch) Push(any)        {} // add appends
func (b *batch) Less(x, y int) bool {
	return cmp.Or(cmp.Compare(b.tasks[x].from, b.tasks[y].from), cmp.Compare(b.tasks[y].rank, b.tasks[x].rank)) < 0
}

func (b *batch) Pop() any {
	b.tasks = b.tasks[:len(b.tasks)-1]
	return nil
}

func (r *readyTasks) add(i int, from int64) {
	kind := r.model.Tasks[i].Kind
	b := r.byKind[kind]
	if b == nil {
		b = &batch{kind: kind}
		r.byKind[kind], r.batches = b, append(r.batches, b)
	}
	b.work, b.tasks = b.work+r.model.Tasks[i].MeanTime, append(b.tasks, readyTask{i, from, r.ranks[i]})
	heap.Push(b, nil)
}

// take removes the task that a machine could start first. Of kinds that tie, it takes the one with the most work for
// each machine that is set up for it.
func (r *readyTasks) take(machines []model.SlotState, machine int, free int64) int {
	const maxKinds = 64
	setups, kind := &r.model.Nodes[r.model.Machines[machine].Node].Setups, machines[machine].Kind
	start := func(b *batch) int64 { return max(free+setups.Between(kind, b.kind), b.tasks[0].from) }
	best := r.byKind[kind]
	if best == nil || start(best) > free {
		serving := map[int]float64{}
		for _, l := range machines {
			serving[l.Kind]++
		}
		best = cmp.Or(best, r.batches[0])
		for _, b := range r.batches[:min(len(r.batches), maxKinds)] {
			if cmp.Or(cmp.Compare(start(b), start(best)), cmp.Compare(best.work/(1+serving[best.kind]), b.work/(1+serving[b.kind]))) < 0 {
				best = b
			}
		}
	}
	i := best.tasks[0].task
	best.work -= r.model.Tasks[i].MeanTime
	if heap.Pop(best); best.Len() == 0 {
		at := slices.Index(r.batches, best)
		r.batches = slices.Delete(r.batches, at, at+1)
		delete(r.byKind, best.kind)
	}
	return i
}
