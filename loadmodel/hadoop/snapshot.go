package hadoop

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// A snapshot is the cluster at one time. What could not be learned is left unset, and holds up only the steps that
// depend on it.
type snapshot struct {
	files excludeFiles
	marks map[string]mark

	yarn    nodeManagers
	yarnErr error
	operatorState

	// The rest is set only with Power.
	hdfs    hdfsView
	hdfsErr error
	layout  layout
	// essential says why, for each host that must not be switched off.
	essential map[string]error
	// layoutErr is set if layout or essential is not known.
	layoutErr error
}

// takeSnapshot uses the answers that the client remembers. It asks YARN last, to leave the least time for a
// container or a drain to start unseen before a refresh. The error is from reading the files.
func (c *client) takeSnapshot(ctx context.Context, furtherHosts []string) (*snapshot, error) {
	s := new(snapshot)
	if c.config.Power != nil {
		s.hdfs, s.hdfsErr = c.reportHDFS(ctx)
	}
	if s.hdfs != nil {
		s.layout, s.layoutErr = c.readLayout(ctx)
	}
	s.yarn, s.yarnErr = c.listNodeManagers(ctx)

	var err error
	s.files, err = readFiles(c.config)
	if err != nil {
		return nil, err
	}
	s.marks = s.files.yarn.byHost()
	hosts := slices.AppendSeq(slices.Clone(furtherHosts), maps.Keys(s.marks))
	for host, node := range s.yarn {
		if node.registered() {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)

	s.operatorState = c.readOperatorState(ctx, s, hosts)
	if s.hdfs != nil && s.layoutErr == nil {
		s.essential, s.layoutErr = c.findEssentialHosts(ctx, hosts, s.layout.masters, s.hdfs)
	}
	if s.layoutErr != nil {
		s.layoutErr = fmt.Errorf("cannot tell which hosts HDFS and the masters need: %w", s.layoutErr)
	}
	return s, nil
}

// clone returns a snapshot whose marks may be changed.
func (s *snapshot) clone() *snapshot {
	clone := *s
	clone.marks = maps.Clone(s.marks)
	return &clone
}

// profile returns what a node offers when it is in service. YARN shrinks a draining node to its allocation.
func (s *snapshot) profile(host string) profile {
	node, m := s.yarn[host], s.marks[host]
	switch {
	case node.state == running:
		return node.profile
	case m.size != nil:
		return m.profile
	}
	return profile{labels: node.labels}
}

// coverage sums up the nodes that work and are not leaving, and with waking also those that soon will.
func (s *snapshot) coverage(waking bool) coverage {
	c := newCoverage()
	for host, node := range s.yarn {
		phase := s.marks[host].phase
		staying := phase == inService || phase.waking()
		if node.state == running && staying && !isClaim(s.offLimits[host]) {
			c.add(node.profile)
		}
	}
	for host, m := range s.marks {
		if waking && m.phase.waking() && s.yarn[host].state != running && !isClaim(s.offLimits[host]) {
			c.add(s.profile(host))
		}
	}
	return c
}

func (s *snapshot) storage() []storage {
	all := make([]storage, len(s.hdfs))
	for i, r := range s.hdfs {
		all[i] = newStorage(r, s.marks, s.layout)
	}
	return all
}
