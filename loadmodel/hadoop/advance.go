package hadoop

import (
	"context"
	"fmt"
	"slices"

	"github.com/metasched/metasched/internal/command"
)

// advance refreshes the masters if need be, and takes each node in transition one phase further if it can. The nodes
// go concurrently, so that a host that does not answer holds up few others.
func (r *round) advance(ctx context.Context) {
	for _, m := range r.files.yarn.marks {
		if m.phase != asleep && !isClaim(r.offLimits[m.host]) {
			r.report(r.offLimits[m.host])
		}
	}
	moving := slices.DeleteFunc(r.ownMarks(), func(m mark) bool { return m.phase == asleep })
	r.refreshYARN(ctx, moving)
	r.refreshHDFS(ctx, moving)

	// Every host is switched on before ssh waits for any, so that all boot together.
	errs := make([]error, len(moving))
	command.Each(len(moving), r.config.Parallel, func(i int) {
		m := moving[i]
		if r.config.Power != nil && m.phase.waking() && m.contacts == "" {
			errs[i] = r.client.switchPower(ctx, m.host, true)
		}
	})
	r.report(errs...)

	next := make([]mark, len(moving))
	command.Each(len(moving), r.config.Parallel, func(i int) { next[i], errs[i] = r.step(ctx, moving[i]) })
	r.report(errs...)
	for _, m := range next {
		r.change(m)
	}
	r.save(nil)
}

// needsYARNRefresh is also true where an earlier refresh has had no effect, as when the master reads another file.
func (r *round) needsYARNRefresh(m mark) bool {
	node := r.yarn[m.host]
	switch m.phase {
	case stopping:
		return node.undrained()
	case rejoining, recalled:
		return node.state != running
	case starting:
		return node.state == decommissioning
	}
	return false
}

// refreshYARN lists the nodes that are to stop for just the length of the command. See [writeMarks].
func (r *round) refreshYARN(ctx context.Context, moving []mark) {
	first := slices.IndexFunc(moving, r.needsYARNRefresh)
	if first < 0 {
		return
	}
	if r.yarnBusy == nil {
		toStop := map[string]bool{}
		for _, m := range moving {
			toStop[m.host] = m.phase == stopping
		}
		defer r.save(nil)
		if !r.save(toStop) {
			return
		}
	}
	if r.yarnBusy != nil { // saving may have shown an edit
		r.report(fmt.Errorf("not refreshing YARN for %s: %w", moving[first].host, r.yarnBusy))
		return
	}
	err := r.client.refreshYARN(ctx)
	r.report(err)
	r.yarnRefreshed = err == nil
}

// unheededByHDFS names a nameservice on which an earlier refresh has had no effect, or returns "".
func (r *round) unheededByHDFS(m mark) string {
	switch m.phase {
	case draining:
		return r.hdfs.find(m.host, dataNode.inService)
	case starting:
		return r.hdfs.find(m.host, dataNode.outOfService)
	}
	return ""
}

func (r *round) refreshHDFS(ctx context.Context, moving []mark) {
	first := slices.IndexFunc(moving, func(m mark) bool {
		return m.phase == excluded || m.phase == rejoining || r.unheededByHDFS(m) != ""
	})
	if first < 0 || r.hdfs == nil || !r.save(nil) {
		return
	}
	if r.hdfsBusy != nil {
		r.report(fmt.Errorf("not refreshing HDFS for %s: %w", moving[first].host, r.hdfsBusy))
		return
	}
	_, err := r.client.onEveryNameservice(ctx, "dfsadmin", "-refreshNodes")
	r.report(err)
	r.hdfsRefreshed = err == nil
}
