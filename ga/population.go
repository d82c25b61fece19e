package ga

import (
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/localsearch"
	"github.com/metasched/metasched/internal/tour"
)

// A Population is the genetic algorithm, one step at a time, for use inside a solver of your own. Several may share
// a run, as islands. For a steady state, set [Solver.Survivors] to one less than [Solver.Population].
type Population struct {
	run  *metasched.Run
	form form
}

// A form is one of the algorithms that [Solver] describes.
type form interface {
	evolve() error

	// vectors returns the members, best first. The caller may neither keep nor change them.
	vectors() (xs [][]int, costs []float64)

	// add takes a valid vector, which it must copy.
	add(x []int) error
}

// NewPopulation returns a population that works on run's problem and budget, and begins with its warm starts.
func NewPopulation(run *metasched.Run, settings Solver) (*Population, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	p := &Population{run: run, form: settings.newForm(run)}
	run.Annotate(func(stats *metasched.Stats) {
		xs, _ := p.form.vectors()
		stats.Diversity = diversity(run.Problem().Shape, xs)
	})
	return p, nil
}

// newForm returns the form that suits the problem and the settings.
func (s Solver) newForm(run *metasched.Run) form {
	problem := run.Problem()
	wantsGenerations := s.Select != nil || s.Survivors != nil
	ownOperators := s.Crossover != nil || s.Mutate != nil || s.MutationRate != nil ||
		problem.Crossover != nil || problem.NewLocalSearch != nil
	model := tour.Of(problem)
	switch {
	case !wantsGenerations && !ownOperators && model != nil && model.Exact:
		return newAssembly(run, s, model)
	case !wantsGenerations && localsearch.Offered(problem):
		return newMemetic(run, s)
	}
	return newGenerational(run, s.forRounds(run.Batch()).withDefaults(problem))
}

// Evolve makes one iteration, as [Solver.Solve] describes. Call [metasched.Run.Next] between iterations. It does
// nothing once the run has stopped.
func (p *Population) Evolve() (err error) {
	defer catchMisfit(&err)
	if p.run.Stopped() {
		return nil
	}
	return p.form.evolve()
}

// Members returns copies of the members, best first, and their costs. An infeasible member's cost includes a penalty,
// or is +Inf. A population whose members are improved by local search is empty at first, and fills as it evolves.
func (p *Population) Members() (vectors [][]int, costs []float64) {
	xs, costs := p.form.vectors()
	for _, x := range xs {
		vectors = append(vectors, slices.Clone(x))
	}
	return vectors, slices.Clone(costs)
}

// Add scores a vector, such as a migrant from another island, and puts a copy in the place of the worst member.
// Edge assembly improves it first, and keeps it waiting while the population fills. It does nothing once the run
// has stopped.
func (p *Population) Add(x []int) error {
	if err := p.run.Problem().Check(x); err != nil || p.run.Stopped() {
		return err
	}
	return p.form.add(x)
}
