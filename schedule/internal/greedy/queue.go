package greedy

// A slotQueue holds a node's slots in use and its next unused one, as a heap with the first
// to be free on top. Every placement goes through it, so it spares container/heap's calls.
type slotQueue []slot

type slot struct {
	free        float64
	tasks, rank int
}

func (a slot) compare(b slot) int {
	switch {
	case a.free < b.free:
		return -1
	case a.free > b.free:
		return 1
	case a.tasks != b.tasks:
		return a.tasks - b.tasks
	}
	return a.rank - b.rank
}

// siftDown restores a heap whose top has grown.
func (q slotQueue) siftDown() {
	parent := 0
	for {
		child := 2*parent + 1
		if child >= len(q) {
			return
		}
		if child+1 < len(q) && q[child+1].compare(q[child]) < 0 {
			child++
		}
		if q[child].compare(q[parent]) >= 0 {
			return
		}
		q[parent], q[child] = q[child], q[parent]
		parent = child
	}
}

func (q slotQueue) push(s slot) slotQueue {
	q = append(q, s)
	child := len(q) - 1
	for child > 0 {
		parent := (child - 1) / 2
		if q[child].compare(q[parent]) >= 0 {
			break
		}
		q[parent], q[child] = q[child], q[parent]
		child = parent
	}
	return q
}
