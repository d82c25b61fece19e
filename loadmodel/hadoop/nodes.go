package hadoop

import (
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// A listing is the nodes that the controller is shown.
type listing struct {
	time     time.Time
	hosts    []string
	nodes    map[string]listedNode
	snapshot *snapshot
}

type listedNode struct {
	state     loadmodel.State
	allocated resources
	profile
}

// Nodes lists the nodes that this package is draining, keeping asleep or waking, longest in that state first, and
// then the other RUNNING nodes by name. It leaves out those that the operator has excluded, those that are lost or
// unhealthy, and those whose name is not a plain host name or address.
//
// Capacity is in vcores and MiB, with further resources under YARN's names, such as "yarn.io/gpu". Partitions holds
// the node's labels. KeepAwake is set where a sleep would be refused, going by a report of HDFS that may be a minute
// old. A node that an earlier release put to sleep is taken to have the most memory and vcores of any other.
func (a *Actuator) Nodes(ctx context.Context) ([]loadmodel.Node, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.list(ctx); err != nil {
		return nil, prefixed(err)
	}
	keptAwake := a.keptAwake(nil)
	var nodes []loadmodel.Node
	for _, host := range a.listing.hosts {
		node := a.listing.nodes[host]
		nodes = append(nodes, loadmodel.Node{
			Name:       host,
			State:      node.state,
			KeepAwake:  keptAwake[host] != "",
			Capacity:   node.size.forController(),
			Partitions: slices.Clone(node.labels),
		})
	}
	return nodes, nil
}

// KeptAwake says why, for each node that [Actuator.Nodes] last listed with KeepAwake. The wording may change.
//
// A dry run names the active nodes that it pretends are asleep. They are judged in turn, and the rest as if those
// that may sleep were leaving.
func (a *Actuator) KeptAwake(pretendedAsleep ...string) map[string]string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.listing.snapshot == nil {
		return nil
	}
	return a.keptAwake(pretendedAsleep)
}

func (a *Actuator) keptAwake(pretendedAsleep []string) map[string]string {
	s := a.listing.snapshot.clone()
	guard := a.newSleepGuard(s)
	for _, host := range pretendedAsleep {
		if a.listing.nodes[host].state == loadmodel.Active && guard.check(host) == nil {
			s.marks[host] = mark{host: host, phase: stopping}
			guard = a.newSleepGuard(s)
		}
	}
	reasons := map[string]string{}
	for host, node := range a.listing.nodes {
		if node.state != loadmodel.Active || s.marks[host].phase == stopping {
			continue
		}
		if reason := guard.check(host); reason != nil {
			reasons[host] = reason.Error()
		}
	}
	return reasons
}

// list brings a.listing up to date.
func (a *Actuator) list(ctx context.Context) error {
	if err := a.config.check(); err != nil { // the Actuator was not made by New
		return err
	}
	a.client.nodeManagers.forget()
	s, err := a.client.takeSnapshot(ctx, nil)
	if err != nil {
		return err
	}
	if s.yarnErr != nil {
		return s.yarnErr
	}
	var hosts []string
	for _, m := range s.files.yarn.marks {
		hosts = append(hosts, m.host)
	}
	for _, host := range s.yarn.hosts() {
		if s.yarn[host].state == running && s.marks[host].phase == inService && remote.CheckHost(host) == nil {
			hosts = append(hosts, host)
		}
	}
	// A node that could not be looked up stays, since it still carries load.
	hosts = slices.DeleteFunc(hosts, func(host string) bool { return isClaim(s.offLimits[host]) })

	a.listing = listing{time: a.client.now(), hosts: hosts, nodes: map[string]listedNode{}, snapshot: s}
	largest := s.coverage(false).largest
	assumedSize := resources{}.with(memory, largest[memory]).with(vcores, largest[vcores])
	for _, host := range hosts {
		node := listedNode{state: a.stateOf(s, host), allocated: s.yarn[host].allocated, profile: s.profile(host)}
		if node.size == nil && s.yarn[host].state != running {
			node.size = assumedSize
		}
		a.listing.nodes[host] = node
	}
	return nil
}

func (a *Actuator) stateOf(s *snapshot, host string) loadmodel.State {
	m := s.marks[host]
	hostAnswers := a.config.Power == nil || m.contacts != ""
	switch {
	case m.phase == inService:
		return loadmodel.Active
	case m.phase == asleep:
		return loadmodel.Asleep
	case m.phase.leaving():
		return loadmodel.Draining
	case m.phase.returning() && hostAnswers && s.yarn[host].state == running:
		return loadmodel.Active
	}
	return loadmodel.Waking
}
