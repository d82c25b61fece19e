package hadoop

import (
	"cmp"
	"fmt"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// begin gives each action its first phase, or reports why it is refused.
func (r *round) begin(actions []loadmodel.Decision) {
	for _, d := range actions {
		m := r.marks[d.Node]
		switch {
		case r.offLimits[d.Node] != nil:
			r.report(r.offLimits[d.Node])
		case d.Action == loadmodel.Wake && m.phase == inService:
			r.report(r.checkRunning(d)) // we did not stop it, so it is not ours to start
		case d.Action == loadmodel.Wake:
			r.beginWake(m)
		case !m.phase.leaving() && m.phase != asleep:
			r.report(r.beginSleep(d))
		}
	}
}

func (r *round) beginSleep(d loadmodel.Decision) error {
	if err := r.checkRunning(d); err != nil {
		return err
	}
	// The guard is made anew, so that it counts the sleeps that this round has begun.
	if err := cmp.Or(r.actuator.newSleepGuard(r.snapshot).check(d.Node), r.identity[d.Node]); err != nil {
		return fmt.Errorf("cannot sleep %s: %w", d.Node, err)
	}
	r.change(mark{host: d.Node, phase: stopping, profile: r.profile(d.Node)})
	return nil
}

func (r *round) checkRunning(d loadmodel.Decision) error {
	state := cmp.Or(r.yarn[d.Node].state, "unknown")
	switch {
	case r.yarn == nil:
		return fmt.Errorf("cannot %v %s: YARN has not answered", d.Action, d.Node)
	case state != running:
		return invalid.Errorf("cannot %v %s: YARN shows it as %s, not %s", d.Action, d.Node, state, running)
	}
	return nil
}

// beginWake also begins a wake again. HDFS counts a silent DataNode as live for minutes, and on recommissioning one
// deletes the copies that were made of its blocks. So a host that may be off stays out of HDFS.
func (r *round) beginWake(m mark) {
	atWork := m.phase == recalled && r.yarn[m.host].state == running
	switch {
	case r.config.Power == nil:
		r.change(m.in(recalled))
	case m.phase == stopping, m.phase == rejoining, m.phase == starting, atWork:
		r.change(m.in(rejoining))
	case m.phase == recalled && r.yarn == nil: // to be decided when YARN answers
	default:
		r.change(m.in(booting))
	}
}
