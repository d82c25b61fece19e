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

// sink restores a heap whose top has grown.
func (q slotQueue) sink() {
	for k, child := 0, 1; child < len(q); k, child = child, 2*child+1 {
		if child+1 < len(q) && q[child+1].compare(q[child]) < 0 {
			child++
		}
		if q[child].compare(q[k]) >= 0 {
			return
		}
		q[k], q[child] = q[child], q[k]
	}
}

func (q slotQueue) push(s slot) slotQueue {
	q = append(q, s)
	for k := len(q) - 1; k > 0 && q[k].compare(q[(k-1)/2]) < 0; k = (k - 1) / 2 {
		q[k], q[(k-1)/2] = q[(k-1)/2], q[k]
	}
	return q
}
