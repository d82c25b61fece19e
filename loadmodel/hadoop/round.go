package hadoop

import (
	"context"
	"errors"
	"slices"

	"github.com/metasched/metasched/loadmodel"
)

// A round is one call of ApplyAll. It asks the masters once, changes the marks, and acts on them.
type round struct {
	*snapshot
	actuator *Actuator
	client   *client
	config   Config

	// identity has the hosts that were asked for their addresses because they are about to leave, with any failure.
	identity map[string]error
	// unsaved has the changes to the marks that are not yet in the files.
	unsaved                      []mark
	yarnRefreshed, hdfsRefreshed bool
	errs                         []error
}

func (a *Actuator) apply(ctx context.Context, actions []loadmodel.Decision) error {
	files, err := readFiles(a.config)
	if err != nil {
		return err
	}
	if len(actions) == 0 && len(files.yarn.marks) == 0 {
		return nil
	}
	var hosts []string
	for _, d := range actions {
		hosts = append(hosts, d.Node)
	}
	moving := slices.DeleteFunc(slices.Clone(files.yarn.marks), func(m mark) bool { return m.phase == asleep })
	for _, m := range moving {
		hosts = append(hosts, m.host)
	}
	offLimits := a.client.readOperatorState(ctx, &snapshot{files: files}, hosts).offLimits

	// While all is at rest, remembered answers do: they can only begin a wake, which the next round takes further.
	atRest := !slices.ContainsFunc(hosts, func(host string) bool { return !isClaim(offLimits[host]) })
	r := &round{actuator: a, client: &a.client, config: a.config}
	if !atRest {
		r.refreshKnowledge(ctx, actions, moving, offLimits)
	}
	r.snapshot, err = r.client.takeSnapshot(ctx, hosts)
	if err != nil {
		return err
	}
	r.report(r.yarnErr, r.hdfsErr)

	r.review()
	r.begin(actions)
	if r.save(nil) && r.yarn != nil && !atRest {
		r.advance(ctx)
	}
	return errors.Join(r.errs...)
}

// refreshKnowledge sees to it that the snapshot has no remembered answer on which an act depends.
func (r *round) refreshKnowledge(
	ctx context.Context, actions []loadmodel.Decision, marks []mark, offLimits map[string]error,
) {
	c := r.client
	c.nodeManagers.forget()
	if r.config.Power == nil {
		return
	}
	if len(actions) > 0 {
		c.nameservices.forget()
	}
	c.hdfs.forget()
	view, _ := c.reportHDFS(ctx) // the snapshot gets the error

	var leaving []string
	for _, m := range marks {
		released := m.phase == draining && view.all(m.host, decommissioned)
		if released && offLimits[m.host] == nil && view.checkHealthy() == nil {
			leaving = append(leaving, m.host)
		}
	}
	if len(leaving) > 0 {
		// A drain takes hours. Power must not go without the word of a nameservice or master added meanwhile.
		c.nameservices.forget()
		c.hdfs.forget()
		c.yarnSettings.forget()
		c.layout.forget()
		_, _ = c.readLayout(ctx) // now, so that the report is the newer; the snapshot gets the error
	}
	for _, d := range actions {
		if d.Action == loadmodel.Sleep && offLimits[d.Node] == nil && view.all(d.Node, normal) {
			leaving = append(leaving, d.Node)
		}
	}
	r.identity = c.askAddresses(ctx, leaving)
}

func (r *round) report(errs ...error) { r.errs = append(r.errs, errs...) }

// change gives a host another mark.
func (r *round) change(m mark) {
	old := r.marks[m.host]
	if m.phase == old.phase && m.contacts == old.contacts {
		return
	}
	r.unsaved = append(r.unsaved, m)
	r.marks[m.host] = m
	if m.phase == inService {
		delete(r.marks, m.host)
	}
}

// save writes the changes to the files, and reports whether it could. It notes if the operator has saved a file
// since the snapshot.
func (r *round) save(listInYARN map[string]bool) bool {
	files, err := writeMarks(r.config, r.unsaved, listInYARN)
	if err != nil {
		r.report(err)
		return false
	}
	r.unsaved = nil
	if files.yarn.operatorText != r.files.yarn.operatorText {
		r.yarnBusy = errJustEdited
	}
	if files.hdfs.operatorText != r.files.hdfs.operatorText {
		r.hdfsBusy = errJustEdited
	}
	r.files = files
	return true
}

var errJustEdited = errors.New("a refresh would apply what the operator has just saved")

// ownMarks returns the marks of the hosts that may be touched, in the file's order. It leaves out new hosts until
// their marks are saved.
func (r *round) ownMarks() []mark {
	var marks []mark
	for _, saved := range r.files.yarn.marks {
		m := r.marks[saved.host]
		if m.phase != inService && r.offLimits[m.host] == nil {
			marks = append(marks, m)
		}
	}
	return marks
}
