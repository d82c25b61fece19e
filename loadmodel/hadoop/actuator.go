package hadoop

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/invalid"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// Actuator sleeps, wakes and measures a Hadoop cluster's workers. It names them as YARN does, without the port. Make
// one with [New], and only one for a cluster. Concurrent calls take turns.
type Actuator struct {
	config Config

	mu     sync.Mutex
	client client
	// listing is what Nodes found last.
	listing listing
	// waitingSince has, for each application that waits for containers, when it was first seen to.
	waitingSince map[string]time.Time
	// wokeForHDFS is when sleepers were last woken to give HDFS room or replicas.
	wokeForHDFS time.Time
	// minDataNodes is one more than the DataNodes with which HDFS was last seen to lack replicas.
	minDataNodes learnedMinimum
}

var (
	_ loadmodel.BatchActuator = (*Actuator)(nil)
	_ loadmodel.QueueSource   = (*Actuator)(nil)
)

// New checks the configuration and reads the exclude files. It runs no command and changes nothing.
func New(config Config) (*Actuator, error) {
	config = config.withDefaults()
	if err := config.check(); err != nil {
		return nil, prefixed(err)
	}
	if _, err := readFiles(config); err != nil {
		return nil, prefixed(err)
	}
	return &Actuator{config: config, client: client{
		config:        config,
		output:        command.Output,
		now:           time.Now,
		localHost:     localHost,
		resolver:      resolver{lookup: net.DefaultResolver.LookupNetIP},
		hostAddresses: map[string][]netip.Addr{},
	}}, nil
}

func prefixed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("hadoop: %w", err)
}

// Apply records the decision's action in the exclude file, and then takes every node that is draining or waking one
// step further. It waits for none of them: call it every period, with Hold if there is nothing new.
//
// A step that fails is reported and tried again at the next call, so a host that is still booting shows as an error
// from ssh until it answers. A sleep that is not safe is refused with an error. Apply also wakes nodes unasked, and
// reports that as an error: when a sleep is no longer safe, or when HDFS or YARN cannot do without the node.
func (a *Actuator) Apply(ctx context.Context, d loadmodel.Decision) error {
	return a.ApplyAll(ctx, []loadmodel.Decision{d})
}

// ApplyAll is [Actuator.Apply] for any number of decisions. It refreshes each master at most once, and works on
// [Config.Parallel] hosts at a time. Each sleep is judged together with those before it. A decision that is refused
// does not affect the others.
func (a *Actuator) ApplyAll(ctx context.Context, decisions []loadmodel.Decision) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return prefixed(err)
	}
	actions, malformed := wellFormed(decisions)
	return prefixed(errors.Join(malformed, a.apply(ctx, actions)))
}

// wellFormed returns the sleeps and wakes of plain host names. The error describes the other decisions, Hold apart.
func wellFormed(decisions []loadmodel.Decision) ([]loadmodel.Decision, error) {
	var actions []loadmodel.Decision
	var errs []error
	for _, d := range decisions {
		switch d.Action {
		case loadmodel.Hold:
		case loadmodel.Sleep, loadmodel.Wake:
			if err := remote.CheckHost(d.Node); err != nil {
				errs = append(errs, err)
			} else {
				actions = append(actions, d)
			}
		default:
			errs = append(errs, invalid.Errorf("Action is %v, want Hold, Sleep or Wake", d.Action))
		}
	}
	return actions, errors.Join(errs...)
}
