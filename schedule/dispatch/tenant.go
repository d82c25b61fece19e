package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A Tenant is a team or a user whose jobs share the cluster with those of others, by dominant resource
// fairness (Ghodsi et al., 2011). Its dominant share is the largest share that its attempts hold of any resource or pool.
// Free room is offered first to the tenant with the least dominant share over weight, so what one leaves unused goes to the others.
//
// A tenant that was never set has the zero value's settings.
type Tenant struct {
	_ [0]func()

	// Name is what [Job.Tenant] refers to.
	Name string

	// Weight is from 1e-9 to 1e9. 0 means 1.
	Weight float64

	// Cap is the most of each resource that the tenant's attempts hold, and SlotCap the most slots
	// in each pool, where "" is the unnamed one. What they do not list has no cap.
	Cap     map[string]int64
	SlotCap map[string]int
}

// SetTenant replaces the settings of a tenant. Running attempts go on, even above a cap.
func (d *Dispatcher) SetTenant(now time.Time, spec Tenant) error {
	if err := spec.validate(); err != nil {
		return metasched.Invalidf("dispatch: tenant %q: %w", spec.Name, err)
	}
	spec.Cap, spec.SlotCap = maps.Clone(spec.Cap), maps.Clone(spec.SlotCap)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.advance(now)
	d.queue.configure(spec)
	return nil
}

func (t *Tenant) validate() error {
	if t.Weight != 0 && !(t.Weight >= 1e-9 && t.Weight <= 1e9) {
		return fmt.Errorf("its Weight is %v, want 0, or 1e-9 to 1e9", t.Weight)
	}
	for _, pool := range slices.Sorted(maps.Keys(t.SlotCap)) {
		if t.SlotCap[pool] < 0 {
			return fmt.Errorf("its SlotCap[%q] is %d, want at least 0", pool, t.SlotCap[pool])
		}
	}
	return resource.Check("Cap", t.Cap)
}

type tenant struct {
	tenantState
	jobs    int
	caps    resource.Vector // amounts may be 0
	used    resource.Totals
	share   float64 // over its weight
	backlog []*backlog
}

type tenantState struct {
	Spec   Tenant
	Served uint64 // when it last started a task, in the queue's tickets
}

func (t *tenant) configure(spec Tenant) {
	t.Spec, t.caps = spec, nil
	for _, pool := range slices.Sorted(maps.Keys(spec.SlotCap)) {
		t.caps = append(t.caps, resource.Amount{ID: resource.Slots(pool), Value: int64(spec.SlotCap[pool])})
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Cap)) {
		t.caps = append(t.caps, resource.Amount{ID: resource.Named(name), Value: spec.Cap[name]})
	}
}

func (t *tenant) weight() float64 { return cmp.Or(t.Spec.Weight, 1) }

// cap returns the most of a resource that the tenant may hold.
func (t *tenant) cap(id resource.ID) int64 {
	if k := t.caps.Index(id); k >= 0 {
		return t.caps[k].Value
	}
	return math.MaxInt64
}

// overCap returns a resource of which so many of a job's tasks would take the tenant past its cap, if it used so much
// already.
func (t *tenant) overCap(j *job, used resource.Totals) (resource.ID, bool) {
	for _, c := range t.caps {
		if need := j.demand.Of(c.ID); need > 0 && (c.Value-used.Of(c.ID))/need < int64(j.together()) {
			return c.ID, true
		}
	}
	return resource.ID{}, false
}

// admits reports whether the tenant's caps let a job start now.
func (t *tenant) admits(j *job) bool {
	_, over := t.overCap(j, t.used)
	return !over
}

// byShare orders tenants as they are served. Of two with equal shares, the one that has waited longer goes first.
func byShare(a, b *tenant) int {
	if a.share != b.share {
		return cmp.Compare(a.share, b.share)
	}
	return cmp.Or(cmp.Compare(a.Served, b.Served), cmp.Compare(a.Spec.Name, b.Spec.Name))
}
