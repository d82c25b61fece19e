package hadoop

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// The shares of a DataNode's disks that may be in use, by HDFS or anything else. At 90%, YARN by default calls a node
// unhealthy and kills its containers.
const (
	maxFillAfterSleep = 0.80
	fillThatWakes     = 0.85
)

// room returns the bytes that the DataNode can take before it is filled to the given share.
func (d dataNode) room(fill float64) float64 {
	return float64(d.remaining) - (1-fill)*float64(d.capacity)
}

// storage is one nameservice as it will be once the sleeps under way have finished.
type storage struct {
	report
	// staying has the DataNodes that remain in service, those with least room first.
	staying []dataNode
	// toCopy is the bytes on the DataNodes that are leaving. What they have copied already counts again.
	toCopy float64
	// width is the most DataNodes that one block needs, as far as the configuration tells.
	width int
}

func newStorage(r report, marks map[string]mark, l layout) storage {
	s := storage{report: r, width: max(1, l.replication)}
	for host, nodes := range r.hosts {
		phase := marks[host].phase
		for _, d := range nodes {
			switch {
			case !d.live || d.status == decommissioned:
			case d.status == normal && !phase.leaving() && !phase.outOfHDFS():
				s.staying = append(s.staying, d)
			default:
				s.toCopy += float64(d.used)
			}
		}
	}
	slices.SortFunc(s.staying, func(a, b dataNode) int {
		return cmp.Or(cmp.Compare(a.room(maxFillAfterSleep), b.room(maxFillAfterSleep)), cmp.Compare(a.host, b.host))
	})

	// Hadoop 3 enables a policy of width 9 even on a smaller cluster, which cannot be using it.
	clusterSize := len(marks)
	for _, d := range s.staying {
		if marks[d.host].phase == inService {
			clusterSize++
		}
	}
	for _, width := range l.policyWidths {
		if width <= clusterSize {
			s.width = max(s.width, width)
		}
	}
	return s
}

// checkWithout returns an error unless the other DataNodes can hold what the host does.
func (s storage) checkWithout(host string, minDataNodes int) error {
	others := len(s.staying) - len(s.hosts[host])
	switch {
	case others < s.width:
		return fmt.Errorf("%s needs %d DataNodes for a block's replicas or erasure coding", s.name, s.width)
	case others < minDataNodes:
		return fmt.Errorf("blocks have lacked replicas with fewer than %d DataNodes", minDataNodes)
	}
	toCopy := s.toCopy
	for _, d := range s.hosts[host] {
		toCopy += float64(d.used)
	}
	// HDFS spreads the copies evenly, whatever the size of a disk, over the DataNodes that lack the block.
	share := toCopy / float64(others-(s.width-1))
	tightest := s.staying[slices.IndexFunc(s.staying, func(d dataNode) bool { return d.host != host })]
	switch {
	case tightest.capacity <= 0:
		return fmt.Errorf("%s reports no capacity for %s", s.name, tightest.host)
	case tightest.room(maxFillAfterSleep) < share:
		return fmt.Errorf("its blocks could fill the disks of %s beyond %v%%", tightest.host, 100*maxFillAfterSleep)
	}
	return nil
}

// shortage returns how many more DataNodes the nameservice needs, and why.
func (s storage) shortage() (int, error) {
	if s.safeMode { // the DataNodes are still registering
		return 0, nil
	}
	full := slices.DeleteFunc(slices.Clone(s.staying), func(d dataNode) bool { return d.room(fillThatWakes) >= 0 })
	missing := s.width - len(s.staying)
	switch {
	case missing > len(full):
		return missing, fmt.Errorf("%s has fewer than the %d DataNodes that a block needs", s.name, s.width)
	case len(full) > 0:
		return len(full), fmt.Errorf("the disks of %s are over %v%% full", full[0].host, 100*fillThatWakes)
	}
	return 0, nil
}

// stallTime is how long the count of under-replicated blocks may fail to fall.
const stallTime = 5 * time.Minute

// replicationProgress notices blocks that HDFS cannot replicate with the DataNodes that it has. No cheap command
// gives the largest replication factor of any file, or the racks and policies that files need.
type replicationProgress struct {
	lowest  int64 // count of under-replicated blocks since it was last 0
	since   time.Time
	stalled bool
}

func (p *replicationProgress) observe(view hdfsView, now time.Time) {
	var count int64
	var busy bool
	for _, r := range view {
		count += r.underReplicated
		busy = busy || r.safeMode
		for _, nodes := range r.hosts {
			busy = busy || slices.ContainsFunc(nodes, func(d dataNode) bool { return d.live && d.status == copying })
		}
	}
	if busy || p.lowest == 0 || count < p.lowest {
		p.lowest = count
		p.since = now
	}
	p.stalled = now.Sub(p.since) >= stallTime
}

// A learnedMinimum keeps a sleep that failed from being tried again at once.
type learnedMinimum struct {
	count int
	until time.Time
}

const learnedMinimumLife = 24 * time.Hour

func (m learnedMinimum) at(now time.Time) int {
	if now.Before(m.until) {
		return m.count
	}
	return 0
}
