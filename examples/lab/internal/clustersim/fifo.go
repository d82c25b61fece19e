package clustersim

import "time"

// FIFO returns Hadoop's default master. A free slot goes to the oldest job that can
// use it, which gives it a retry, or else a task whose input the worker holds, or else
// any. A retry avoids the workers that failed it.
func FIFO() Master { return newBaseline(fifo{}, false) }

// ShortestFirst returns [FIFO] with the jobs in order of their queued work.
func ShortestFirst() Master { return newBaseline(fifo{}, true) }

type fifo struct{}

func (fifo) started(time.Time, *placed)     {}
func (fifo) ended(time.Time, *placed, bool) {}
func (fifo) changed()                       {}

func (fifo) pick(b *baseline, _ time.Time, h *host) *item {
	for _, w := range b.ordered() {
		if w.queued == 0 || h.free(w.Pool) == 0 {
			continue
		}
		for _, it := range w.retries {
			if !b.shuns(it, h) {
				return it
			}
		}
		if local := unstarted(&w.local[h.index]); len(local) > 0 {
			return local[0]
		}
		if fresh := unstarted(&w.fresh); len(fresh) > 0 {
			return fresh[0]
		}
	}
	return nil
}
