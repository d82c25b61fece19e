package hadoop

import (
	"context"
	"errors"
	"slices"

	"github.com/metasched/metasched/internal/command"
)

// advance takes each node in transition one phase further if it can. The nodes
// go concurrently, so that a host that does not answer holds up few others.
func (a *Actuator) advance(ctx context.Context, file excludes, seen survey) error {
	var moving []entry
	var errs []error
	for _, e := range file.ours {
		switch reason := seen.barred[e.host]; {
		case e.phase == asleep || claimed(reason):
		case reason != nil:
			errs = append(errs, reason)
		default:
			moving = append(moving, e)
		}
	}
	var yarnErr, hdfsErr error
	seen.yarnRefreshed, yarnErr = a.updateYARN(ctx, moving, seen)
	seen.hdfsRefreshed, hdfsErr = a.updateHDFS(ctx, file, moving, seen)

	// Every host is switched on before ssh waits for any, so that all boot together.
	powerErrs := make([]error, len(moving))
	command.Each(len(moving), a.config.Parallel, func(i int) {
		if e, power := moving[i], a.config.Power; power != nil && e.phase.waking() && e.contacts == "" {
			powerErrs[i] = a.switchPower(ctx, "on", power.On, e.host)
		}
	})
	next, stepErrs := make([]entry, len(moving)), make([]error, len(moving))
	command.Each(len(moving), a.config.Parallel, func(i int) { next[i], stepErrs[i] = a.step(ctx, moving[i], seen) })
	return errors.Join(slices.Concat(errs, []error{yarnErr, hdfsErr, a.record(moving, next)}, powerErrs, stepErrs)...)
}

// awaitsRefresh is true of the phases whose change to the files the masters have yet to read.
func (p phase) awaitsRefresh() bool { return p == excluded || p == recalled || p == rejoining }

// updateYARN refreshes YARN if a node needs it, and reports whether it did.
func (a *Actuator) updateYARN(ctx context.Context, moving []entry, seen survey) (bool, error) {
	needy := slices.DeleteFunc(slices.Clone(moving), func(e entry) bool { return !e.phase.awaitsRefresh() && !seen.unheededByYARN(e) })
	limit := a.config.Grace
	switch {
	case len(needy) == 0:
		return false, nil
	case seen.foreignDrain == "":
	case slices.ContainsFunc(needy, func(e entry) bool { return e.phase.waking() }):
		// A wake cannot wait, and YARN does not tell the operator's limit. A longer one kills no work.
		limit = maxGrace
	default:
		return false, seen.putOff(needy[0].host)
	}
	err := a.refreshYARN(ctx, limit)
	return err == nil, err
}

// updateHDFS is updateYARN for HDFS. Without Power there is nothing to wait for.
func (a *Actuator) updateHDFS(ctx context.Context, file excludes, moving []entry, seen survey) (bool, error) {
	if a.config.Power == nil {
		return true, nil
	}
	if !slices.ContainsFunc(moving, func(e entry) bool { return e.phase.awaitsRefresh() || seen.unheededByHDFS(e) != "" }) {
		return false, nil
	}
	err := a.mirror(file)
	if err == nil {
		_, err = a.dfsadmin(ctx, "-refreshNodes")
	}
	return err == nil, err
}

// record writes the entries that have changed to both files.
func (a *Actuator) record(moving, next []entry) error {
	var changes []entry
	for i, e := range next {
		if e != moving[i] {
			changes = append(changes, e)
		}
	}
	file, err := editExcludes(a.config.ExcludeFile, func(x *excludes) { x.set(changes...) })
	if err != nil || a.config.Power == nil {
		return err
	}
	return a.mirror(file)
}

// mirror copies our entries from YARN's file to HDFS's, which may be the same file.
func (a *Actuator) mirror(yarn excludes) error {
	_, err := editExcludes(a.config.Power.HDFSExcludeFile, func(x *excludes) { x.ours = append(x.strays(yarn), yarn.ours...) })
	return err
}
