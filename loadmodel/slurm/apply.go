package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// Slurm carries out orders once a second, unless SuspendRate or ResumeRate holds them up.
const (
	followUpInterval = time.Second
	followUpLimit    = 3 * time.Second
)

// Apply is [Cluster.ApplyAll] for one decision.
func (c *Cluster) Apply(ctx context.Context, d loadmodel.Decision) error {
	return c.ApplyAll(ctx, []loadmodel.Decision{d})
}

// ApplyAll looks at the cluster again, and carries out the decisions that are still safe. The others get
// an error, as does the Sleep of a node that has a job. A node that is on its way is not ordered twice.
//
// It then watches for about three seconds at most, even if ctx ends, until Slurm has begun to switch the
// nodes. Slurm lifts a drain that an operator has made by then, so ApplyAll restores it.
//
// With any decision, Hold too, it does the same for orders that took longer, and wakes the nodes that were
// woken while they powered down. A Hold runs no command unless [Cluster.Nodes] last found such a node.
func (c *Cluster) ApplyAll(ctx context.Context, decisions []loadmodel.Decision) error {
	acts := slices.ContainsFunc(decisions, func(d loadmodel.Decision) bool { return d.Action != loadmodel.Hold })
	sleeps := slices.ContainsFunc(decisions, func(d loadmodel.Decision) bool { return d.Action == loadmodel.Sleep })
	if !acts && c.nothingIsDue() {
		return nil
	}
	if sleeps {
		c.site = nil // an exemption or a reservation may be new
	}

	// Slurm gives up on a list at the first node that has been deleted. A second look leaves that
	// node out, with those that have obeyed.
	var ordered []string
	var refused, failed error
	for range 2 {
		v, err := c.look(ctx)
		if err != nil {
			failed = errors.Join(failed, err)
			break
		}
		p := c.plan(v, decisions)
		refused = errors.Join(p.refusals...)
		ordered = slices.Concat(ordered, p.powerUps, p.powerDowns)
		failed = c.carryOut(ctx, v, p)
		if failed == nil {
			break
		}
	}
	return withPackageName(errors.Join(refused, failed, c.followUp(context.WithoutCancel(ctx), ordered)))
}

func (c *Cluster) nothingIsDue() bool {
	return c.view != nil && len(c.pending.dueWakes(c.view)) == 0 && len(c.pending.repairs(c.view)) == 0
}

// A plan lists nodes by what is to be done with them. None of it ends a job, whatever has happened to the
// node since the last look.
type plan struct {
	powerUps      []string
	powerDowns    []string
	deferredWakes []string
	refusals      []error
}

func (c *Cluster) plan(v *view, decisions []loadmodel.Decision) *plan {
	p := &plan{powerUps: c.pending.dueWakes(v)}
	for _, d := range decisions {
		if err := p.add(v, d); err != nil {
			p.refusals = append(p.refusals, err)
		}
	}
	return p
}

func (p *plan) add(v *view, d loadmodel.Decision) error {
	if d.Action == loadmodel.Hold {
		return nil
	}
	if d.Action != loadmodel.Sleep && d.Action != loadmodel.Wake {
		return invalid.Errorf("Action is %v, want Hold, Sleep or Wake", d.Action)
	}
	n := v.byName[d.Node]
	state := v.states[d.Node]
	var refusal string
	switch {
	case state == 0:
		refusal = cmp.Or(v.leftAlone[d.Node], "sinfo does not list it")
	case d.Action == loadmodel.Sleep:
		refusal = cmp.Or(v.leftAlone[d.Node], sleepRefusal(n, state))
		if refusal == "" && state == loadmodel.Active {
			p.powerDowns = append(p.powerDowns, n.name)
		}
	case state == loadmodel.Active || state == loadmodel.Waking:
	case n.canPowerUp():
		p.powerUps = append(p.powerUps, n.name)
	case n.stopping():
		p.deferredWakes = append(p.deferredWakes, n.name)
	default: // UNDRAIN would also lift a drain that an operator has just made
		refusal = "it must first finish its jobs and power down"
	}
	if refusal != "" {
		return fmt.Errorf("will not %v node %q: %s", d.Action, d.Node, refusal)
	}
	return nil
}

func sleepRefusal(n *node, state loadmodel.State) string {
	switch state {
	case loadmodel.Waking:
		return "it is waking"
	case loadmodel.Active:
		return n.keepAwakeReason()
	}
	return ""
}

// carryOut notes each order before it is sent, since a command that fails may have changed some nodes.
func (c *Cluster) carryOut(ctx context.Context, v *view, p *plan) error {
	updates := c.pending.repairs(v)
	for _, name := range p.deferredWakes {
		c.pending.deferredWakes[name] = true
	}
	for _, name := range p.powerUps {
		c.pending.powerUps[name] = ""
	}
	for _, name := range p.powerDowns {
		c.pending.powerDowns[name] = true
	}
	updates = append(updates, update{p.powerUps, []string{"State=POWER_UP"}})
	updates = append(updates, update{p.powerDowns, []string{"State=POWER_DOWN"}})
	return c.send(ctx, updates)
}

// followUp repairs operators' drains until Slurm has carried out the orders for the named nodes.
func (c *Cluster) followUp(ctx context.Context, ordered []string) error {
	if len(ordered) == 0 {
		return nil
	}
	start := time.Now()
	for {
		v, err := c.look(ctx)
		if err != nil {
			return err
		}
		if err := c.send(ctx, c.pending.repairs(v)); err != nil {
			return err
		}
		awaited := slices.ContainsFunc(ordered, func(name string) bool {
			n := v.byName[name]
			return n != nil && !n.hasJob() && (n.is("power_down") || n.is("power_up"))
		})
		if !awaited || time.Since(start) >= followUpLimit {
			return nil
		}
		time.Sleep(followUpInterval)
	}
}

// An update is "scontrol update" for any number of nodes.
type update struct {
	nodes    []string
	settings []string
}

// send goes on after a failure.
func (c *Cluster) send(ctx context.Context, updates []update) error {
	var failures []error
	for _, u := range updates {
		for _, batch := range joinInBatches(u.nodes) {
			argv := append([]string{"scontrol", "update", "NodeName=" + batch}, u.settings...)
			if _, err := c.run(ctx, argv...); err != nil {
				failures = append(failures, fmt.Errorf("%s of %.80s: %w", u.settings[0], batch, err))
			}
		}
	}
	return errors.Join(failures...)
}
