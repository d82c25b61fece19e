package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A Tenant is a team or a user that shares the cluster with others, by dominant resource fairness (Ghodsi et al.,
// 2011). Its dominant share is the largest share that its attempts hold of any resource or pool. Free room is offered
// first to the tenant with the least dominant share over weight, so what one leaves unused goes to the others.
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
	return d.update(func() error {
		d.advance(now)
		d.tracker.setTenant(spec)
		return nil
	})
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
	spec Tenant
	caps resource.Vector // amounts may be 0
	jobs int

	attempts  []*attempt      // in no order
	changes   uint64          // to the attempts
	used      resource.Totals // by the attempts
	protected resource.Totals // by the attempts that are never pre-empted
	headroom  resource.Vector // the caps, less what is used
	share     float64         // over its weight
	served    uint64          // when it last started a task, in the queue's tickets

	claimants []*job          // its jobs that have claims
	claimed   resource.Totals // by them

	starving *job // its job that is next to be promoted, or nil

	burst  burst
	lines  []*line
	moved  bool // whether the lines have to be listed anew in their classes
	passes int  // starts that have passed an older job, since one last became overdue
	turn   fittree.Entry[*tenant]
}

func newTenant(name string, ticket uint64) *tenant {
	return &tenant{
		spec:      Tenant{Name: name},
		served:    ticket,
		used:      resource.Totals{},
		protected: resource.Totals{},
		claimed:   resource.Totals{},
	}
}

func (t *tenant) configure(spec Tenant) {
	t.spec = spec
	t.caps = nil
	for _, pool := range slices.Sorted(maps.Keys(spec.SlotCap)) {
		t.caps = append(t.caps, resource.Amount{ID: resource.Slots(pool), Value: int64(spec.SlotCap[pool])})
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Cap)) {
		t.caps = append(t.caps, resource.Amount{ID: resource.Named(name), Value: spec.Cap[name]})
	}
}

func (t *tenant) weight() float64 { return cmp.Or(t.spec.Weight, 1) }

// shareOf returns the share that the tenant would have with some part of a capacity.
func (t *tenant) shareOf(part, capacity resource.Totals) float64 {
	return part.DominantShare(capacity) / t.weight()
}

// measure brings the share and the headroom up to date.
func (t *tenant) measure(capacity resource.Totals) {
	t.share = t.shareOf(t.used, capacity)
	t.headroom = append(t.headroom[:0], t.caps...)
	t.headroom.Subtract(t.used)
}

// key orders tenants as they are served. Of two with equal shares, the one that has waited longer goes first.
func (t *tenant) key() fittree.Key { return fittree.Key{Rank: t.share, Serial: t.served} }
