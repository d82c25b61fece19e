package model

// workPerPoll takes about a tenth of a millisecond, so reading the clock costs little beside it.
const workPerPoll = 1 << 16

// A Poll asks whether to stop, once for a fixed amount of work. Work that is less than that is never stopped.
type Poll struct {
	Stop func() bool // nil never stops

	work, polled int64
	stopped      bool
}

// Count notes some work, in looks at whether a node has room.
func (p *Poll) Count(work int) { p.work += int64(work) }

// Work returns all the work so far.
func (p *Poll) Work() int64 { return p.work }

// Stopped reports whether Stop has said so.
func (p *Poll) Stopped() bool {
	for p.work-p.polled >= workPerPoll && !p.stopped {
		p.polled += workPerPoll
		p.stopped = p.Stop != nil && p.Stop()
	}
	return p.stopped
}
