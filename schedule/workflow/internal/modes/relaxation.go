package modes

import "github.com/metasched/metasched/schedule/workflow/internal/model"

// A Relaxation holds what each mode adds to some sums: the work of each pool, and then the spending of each budget.
// Goroutines may share it.
type Relaxation struct {
	model    *model.Model
	modal    []int // the tasks that have a choice of modes
	defaults []int // by task

	pools int
	terms [][]term  // by index into Model.Modes
	fixed []float64 // each sum without the tasks that have a choice; the spending begins at minus the budget
}

// NewRelaxation returns the relaxation of a model that has modes, given the result of [WithinBudgets].
func NewRelaxation(m *model.Model, defaults []int) *Relaxation {
	p := newPools(m)
	r := &Relaxation{model: m, defaults: defaults, pools: len(p.capacity), fixed: make([]float64, len(p.capacity))}
	for _, amount := range m.Budgets {
		r.fixed = append(r.fixed, -float64(amount))
	}

	for _, i := range m.Pending {
		t := &m.Tasks[i]
		if len(t.Modes) > 1 {
			r.modal = append(r.modal, i)
		}
		if t.Modes == nil {
			for _, w := range p.workOf(&t.Demand, t.MinTime) {
				r.fixed[w.sum] += w.amount
			}
		}
	}

	r.terms = make([][]term, len(m.Modes))
	for k := range m.Modes {
		mode := &m.Modes[k]
		r.terms[k] = p.workOf(&mode.Demand, mode.MinTime)
		for _, need := range mode.Spends {
			r.terms[k] = append(r.terms[k], term{sum: r.pools + need.Resource, amount: float64(need.Amount)})
		}
	}
	return r
}

// termsOf returns what a mode adds to the sums.
func (r *Relaxation) termsOf(mode *model.Mode) []term { return r.terms[mode.Row-len(r.model.Tasks)] }

// Work returns the work that the tasks with a choice give all pools together, in the given modes.
func (r *Relaxation) Work(choice []int) float64 {
	sum := 0.0
	for _, i := range r.modal {
		for _, t := range r.termsOf(r.model.Tasks[i].Modes[choice[i]]) {
			if t.sum < r.pools {
				sum += t.amount
			}
		}
	}
	return sum
}
