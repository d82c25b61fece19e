package chart

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// WriteTrace writes the timeline in Chrome's trace-event format, which https://ui.perfetto.dev opens. There you can
// zoom, search and query a plan that is too large for a picture.
//
// Each row is a process, and each of its lanes is a thread. Breaks have a thread of their own. [Bar.After] gives flows,
// which show as arrows when a task is selected. A bar's categories are its activity, and any of "critical", "late"
// and "begun". Times are cut to whole microseconds, the unit of the format.
func (t Timeline) WriteTrace(w io.Writer) error {
	if err := t.validate(); err != nil {
		return err
	}

	tr := newTracer(&t)
	calendars := t.calendars(tr.window)
	for r, lanes := range t.inMicroseconds().lanes() {
		tr.addRow(r, lanes, calendars[r])
	}
	tr.addFlows()
	tr.addNotices()
	return json.NewEncoder(w).Encode(traceFile{Events: tr.events, Other: traceHeader{Title: t.Title}})
}

// inMicroseconds returns a timeline whose bars have the times that a trace can hold. Perfetto reads a fraction of a
// microsecond as a float, and that can make neighbours overlap by a nanosecond. It drops slices that overlap.
func (t *Timeline) inMicroseconds() *Timeline {
	coarse := *t
	coarse.Bars = slices.Clone(t.Bars)
	for i := range coarse.Bars {
		b := &coarse.Bars[i]
		b.Start = b.Start.Truncate(time.Microsecond)
		b.Finish = b.Finish.Truncate(time.Microsecond)
	}
	return &coarse
}

// wholeMicroseconds returns merged spans with the times that a trace can hold.
func wholeMicroseconds(spans []span) []span {
	var coarse []span
	for _, s := range spans {
		coarse = append(coarse, span{start: s.start.Truncate(time.Microsecond), end: s.end.Truncate(time.Microsecond)})
	}
	return merge(coarse)
}

type traceFile struct {
	Events []traceEvent `json:"traceEvents"`
	Other  traceHeader  `json:"otherData,omitzero"`
}

type traceHeader struct {
	Title string `json:"title"`
}

type traceEvent struct {
	Phase      phase  `json:"ph"`
	Name       string `json:"name"`
	Categories string `json:"cat,omitzero"`
	thread
	Start    int64     `json:"ts"`
	Duration *int64    `json:"dur,omitzero"`
	FlowID   int       `json:"id,omitzero"`
	Binding  string    `json:"bp,omitzero"` // "e" ends a flow at the slice that encloses it
	Scope    string    `json:"s,omitzero"`  // "g" draws an instant across all processes
	Args     traceArgs `json:"args,omitzero"`
}

// A thread says where an event belongs. Both numbers count from 1.
type thread struct {
	ProcessID int `json:"pid"`
	ThreadID  int `json:"tid"`
}

type traceArgs struct {
	Name      string   `json:"name,omitzero"`
	SortIndex int      `json:"sort_index,omitzero"`
	Details   []string `json:"details,omitzero"`
}

// A phase is the type of an event.
type phase string

const (
	metadataPhase  phase = "M"
	slicePhase     phase = "X"
	instantPhase   phase = "i"
	flowStartPhase phase = "s"
	flowEndPhase   phase = "f"
)

// A tracer collects the events of a valid timeline.
type tracer struct {
	*Timeline
	window span
	format func(time.Duration) string

	events     []traceEvent
	threadOf   []thread // by bar
	lastThread int
}

func newTracer(t *Timeline) *tracer {
	window := t.window()
	return &tracer{
		Timeline: t,
		window:   window,
		format:   t.formatter(window),
		events:   []traceEvent{}, // never null
		threadOf: make([]thread, len(t.Bars)),

		// Perfetto follows Linux, where no two threads share a number, and one with a process's number is its main one.
		lastThread: len(t.Rows),
	}
}

