package dispatch

import (
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A walk yields, in order, the waiting jobs to which a node's room is offered. At first it meets all jobs that the
// idle node could run, since they may reserve it. After a few of those it meets only jobs that fit what is free, so a
// pull costs little however long the queue is.
type walk struct {
	node    *node
	cursors []cursor // one for each class
	current *cursor  // whose job is being offered the room, or nil

	wide      bool            // whether it meets jobs that do not fit yet
	blocked   []*job          // that it has passed because they do not fit yet
	conflicts int             // with reservations
	room      resource.Vector // what is free, and after a few conflicts, what reservations leave of that
	queued    []int           // for each of the node's pools, the tasks of the jobs that have been asked
	limits    []int64         // scratch
}

// A cursor goes down a class, line by line.
type cursor struct {
	class    *class
	line     *line
	head     *job // nil at the end
	firstFit *job // the first that fits what is free, or nil
	refusals int

	// A gang with at least these amounts cannot fit at all, or not now. The second list includes the first.
	neverFit, notNow [][]int64

	blocked, declined int // in the present line
}

// These bound the cost of a pull.
const (
	mostBlockedInLine = 3  // jobs that may reserve the node
	mostBlocked       = 9  // the same in all lines
	mostConflicts     = 4  // jobs that may try to backfill by time
	mostDeclined      = 32 // jobs of a line
)

// A reply is what a job makes of the room.
type reply struct {
	answer answer
	room   int             // for how many tasks of a gang the pool has room, if it is blocked or too large
	spare  resource.Vector // what the reservation in conflict leaves, or nil
}

type answer int

const (
	taken    answer = iota
	blocked         // it does not fit yet
	tooLarge        // the gang would not fit the idle pool
	conflict        // the room is kept for another job
	declined        // because of its tenant's caps, its failures or crowding
	refused         // the node is too slow
)

// begin starts a walk. If no job fits what is free, none will be passed, so the walk is empty unless it has to find
// the blocked jobs all the same.
func (w *walk) begin(n *node, findBlocked bool) {
	clear(w.blocked)
	clear(w.cursors)
	*w = walk{
		node:    n,
		cursors: w.cursors[:0],
		blocked: w.blocked[:0],
		room:    append(w.room[:0], n.free...),
		queued:  append(w.queued[:0], make([]int, len(n.pools))...),
		limits:  w.limits,
	}
	anyFits := false
	for _, p := range n.pools {
		for _, class := range p.classes {
			c := cursor{class: class}
			w.advance(&c)
			anyFits = anyFits || c.head != nil
			w.cursors = append(w.cursors, cursor{class: class, firstFit: c.head})
		}
	}
	if anyFits || findBlocked {
		w.wide = true
		for k := range w.cursors {
			w.advance(&w.cursors[k])
		}
	}
}

// next returns the next job, or nil. A note has to follow unless the walk ends there.
func (w *walk) next() *job {
	w.current = nil
	for k := range w.cursors {
		c := &w.cursors[k]
		if c.head != nil && (w.current == nil || precedes(c.head, w.current.head)) {
			w.current = c
		}
	}
	if w.current == nil {
		return nil
	}
	return w.current.head
}

// note takes the reply of the job that next has returned.
func (w *walk) note(r reply) {
	c := w.current
	j := c.head
	switch r.answer {
	case blocked:
		c.blocked++
		if len(w.blocked) < mostBlocked {
			w.blocked = append(w.blocked, j)
		}
		if j.gang && r.room < j.queued {
			c.exclude(j, r.room)
		}
	case tooLarge:
		amounts := c.class.amounts(nil, j, r.room+1)
		c.neverFit = append(c.neverFit, amounts)
		c.notNow = append(c.notNow, amounts)
	case conflict:
		c.declined++
		w.conflicts++
		if w.conflicts >= mostConflicts && r.spare != nil {
			w.room.Limit(r.spare)
		}
	case declined:
		c.declined++
	case refused:
		c.refusals++
	}
	w.wide = len(w.blocked) < mostBlocked && w.conflicts < mostConflicts
	w.advance(c)
}

// exclude passes over the gangs that need more than the room that one has found. A gang that has failed avoids nodes
// that others accept, so its room says nothing about theirs.
func (c *cursor) exclude(j *job, room int) {
	if j.gangAvoidsNodes() {
		c.declined++
	} else {
		c.notNow = append(c.notNow, c.class.amounts(nil, j, room+1))
	}
}

// advance moves a cursor to its next job. Promoted jobs have been asked before the walk.
func (w *walk) advance(c *cursor) {
	if lookahead, _ := c.class.pool.effort(); c.refusals > lookahead {
		c.head = nil
		return
	}
	for {
		c.head = w.nextInLine(c)
		switch {
		case c.head == nil:
			c.blocked, c.declined = 0, 0
			c.line = w.nextLine(c)
			if c.line == nil {
				return
			}
		case !c.head.promoted():
			return
		}
	}
}

func (w *walk) nextInLine(c *cursor) *job {
	if c.line == nil || c.declined >= mostDeclined {
		return nil
	}
	excluded, open := w.setLimits(c, c.line.tenant.headroom)
	if !open {
		return nil
	}
	var after *fittree.Key
	if c.head != nil {
		after = &c.head.position.order.Key
		fit := c.firstFit
		fitIsAhead := fit != nil && fit.position.line == c.line && after.Compare(fit.position.order.Key) < 0
		if fitIsAhead && !w.looksWide(c) {
			return fit // which spares a second search
		}
	}
	return c.line.order.Next(after, w.limits, excluded...)
}

func (w *walk) nextLine(c *cursor) *line {
	excluded, open := w.setLimits(c, nil)
	if !open {
		return nil
	}
	var after *fittree.Key
	if c.line != nil {
		after = &c.line.entry.Key
	}
	return c.class.lines.Next(after, w.limits, excluded...)
}

// setLimits sets the largest amounts that a cursor now looks for under some caps. It returns the amounts to pass over,
// and whether any job could be found.
func (w *walk) setLimits(c *cursor, headroom resource.Vector) (excluded [][]int64, open bool) {
	class, p := c.class, c.class.pool
	if w.looksWide(c) {
		w.limits = class.limits(w.limits[:0], w.node.capacity, p.slots, headroom)
		return c.neverFit, true
	}
	w.limits = class.limits(w.limits[:0], w.room, p.free, headroom)
	return c.notNow, w.room.Of(p.id) > 0
}

// looksWide reports whether a cursor meets jobs that do not fit yet.
func (w *walk) looksWide(c *cursor) bool {
	needsOneSlot := len(c.class.demand) == 1 && !c.class.gangs // it gets the next one without a reservation
	return w.wide && c.blocked < mostBlockedInLine && !needsOneSlot
}

// A competition is the queue that a node has to be valid for.
type competition struct {
	tasks int
	last  bool // whether no later job of the class will be asked
}

// competition counts a job's tasks with the tasks of the jobs that have been asked before it.
func (w *walk) competition(j *job) competition {
	if w.current == nil {
		return competition{tasks: j.pool.queued, last: true}
	}
	queued := &w.queued[slices.Index(w.node.pools, j.pool)]
	*queued += j.queued
	if lookahead, _ := j.pool.effort(); w.current.refusals >= lookahead {
		return competition{tasks: j.pool.queued, last: true} // it speaks for all that are behind it
	}
	return competition{tasks: *queued}
}
