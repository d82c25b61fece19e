package hadoop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// Actuator sleeps and wakes a Hadoop cluster's workers, which it names as YARN
// does, without the port. Make one with [New], and only one for a cluster.
// Concurrent calls take turns.
type Actuator struct {
	config Config
	output func(ctx context.Context, timeout time.Duration, limit int, argv []string) (string, error)

	mu           sync.Mutex
	resolver     resolver
	nameservices []string // nil until they have been looked up
}

var _ loadmodel.BatchActuator = (*Actuator)(nil)

// New checks the configuration and reads the exclude files. It runs no command
// and changes nothing.
func New(config Config) (*Actuator, error) {
	a := &Actuator{config: config.withDefaults(), output: command.Output}
	a.resolver.lookup = net.DefaultResolver.LookupNetIP
	if err := a.config.check(); err != nil {
		return nil, prefixed(err)
	}
	if _, _, err := a.read(); err != nil {
		return nil, prefixed(err)
	}
	return a, nil
}

func prefixed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("hadoop: %w", err)
}

// Nodes lists the nodes that this package is draining, keeping asleep or waking,
// longest in that state first, and then the other RUNNING nodes by name. It
// leaves out those that the operator has excluded, those that are lost or
// unhealthy, and those whose name is not a plain host name or address.
//
// It states no node's Capacity or Power.
func (a *Actuator) Nodes(ctx context.Context) ([]loadmodel.Node, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	file, limits, err := a.read()
	if err != nil {
		return nil, prefixed(err)
	}
	states, err := a.yarnStates(ctx)
	if err != nil {
		return nil, prefixed(err)
	}
	var nodes []loadmodel.Node
	for _, e := range file.ours {
		nodes = append(nodes, loadmodel.Node{Name: e.host, State: a.stateOf(e, states[e.host])})
		delete(states, e.host)
	}
	for _, host := range slices.Sorted(maps.Keys(states)) {
		if states[host] == running && remote.CheckHost(host) == nil {
			nodes = append(nodes, loadmodel.Node{Name: host, State: loadmodel.Active})
		}
	}
	hosts := make([]string, len(nodes))
	for i, node := range nodes {
		hosts[i] = node.Name
	}
	// A node that could not be looked up still carries load. Apply will not touch it.
	barred := a.barred(ctx, limits, hosts)
	return slices.DeleteFunc(nodes, func(n loadmodel.Node) bool { return claimed(barred[n.Name]) }), nil
}

func (a *Actuator) stateOf(e entry, yarnState string) loadmodel.State {
	switch {
	case e.phase == asleep:
		return loadmodel.Asleep
	case e.phase.leaving():
		return loadmodel.Draining
	case e.phase == booting, yarnState != running, a.config.Power != nil && e.contacts == "":
		return loadmodel.Waking
	default:
		return loadmodel.Active
	}
}

// Apply records the decision's action in the exclude file, and then takes every
// node that is draining or waking one step further. It waits for none of them:
// call it every period, with Hold if there is nothing new.
//
// A step that fails is reported and tried again at the next call. So a host that
// is still booting shows as an error from ssh until it answers. A sleep that is
// not safe at present, as during a drain of the operator's, is reported and not recorded.
func (a *Actuator) Apply(ctx context.Context, d loadmodel.Decision) error {
	return a.ApplyAll(ctx, []loadmodel.Decision{d})
}

// ApplyAll is [Actuator.Apply] for any number of decisions. It records them in one
// write, refreshes each master at most once, and works on [Config.Parallel] hosts
// at a time. A decision that is refused does not affect the others.
func (a *Actuator) ApplyAll(ctx context.Context, decisions []loadmodel.Decision) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return prefixed(err)
	}
	actions, refusals := wellFormed(decisions)
	return prefixed(errors.Join(refusals, a.round(ctx, actions)))
}

// round asks the masters once, and acts on what they said.
func (a *Actuator) round(ctx context.Context, actions []loadmodel.Decision) error {
	file, limits, err := a.read()
	if err != nil {
		return err
	}
	var hosts []string
	for _, d := range actions {
		hosts = append(hosts, d.Node)
	}
	for _, e := range file.ours {
		if e.phase != asleep {
			hosts = append(hosts, e.host)
		}
	}
	barred := a.barred(ctx, limits, hosts)
	if len(actions) == 0 && !slices.ContainsFunc(hosts, func(host string) bool { return !claimed(barred[host]) }) {
		a.nameservices = nil // they may change before the next action
		return nil
	}

	seen, surveyErr := a.survey(ctx, file, barred)
	changes, refusals := a.begin(file, actions, seen)
	file, err = editExcludes(a.config.ExcludeFile, func(x *excludes) { x.set(changes...) })
	if err == nil && seen.yarn != nil {
		err = a.advance(ctx, file, seen)
	}
	return errors.Join(surveyErr, refusals, err)
}
