package modes

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// These constants were chosen by measurement, on half of the public projects with modes.
const (
	triesPerMode = 1.5 // in one descent
	maxTries     = 1000

	// What a nanosecond of each fault weighs, beside a nanosecond of work that a pool has no time for.
	pathWeight     = 0.3
	spendingWeight = 0.3
	mendingWeight  = 1.2 // of spending, once only the budgets are left to mend

	maxPathUpdates = 30 // in one call, since each looks at every dependency
)

// An Adjuster changes a few modes by random descent on a relaxation, which costs far less than generating schedules.
// It holds the scratch space of one goroutine.
//
// Its methods take a choice of modes as a schedule has it. A task without a mode gets its default.
type Adjuster struct {
	*Relaxation

	excess []float64 // by sum: how far it is above its limit
	paths  paths
	target int64

	spendingWeight float64
	pathUpdates    int
	balance        model.Balance
}

// NewAdjuster returns an adjuster for a relaxation.
func NewAdjuster(r *Relaxation) *Adjuster { return &Adjuster{Relaxation: r, paths: newPaths(r.model)} }

// Aim changes modes toward a choice that could reach a target makespan: it keeps the budgets, has no longer path, and
// gives no pool more work than the busiest had. Unless kicked is None, it first switches that task's mode at random.
// It returns the longest path, and whether the budgets are kept.
func (a *Adjuster) Aim(rng *rand.Rand, choice []int, target int64, kicked int) (longest int64, affordable bool) {
	a.load(choice, target)
	if kicked != model.None {
		a.adopt(choice, kicked, a.otherMode(rng, choice, kicked))
	}

	a.spendingWeight = spendingWeight
	a.descend(rng, choice, kicked, func() bool { return a.paths.longest <= target && !anyPositive(a.excess) })
	a.spendingWeight = mendingWeight
	a.descend(rng, choice, model.None, a.affordable)
	return a.paths.longest, a.affordable()
}

// Mend changes few modes so that the budgets are kept, if the default modes keep them. It changes the mode of the
// spared task, which may be None, only as a last resort.
func (a *Adjuster) Mend(rng *rand.Rand, choice []int, spared int) {
	m := a.model
	a.fillIn(choice)
	a.balance = m.BalanceOf(choice, a.balance)
	if m.Overspend(a.balance) == 0 || len(a.modal) == 0 {
		return
	}

	a.load(choice, model.Horizon)
	a.spendingWeight = mendingWeight
	a.descend(rng, choice, spared, a.affordable)

	first := rng.IntN(len(a.modal))
	for k := 0; k < len(a.modal) && !a.affordable(); k++ {
		i := a.modal[(first+k)%len(a.modal)]
		a.adopt(choice, i, a.defaults[i])
	}
}

// fillIn gives the tasks without a mode their default.
func (a *Adjuster) fillIn(choice []int) {
	for _, i := range a.model.Pending {
		if choice[i] == model.None {
			choice[i] = a.defaults[i]
		}
	}
}

// load works out the sums and the paths of a choice. A target at the horizon leaves only the budgets to count.
func (a *Adjuster) load(choice []int, target int64) {
	m := a.model
	a.fillIn(choice)
	a.excess = append(a.excess[:0], a.fixed...)
	for _, i := range m.Pending {
		if modes := m.Tasks[i].Modes; modes != nil {
			a.paths.time[i] = modes[choice[i]].MinTime
			a.add(modes[choice[i]], 1)
		}
	}

	limit := float64(target - m.Now)
	if target < model.Horizon {
		limit = min(limit, slices.Max(a.excess[:a.pools]))
		a.paths.update()
	}
	for pool := range a.pools {
		a.excess[pool] -= limit
	}
	a.target = target
	a.pathUpdates = 0
}

// descend tries random switches of any task but one, and makes those that lower the penalty, until it is done.
func (a *Adjuster) descend(rng *rand.Rand, choice []int, fixed int, done func() bool) {
	tries := min(int(triesPerMode*float64(len(a.model.Modes))), maxTries)
	finished := done()
	for try := 0; try < tries && !finished; try++ {
		i := a.modal[rng.IntN(len(a.modal))]
		k := a.otherMode(rng, choice, i)
		if i != fixed && a.penaltyChange(i, choice[i], k) < 0 {
			a.adopt(choice, i, k)
			finished = done()
		}
	}
}

// otherMode draws a mode that task i does not have.
func (a *Adjuster) otherMode(rng *rand.Rand, choice []int, i int) int {
	k := rng.IntN(len(a.model.Tasks[i].Modes) - 1)
	if k >= choice[i] {
		return k + 1
	}
	return k
}

// penaltyChange returns what it would add to the penalty if task i went from one mode to another. Of the paths, it
// counts only the longest through the task.
func (a *Adjuster) penaltyChange(i, from, to int) float64 {
	modes := a.model.Tasks[i].Modes
	change := 0.0
	if a.target < model.Horizon {
		tooLong := a.paths.through(i) - a.target
		longer := modes[to].MinTime - modes[from].MinTime
		change = pathWeight * float64(max(tooLong+longer, 0)-max(tooLong, 0))
	}

	change += a.add(modes[from], -1)
	change += a.add(modes[to], 1)
	a.add(modes[to], -1)
	a.add(modes[from], 1)
	return change
}

// adopt gives task i mode k.
func (a *Adjuster) adopt(choice []int, i, k int) {
	modes := a.model.Tasks[i].Modes
	a.add(modes[choice[i]], -1)
	a.add(modes[k], 1)
	choice[i] = k

	pathsChange := a.paths.time[i] != modes[k].MinTime
	a.paths.time[i] = modes[k].MinTime
	if pathsChange && a.target < model.Horizon && a.pathUpdates < maxPathUpdates {
		a.paths.update()
		a.pathUpdates++
	}
}

// add adds a multiple of a mode's terms to the sums, and returns what that adds to the penalty.
func (a *Adjuster) add(mode *model.Mode, times float64) (change float64) {
	for _, t := range a.termsOf(mode) {
		before := a.excess[t.sum]
		after := before + times*t.amount
		a.excess[t.sum] = after
		if before > 0 || after > 0 {
			change += a.weightOf(t.sum) * (max(after, 0) - max(before, 0))
		}
	}
	return change
}

// weightOf returns the penalty for each unit by which a sum is above its limit.
func (a *Adjuster) weightOf(sum int) float64 {
	if sum < a.pools {
		return 1
	}
	return a.spendingWeight * a.model.OverspendScale(sum-a.pools)
}

func (a *Adjuster) affordable() bool { return !anyPositive(a.excess[a.pools:]) }

func anyPositive(values []float64) bool {
	return slices.ContainsFunc(values, func(value float64) bool { return value > 0 })
}
