package clustersim

import (
	"container/heap"
	"time"
)

type event struct {
	at     time.Duration
	serial uint64 // breaks ties
	do     func() error
}

// events is a heap, earliest first.
type events []event

func (e events) Len() int      { return len(e) }
func (e events) Swap(i, j int) { e[i], e[j] = e[j], e[i] }
func (e *events) Push(x any)   { *e = append(*e, x.(event)) }

func (e events) Less(i, j int) bool {
	return e[i].at < e[j].at || e[i].at == e[j].at && e[i].serial < e[j].serial
}

func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

func (s *simulation) after(delay time.Duration, do func() error) {
	s.serial++
	heap.Push(&s.events, event{s.clock + delay, s.serial, do})
}
