package waves

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/state"
)

// These limit how far a wave looks ahead in the order, so that many small waves do not take quadratic time.
const (
	leastPassedOver   = 256 // the steps that a wave may pass over
	passedOverPerMove = 16  // and so many more for each move that it has
)

// Split returns the moved tasks of a state, wave by wave. It leaves out those that are blocked.
func (q *Sequencer) Split(goal *state.State) (waves [][]int) {
	q.SurelyBlocked(goal)
	var steps [][]int
	begin := 0
	for _, end := range q.ends {
		steps = append(steps, q.order[begin:end])
		begin = end
	}
	if len(steps) == 0 {
		return nil
	}

	for len(steps) > 0 {
		var tasks []int
		tasks, steps = q.nextWave(steps)
		for _, i := range tasks {
			q.now.Put(i, goal.Node[i], goal.Cards[i])
		}
		slices.Sort(tasks)
		waves = append(waves, tasks)
	}
	q.now.Undo(0)
	return waves
}

// nextWave takes the first step, and the later ones that can run beside it. A step that has to wait keeps what it needs
// reserved, so that the order of the rest remains valid.
func (q *Sequencer) nextWave(steps [][]int) (tasks []int, rest [][]int) {
	q.wave.reset()
	var passedOver [][]int
	seen := 0
	for seen < len(steps) && len(passedOver) < leastPassedOver+passedOverPerMove*len(tasks) {
		step := steps[seen]
		safe := q.wave.reserve(step, q.goal)
		if (safe || seen == 0) && q.wave.join(step, q.goal) {
			tasks = append(tasks, step...)
		} else {
			passedOver = append(passedOver, step)
		}
		seen++
	}

	rest = steps[seen-len(passedOver):]
	copy(rest, passedOver)
	return tasks, rest
}
