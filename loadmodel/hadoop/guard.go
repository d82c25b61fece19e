package hadoop

import (
	"cmp"
	"errors"
	"fmt"
)

var (
	errContainers   = errors.New("it runs containers")
	errNotTakenBack = errors.New("not every NameNode has taken it back yet")
	errNoDataNode   = errors.New("not every nameservice of HDFS reports a live DataNode of that name as " + normal)
)

// A sleepGuard judges sleeps, given the marks that the snapshot had when the guard was made.
type sleepGuard struct {
	*snapshot
	config       Config
	awake        coverage
	stores       []storage
	minDataNodes int
}

func (a *Actuator) newSleepGuard(s *snapshot) *sleepGuard {
	return &sleepGuard{
		snapshot:     s,
		config:       a.config,
		awake:        s.coverage(false),
		stores:       s.storage(),
		minDataNodes: a.minDataNodes.at(a.client.now()),
	}
}

// check says why a RUNNING node must not begin to sleep. Lasting reasons come first.
func (g *sleepGuard) check(host string) error {
	return cmp.Or(
		g.offLimits[host],
		g.essential[host],
		g.awake.unmatched(g.profile(host), 1),
		g.checkHDFS(host),
		g.yarnBusy,
		checkIdle(g.config, g.yarn[host]),
	)
}

func (g *sleepGuard) checkHDFS(host string) error {
	if g.config.Power == nil {
		return nil
	}
	phase := g.marks[host].phase
	if phase != inService && phase != starting {
		return errNotTakenBack // one that has not heard of the wake would release the node at once
	}
	if g.hdfsErr != nil {
		return fmt.Errorf("HDFS has not answered: %w", g.hdfsErr)
	}
	return cmp.Or(g.layoutErr, g.checkStorage(host), g.hdfs.checkHealthy(), g.hdfsBusy)
}

func (g *sleepGuard) checkStorage(host string) error {
	if !g.hdfs.all(host, normal) {
		return errNoDataNode
	}
	for _, store := range g.stores {
		if err := store.checkWithout(host, g.minDataNodes); err != nil {
			return err
		}
	}
	return nil
}

// checkIdle returns an error for a node whose work a ResourceManager that starts during the refresh would kill,
// unless the user has accepted such losses.
func checkIdle(config Config, node nodeManager) error {
	if config.Grace == 0 && node.containers > 0 {
		return errContainers
	}
	return nil
}
