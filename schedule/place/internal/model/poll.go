package model

// workPerPoll is how many looks at a node take long enough that reading the clock costs little beside them.
const workPerPoll = 1 << 14

// A Poll asks whether to stop, once for a fixed amount of work. Work that is less than that is never stopped.
type Poll struct {
	Stop func() bool // nil never stops

	work    int
	stopped bool
}

// Count notes some work, in looks at a node.
func (p *Poll) Count(work int) { p.work += work }

// Stopped reports whether Stop has said so.
func (p *Poll) Stopped() bool {
	for p.work >= workPerPoll && !p.stopped {
		p.work -= workPerPoll
		p.stopped = p.Stop != nil && p.Stop()
	}
	return p.stopped
}
