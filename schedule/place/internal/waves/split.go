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

	largest := q.largestWave()
	for len(steps) > 0 {
		var tasks []int
		tasks, steps = q.nextWave(steps, largest)
		for _, i := range tasks {
			q.now.Put(i, goal.Node[i], goal.Cards[i])
		}
		slices.Sort(tasks)
		waves = append(waves, tasks)
	}
	q.now.Undo(0)
	return waves
}

// largestWave returns the least limit that all the moves are under, so that a full wave need look no further.
func (q *Sequencer) largestWave() int {
	m := q.model
	byLimit, byNode := make([]int, len(m.MovingLimits)), make([]int, len(m.Nodes))
	for _, i := range q.order {
		byNode[m.Tasks[i].Current]++
		for _, k := range m.Tasks[i].MovingLimits {
			byLimit[k]++
		}
	}

	largest := len(q.order)
	for k, moves := range byLimit {
		if moves == len(q.order) {
			largest = min(largest, m.MovingLimits[k])
		}
	}
	if j := slices.Index(byNode, len(q.order)); j >= 0 {
		largest = min(largest, m.Nodes[j].MaxMoving)
	}
	return largest
}

// nextWave takes the first step, and the later ones that can run beside it. A step that has to wait keeps what it needs
// reserved, so that the order of the rest remains valid.
func (q *Sequencer) nextWave(steps [][]int, largest int) (tasks []int, rest [][]int) {
	q.wave.reset()
	var passedOver [][]int
	seen := 0
	for seen < len(steps) && len(tasks) < largest && len(passedOver) < leastPassedOver+passedOverPerMove*len(tasks) {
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
