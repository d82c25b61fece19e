package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// step returns the node's next mark, which may come with an error. It changes nothing in the round, so the steps of
// several nodes may run at once.
func (r *round) step(ctx context.Context, m mark) (mark, error) {
	next := m
	var err error
	switch {
	case m.phase == excluded && r.hdfsRefreshed:
		next = m.in(draining)
	case m.phase == draining:
		next, err = r.powerOff(ctx, m)
	case m.phase == booting:
		next, err = r.boot(ctx, m)
	case m.phase.returning():
		next, err = r.rejoin(ctx, m)
	}
	return next, errors.Join(r.checkHeeded(m), err)
}

func (r *round) checkHeeded(m mark) error {
	var errs []error
	if m.phase == starting && r.needsYARNRefresh(m) {
		errs = append(errs, fmt.Errorf("YARN still shows %s as %s after a refresh: "+
			"does the active ResourceManager read ExcludeFile?", m.host, decommissioning))
	}
	if where := r.unheededByHDFS(m); where != "" {
		errs = append(errs, fmt.Errorf("%s has not changed the status of %s after a refresh: "+
			"does every NameNode read Power.HDFSExcludeFile?", where, m.host))
	}
	return errors.Join(errs...)
}

// powerOff does nothing until every nameservice has let the node go.
func (r *round) powerOff(ctx context.Context, m mark) (mark, error) {
	if !r.hdfs.all(m.host, decommissioned) {
		return m, nil
	}
	identityErr, asked := r.identity[m.host]
	if err := cmp.Or(r.hdfs.checkHealthy(), r.layoutErr, identityErr); err != nil {
		return m, fmt.Errorf("leaving %s on for now: %w", m.host, err)
	}
	if !asked { // it was let go only after the round had begun
		return m, nil
	}
	if err := r.client.switchPower(ctx, m.host, false); err != nil {
		return m, err
	}
	return m.in(asleep), nil
}

// boot ends when the host answers and HDFS has heard from it, both in one round.
func (r *round) boot(ctx context.Context, m mark) (mark, error) {
	next, err := r.startDataNode(ctx, m)
	if err == nil && r.hdfs.heardFrom(m) {
		next.phase = rejoining
	}
	return next, err
}

// rejoin starts the daemons that are missing, even if a master could not be refreshed. YARN has usually forgotten a
// sleeping node by then, and if not, it only shuts the NodeManager down again.
func (r *round) rejoin(ctx context.Context, m mark) (mark, error) {
	state := r.yarn[m.host].state
	dataNodeUp := r.config.Power == nil || r.hdfs.heardFrom(m)
	if m.phase == starting && state == running && dataNodeUp && r.unheededByHDFS(m) == "" {
		return m.in(inService), nil
	}
	yarnKnows := r.yarnRefreshed || state == running
	hdfsKnows := r.hdfsRefreshed || r.config.Power == nil
	if yarnKnows && hdfsKnows {
		m.phase = starting
	}
	var dataErr, nodeErr error
	if !dataNodeUp {
		m, dataErr = r.startDataNode(ctx, m)
	}
	if state != running && state != decommissioning {
		nodeErr = r.client.startDaemon(ctx, m.host, r.config.YARN, "nodemanager")
	}
	if nodeErr != nil {
		m = unanswered(ctx, m)
	}
	return m, errors.Join(dataErr, nodeErr)
}

// startDataNode notes HDFS's last contacts when the host first answers, so that a later one can be told.
func (r *round) startDataNode(ctx context.Context, m mark) (mark, error) {
	err := r.client.startDaemon(ctx, m.host, r.config.Power.HDFS, "datanode")
	switch {
	case err != nil:
		return unanswered(ctx, m), err
	case m.contacts == "":
		m.contacts = r.hdfs.contacts(m.host)
	case r.hdfs != nil && !r.hdfs.heardFrom(m):
		return m, fmt.Errorf("the datanode of %s is started, but not every nameservice has heard from it yet", m.host)
	}
	return m, nil
}

// unanswered has a host switched on again, unless it is the round that ran out of time.
func unanswered(ctx context.Context, m mark) mark {
	if ctx.Err() == nil {
		m.contacts = ""
	}
	return m
}
