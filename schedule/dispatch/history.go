package dispatch

import "github.com/metasched/metasched/schedule/dispatch/internal/stored"

// A history is told of every change to the nodes, tenants, jobs and attempts. What only guides the next decision, such
// as a heartbeat, a reservation or a plan, is no such change.
type history struct {
	version uint64 // grows whenever a pull may have a new answer
	keeping bool   // whether there is a log
	events  []stored.Event
}

func (h *history) add(e stored.Event) {
	h.version++
	if h.keeping {
		h.events = append(h.events, e)
	}
}
