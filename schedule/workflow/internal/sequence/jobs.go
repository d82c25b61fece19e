package sequence

import "math/rand/v2"

// mostPairs bounds the tasks of each job that one exchange moves.
const mostPairs = 64

// exchangeJobs has two tasks of a slot trade their places, and with them the tasks that correspond in their jobs:
// their first children, their first parents, their second parents, and so on. In a flow shop two jobs then trade their
// places on every node.
func (w *Walker) exchangeJobs(rng *rand.Rand) bool {
	first := w.list[rng.IntN(len(w.list))]
	position := w.position[first] + w.drawDistance(rng)*(2*rng.IntN(2)-1)
	second := w.lastBefore(min(max(position, 0), len(w.list)), w.tasks[first].slot)
	if second >= len(w.position) {
		return false
	}
	pairs := w.correspondingTasks(first, second)
	if len(pairs) < 2 {
		return false
	}

	from, to := len(w.list), 0
	for _, pair := range pairs {
		from = min(from, w.position[pair[0]], w.position[pair[1]])
		to = max(to, w.position[pair[0]], w.position[pair[1]])
	}
	w.from = from
	w.segment = append(w.segment[:0], w.list[from:to+1]...)
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		w.segment[w.position[a]-from] = b
		w.segment[w.position[b]-from] = a

		// A task that may not take the other's slot keeps its own.
		slotOfA, slotOfB := w.tasks[a].slot, w.tasks[b].slot
		w.assign(pair[:1], slotOfB)
		w.assign(pair[1:], slotOfA)
	}
	return w.segmentIsTopological()
}

// correspondingTasks walks the graph from two tasks in step. No task is in two pairs.
func (w *Walker) correspondingTasks(a, b int) [][2]int {
	pairs := w.pairs[:0]
	isFree := func(i int) bool { return !w.tasks[i].marked && w.position[i] >= 0 }
	add := func(a, b int) {
		if a != b && isFree(a) && isFree(b) && len(pairs) < mostPairs {
			w.tasks[a].marked = true
			w.tasks[b].marked = true
			pairs = append(pairs, [2]int{a, b})
		}
	}
	add(a, b)
	for k := 0; k < len(pairs); k++ { //nolint:intrange // the pairs grow
		first, second := &w.model.Tasks[pairs[k][0]], &w.model.Tasks[pairs[k][1]]
		for e := range min(len(first.Parents), len(second.Parents)) {
			add(first.Parents[e].Task, second.Parents[e].Task)
		}
		for e := range min(len(first.Children), len(second.Children)) {
			add(first.Children[e].Task, second.Children[e].Task)
		}
	}
	for _, pair := range pairs {
		w.tasks[pair[0]].marked = false
		w.tasks[pair[1]].marked = false
	}
	w.pairs = pairs
	return pairs
}