func (tr *tracer) addRow(r int, lanes []*lane, c calendar) {
	process := r + 1
	tr.addMetadata("process", thread{ProcessID: process, ThreadID: process}, tr.rowName(r), process)

	for _, l := range lanes {
		name := fmt.Sprint("slot ", l.slot)
		if l.instants {
			name += ", milestones"
		}
		on := tr.addThread(process, name)
		for _, i := range l.bars {
			tr.addBar(i, on)
		}
	}

	if breaks := wholeMicroseconds(c.breaks); len(breaks) > 0 {
		on := tr.addThread(process, "breaks")
		for _, s := range breaks {
			tr.addSlice(on, "break", "break", s, []string{describeSpan(s, tr.format)})
		}
	}
	if c.hasFrequent() {
		on := tr.addThread(process, "frequent breaks")
		tr.addSlice(on, "frequent breaks", "break", tr.window, c.describeFrequent(tr.format))
	}
}

func (tr *tracer) addThread(process int, name string) thread {
	tr.lastThread++
	added := thread{ProcessID: process, ThreadID: tr.lastThread}
	tr.addMetadata("thread", added, name, tr.lastThread)
	return added
}

// addMetadata gives a process or a thread its name, and its place in the order.
func (tr *tracer) addMetadata(what string, of thread, name string, order int) {
	tr.events = append(tr.events,
		traceEvent{Phase: metadataPhase, Name: what + "_name", thread: of, Args: traceArgs{Name: name}},
		traceEvent{Phase: metadataPhase, Name: what + "_sort_index", thread: of, Args: traceArgs{SortIndex: order}},
	)
}

func (tr *tracer) addBar(i int, on thread) {
	b := &tr.Bars[i]
	categories := []string{b.Activity.String()}
	if b.Critical {
		categories = append(categories, "critical")
	}
	if b.isLate() {
		categories = append(categories, "late")
	}
	if b.Begun {
		categories = append(categories, "begun")
	}

	// A slot may stay busy for far longer than the plan lasts.
	shown := span{start: b.Start, end: min(b.Finish, max(tr.window.end, b.Start))}
	tr.addSlice(on, tr.barName(i), strings.Join(categories, ","), shown, b.describe(tr.format))
	tr.threadOf[i] = on
}

func (tr *tracer) addSlice(on thread, name, categories string, s span, details []string) {
	tr.events = append(tr.events, traceEvent{
		Phase:      slicePhase,
		Name:       name,
		Categories: categories,
		thread:     on,
		Start:      s.start.Microseconds(),
		Duration:   new(s.end.Microseconds() - s.start.Microseconds()),
		Args:       traceArgs{Details: details},
	})
}

// addFlows joins each bar to those that it waits for. An end of a flow binds to the slice that is open on its thread,
// so both lie at the starts of their slices, and come after them in the file.
func (tr *tracer) addFlows() {
	flows := 0
	for child := range tr.Bars {
		for _, parent := range tr.Bars[child].After {
			// A flow cannot go back in time, as it would to a child that began before its parent was run again.
			if tr.Bars[parent].Start > tr.Bars[child].Start {
				continue
			}
			flows++
			end := tr.flowEvent(flowEndPhase, flows, child)
			end.Binding = "e"
			tr.events = append(tr.events, tr.flowEvent(flowStartPhase, flows, parent), end)
		}
	}
}

func (tr *tracer) flowEvent(p phase, id, bar int) traceEvent {
	return traceEvent{
		Phase:      p,
		Name:       "dependency",
		Categories: "dependency",
		thread:     tr.threadOf[bar],
		Start:      tr.Bars[bar].Start.Microseconds(),
		FlowID:     id,
	}
}

// addNotices marks the present time, and lists the tasks that are left out.
func (tr *tracer) addNotices() {
	notice := traceEvent{Phase: instantPhase, Scope: "g", thread: thread{ProcessID: 1, ThreadID: 1}}
	notice.Start = cmp.Or(tr.Now, tr.window.start).Microseconds()
	if tr.Now > 0 {
		notice.Name = "now"
		tr.events = append(tr.events, notice)
	}
	if len(tr.LeftOut) > 0 {
		notice.Name = count(len(tr.LeftOut), "task") + " left out"
		notice.Args.Details = tr.LeftOut
		tr.events = append(tr.events, notice)
	}
}
