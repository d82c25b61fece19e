package search

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// switchMode gives task i a random mode, and changes others if the budgets ask for it.
func (w *worker) switchMode(rng *rand.Rand, s *model.Schedule, i int) {
	s.Mode[i] = rng.IntN(len(w.model.Tasks[i].Modes))
	w.adjuster.Mend(rng, s.Mode, i)
}

// mendBudgets changes some modes of a schedule, if they overspend.
func (w *worker) mendBudgets(rng *rand.Rand, s *model.Schedule) {
	if w.adjuster != nil && len(w.model.Budgets) > 0 {
		w.adjuster.Mend(rng, s.Mode, model.None)
	}
}

// randomizeModes gives a random share of the tasks their default modes, and leaves the others to the generator.
func (w *worker) randomizeModes(rng *rand.Rand, s *model.Schedule) {
	share := rng.Float64()
	for _, i := range w.modal {
		s.Mode[i] = model.None
		if rng.Float64() < share {
			s.Mode[i] = w.layout.DefaultModes()[i]
		}
	}
}

// A modeSearch is the local search for lists with modes. After a justification, it keeps aiming the modes at a shorter
// makespan, and takes each schedule that is no worse. Most choices of modes fail on the relaxation, and cost no
// schedule.
type modeSearch struct {
	justification
	rng      *rand.Rand
	proposed model.Schedule

	idleSteps, maxIdleSteps int
	unbilled                int64 // the work of Begin
}

func (s *Space) newModeSearch(rng *rand.Rand, stop func() bool) metasched.LocalSearch[[]int] {
	modalShare := float64(len(s.modal)) / float64(len(s.model.Pending))
	return &modeSearch{
		justification: justification{worker: s.newWorker(), stop: stop},
		rng:           rng,
		maxIdleSteps:  int(math.Round(idleModeSteps * modalShare)),
	}
}

func (l *modeSearch) Begin(from []int) {
	l.justification.Begin(from)
	l.unbilled = justifyPasses
	l.idleSteps = 0
}

func (l *modeSearch) Advance(evaluations int64) (spent int64, ended bool) {
	spent = l.unbilled
	l.unbilled = 0
	if l.best.Makespan >= model.Horizon {
		return spent, true
	}

	l.generator.Interrupt = l.stop
	for spent < evaluations && l.idleSteps < l.maxIdleSteps && !l.stop() {
		l.idleSteps++
		spent += l.step()
	}
	l.generator.Interrupt = nil
	return spent, l.idleSteps >= l.maxIdleSteps
}

// step tries one neighbour of the best schedule, and returns its work in evaluations.
func (l *modeSearch) step() (spent int64) {
	s := l.proposed.CopyFrom(l.best)
	if !s.Feasible() || l.rng.Float64() < aimShare {
		spent += aimWork
		if !l.aim(s) {
			return spent
		}
	}
	for range mutations {
		l.mutateList(l.rng, s)
	}

	l.generator.Generate(s)
	l.justify(s)
	spent += justifyPasses

	order := l.Compare(s, l.best)
	if order < 0 {
		l.idleSteps = 0
	}
	if order == 0 { // or tasks with slack would drift into wasteful modes
		order = cmp.Compare(l.relaxation.Work(s.Mode), l.relaxation.Work(l.best.Mode))
	}
	if order <= 0 {
		l.best.CopyFrom(s)
	}
	return spent
}

// aim changes the modes of a copy of the best schedule, and reports whether the result may be as good.
func (l *modeSearch) aim(s *model.Schedule) bool {
	kicked := model.None
	if l.rng.Float64() < kickShare {
		kicked = l.modal[l.rng.IntN(len(l.modal))]
	}
	longest, affordable := l.adjuster.Aim(l.rng, s.Mode, s.Makespan-l.model.TimeUnit, kicked)
	tooLong := longest > s.Makespan && l.makespanAlone()
	return !s.Feasible() || (affordable && !tooLong)
}
