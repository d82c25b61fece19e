package hadoop

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// review changes the marks that the snapshot alone decides: it moves sleeps on, gives up those that are no longer
// safe, and wakes the nodes that the cluster cannot do without.
func (r *round) review() {
	for _, m := range r.ownMarks() {
		switch {
		case m.phase == recalled || m.phase == booting:
			r.beginWake(m) // it may have been begun under other settings, or by an earlier release
		case r.yarn == nil:
		case m.phase == asleep && r.yarn[m.host].registered():
			r.wakeUnasked(m, errors.New("its NodeManager has been started"))
		case m.phase == asleep && r.hdfs.all(m.host, normal):
			r.change(m.in(stopping)) // it fell asleep without Power, so HDFS has yet to be checked
		case m.phase.leaving():
			r.reviewSleep(m)
		}
	}
	r.wakeForHDFS()
	r.wakeUnmatched()
}

func (r *round) wakeUnasked(m mark, reason error) {
	r.beginWake(m)
	if m.phase == asleep {
		r.report(fmt.Errorf("waking %s: %w", m.host, reason))
	} else {
		r.report(fmt.Errorf("giving up the sleep of %s: %w", m.host, reason))
	}
}

func (r *round) reviewSleep(m mark) {
	node := r.yarn[m.host]
	reason := r.essential[m.host]
	if where := r.hdfs.find(m.host, dataNode.dead); where != "" {
		// Once back it could show as live and decommissioned, with none of its blocks copied.
		reason = fmt.Errorf("%s reports its DataNode as dead", where)
	}
	if node.registered() {
		reason = cmp.Or(reason, checkIdle(r.config, node))
	}
	if node.undrained() {
		reason = cmp.Or(reason, r.yarnBusy)
	}
	if m.phase == stopping && node.state == "" {
		reason = errors.New("the ResourceManager has restarted, and may not have heard from it yet")
	}
	switch {
	case reason != nil:
		r.wakeUnasked(m, reason)
	case node.registered():
		// Having no containers is not enough: the node may still serve map output.
		r.change(m.in(stopping))
		if node.undrained() && m.phase == stopping {
			r.report(fmt.Errorf("YARN still shows %s as %s: has the ResourceManager restarted, or does it read "+
				"another exclude file?", m.host, node.state))
		}
	case r.config.Power == nil:
		r.change(m.in(asleep))
	case m.phase == stopping:
		r.leaveHDFS(m)
	}
}

// leaveHDFS checks the room again, since YARN may have taken long to let the node go.
func (r *round) leaveHDFS(m mark) {
	if r.hdfs == nil {
		return
	}
	if err := cmp.Or(r.layoutErr, r.hdfsBusy); err != nil {
		r.report(fmt.Errorf("%s cannot leave HDFS yet: %w", m.host, err))
		return
	}
	if r.hdfs.find(m.host, dataNode.outOfService) != "" { // an earlier release began both drains at once
		r.change(m.in(excluded))
		return
	}
	others := r.clone()
	delete(others.marks, m.host)
	if err := r.actuator.newSleepGuard(others).checkStorage(m.host); err != nil {
		r.wakeUnasked(m, err)
		return
	}
	r.change(m.in(excluded))
}

// reliefInterval is the time that woken DataNodes get to boot and to relieve HDFS, before more are woken.
const reliefInterval = 5 * time.Minute

// wakeForHDFS gives up every sleep under way if HDFS is short of DataNodes, and wakes as many more as it needs.
func (r *round) wakeForHDFS() {
	a := r.actuator
	now := r.client.now()
	var needed, staying int
	var reason error
	for _, store := range r.storage() {
		staying = max(staying, len(store.staying))
		count, why := store.shortage()
		if count > needed {
			needed, reason = count, why
		}
	}
	stalled := needed == 0 && r.hdfs != nil && r.client.replication.stalled
	if stalled {
		needed, reason = 1, errors.New("HDFS has blocks that stay under-replicated")
	}
	if needed == 0 {
		return
	}

	var chosen, sleepers []mark
	for _, m := range r.ownMarks() {
		if m.phase.leaving() {
			chosen = append(chosen, m)
		} else if m.phase == asleep {
			sleepers = append(sleepers, m)
		}
	}
	if needed > len(chosen) && now.Sub(a.wokeForHDFS) >= reliefInterval {
		chosen = append(chosen, sleepers[:min(len(sleepers), needed-len(chosen))]...)
	}
	if len(chosen) == 0 {
		return
	}
	a.wokeForHDFS = now
	if stalled {
		a.minDataNodes = learnedMinimum{count: staying + 1, until: now.Add(learnedMinimumLife)}
	}
	for _, m := range chosen {
		r.wakeUnasked(m, reason)
	}
}

// wakeUnmatched replaces the last node of a label or size, if it has failed or the operator has taken it.
func (r *round) wakeUnmatched() {
	if r.yarn == nil {
		return
	}
	awake := r.coverage(true)
	for _, m := range r.ownMarks() {
		if m.phase.waking() {
			continue
		}
		if reason := awake.unmatched(r.profile(m.host), 0); reason != nil {
			r.wakeUnasked(m, reason)
			awake.add(r.profile(m.host))
		}
	}
}
