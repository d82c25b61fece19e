package modes

import "github.com/metasched/metasched/schedule/workflow/internal/model"

// pools holds the capacity of each shared resource, then of each of the nodes' resources over all nodes, and last the
// number of slots.
type pools struct {
	capacity []float64
	firstOwn int
}

// A term is what a task adds to one of the sums of a [Relaxation].
type term struct {
	sum    int
	amount float64
}

func newPools(m *model.Model) pools {
	p := pools{firstOwn: len(m.Shared)}
	p.capacity = make([]float64, p.firstOwn+len(m.Nodes[0].Capacity)+1)
	for r, amount := range m.Shared {
		p.capacity[r] = float64(amount)
	}
	for j := range m.Nodes {
		for r, amount := range m.Nodes[j].Capacity {
			p.capacity[p.firstOwn+r] += float64(amount)
		}
		p.capacity[p.slots()] += float64(m.Nodes[j].Slots)
	}
	return p
}

// slots returns the index of the pool of slots.
func (p pools) slots() int { return len(p.capacity) - 1 }

// workOf returns the work that a demand gives each pool during some time: for how long it would keep the pool
// busy, if it could use all of the pool.
func (p pools) workOf(demand *model.Demand, time int64) []term {
	works := make([]term, 0, len(demand.Shared)+len(demand.Own)+1)
	add := func(pool int, amount int64) {
		works = append(works, term{sum: pool, amount: float64(time) * float64(amount) / max(p.capacity[pool], 1)})
	}
	for _, need := range demand.Shared {
		add(need.Resource, need.Amount)
	}
	for _, need := range demand.Own {
		add(p.firstOwn+need.Resource, need.Amount)
	}
	add(p.slots(), 1)
	return works
}
