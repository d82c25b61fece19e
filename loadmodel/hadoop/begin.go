package hadoop

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/invalid"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// wellFormed returns the sleeps and wakes of plain host names. The error describes
// the other decisions, Hold apart.
func wellFormed(decisions []loadmodel.Decision) ([]loadmodel.Decision, error) {
	var actions []loadmodel.Decision
	var errs []error
	for _, d := range decisions {
		switch d.Action {
		case loadmodel.Hold:
		case loadmodel.Sleep, loadmodel.Wake:
			if err := remote.CheckHost(d.Node); err != nil {
				errs = append(errs, err)
			} else {
				actions = append(actions, d)
			}
		default:
			errs = append(errs, invalid.Errorf("Action is %v, want Hold, Sleep or Wake", d.Action))
		}
	}
	return actions, errors.Join(errs...)
}

// begin returns the first phase of each action. The error describes those that it refuses.
func (a *Actuator) begin(file excludes, actions []loadmodel.Decision, seen survey) ([]entry, error) {
	var changes []entry
	var errs []error
	ours := file.byHost()
	note := func(e entry) {
		if e.phase != ours[e.host].phase {
			ours[e.host], changes = e, append(changes, e)
		}
	}
	// A wake may have been begun under other settings, or by an earlier release.
	for _, e := range file.ours {
		if e.phase == recalled || e.phase == booting {
			note(a.recall(e, seen))
		}
	}
	for _, d := range actions {
		e := ours[d.Node]
		e.host = d.Node
		var err error
		switch {
		case seen.barred[d.Node] != nil:
			err = seen.barred[d.Node]
		case d.Action == loadmodel.Wake && e.phase == back:
			err = seen.checkRunning(d) // we did not stop it, so it is not ours to start
		case d.Action == loadmodel.Wake:
			note(a.recall(e, seen))
		case !e.phase.leaving() && e.phase != asleep:
			if err = a.checkSleep(d, e, seen); err == nil {
				note(entry{host: d.Node, phase: excluded})
			}
		}
		errs = append(errs, err)
	}
	return changes, errors.Join(errs...)
}

// recall returns the entry with which a wake begins, or begins again. HDFS counts a
// silent DataNode as live for minutes, and on recommissioning one deletes the copies
// that were made of its blocks. So a host that may be off stays excluded.
func (a *Actuator) recall(e entry, seen survey) entry {
	switch {
	case a.config.Power == nil:
		return entry{host: e.host, phase: recalled}
	case e.phase == starting, e.phase == rejoining, e.phase == recalled && seen.yarn[e.host] == running:
		e.phase = rejoining
	case e.phase == recalled && seen.yarn == nil: // to be decided when YARN answers
	default:
		e.phase = booting
	}
	return e
}

func (a *Actuator) checkSleep(d loadmodel.Decision, e entry, seen survey) error {
	switch err := seen.checkRunning(d); {
	case err != nil:
		return err
	case seen.foreignDrain != "":
		return seen.putOff(d.Node)
	case a.config.Power == nil:
		return nil
	case e.phase != back && e.phase != starting:
		// A NameNode that has not heard of the wake would release the node at once.
		return fmt.Errorf("cannot sleep %s: not every NameNode has taken it back yet", d.Node)
	case !seen.hdfs.all(d.Node, normal):
		return fmt.Errorf("cannot sleep %s: not every nameservice of HDFS reports a live DataNode of that name as %s", d.Node, normal)
	}
	return nil
}

func (s survey) checkRunning(d loadmodel.Decision) error {
	switch state := s.yarn[d.Node]; {
	case s.yarn == nil:
		return fmt.Errorf("cannot %v %s: YARN has not answered", d.Action, d.Node)
	case state != running:
		return invalid.Errorf("cannot %v %s: YARN shows it as %s, not %s", d.Action, d.Node, cmp.Or(state, "unknown"), running)
	}
	return nil
}

func (s survey) putOff(host string) error {
	return fmt.Errorf("cannot sleep %s yet: a refresh would replace the time limit of the operator's drain of %s", host, s.foreignDrain)
}
