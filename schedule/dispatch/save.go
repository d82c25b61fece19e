package dispatch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"hash/crc64"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
)

// A stored state is this text, a header in big-endian order, and an image in package gob's encoding.
//
// The exported fields of the image, and of all that it holds, are the format. A field may be added if its zero
// value suits older files. Any other change needs a new version and a migration.
const (
	magic   = "metasched dispatch\n"
	version = 1
)

type header struct {
	Version          uint32
	Length, Checksum uint64 // of the image; the checksum is CRC-64/ECMA
}

func checksum(data []byte) uint64 { return crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)) }

// An image is a dispatcher's state, with serials and names for pointers. What follows from the rest is left out.
type image struct {
	Clock        clock
	Epoch        struct{ Seconds, Nanoseconds int64 }
	Elapsed      time.Duration // from then to the latest time
	Counts       counts
	Health       health.Monitor
	BestHardware aco.Resources
	KeptKinds    int
	Tickets      uint64
	Strict       bool

	Kinds    []kindState
	Nodes    []nodeImage // by serial
	Pools    []poolState
	Tenants  []tenantImage
	Jobs     []jobImage // by serial; also those that have ended and still have attempts
	Outcomes []outcome
	Receipts []Receipt

	Stragglers []uint64
	NextLook   float64
}

type nodeImage struct {
	State     nodeState
	Trail     aco.TrailState
	Estimates []estimateImage
}

type estimateImage struct {
	Kind     int // an index into Kinds
	Estimate predict.Estimate
}

type tenantImage struct {
	State  tenantState
	Passed map[string]int // by pool
}

type jobImage struct {
	State              jobState
	Kind, Pool, Tenant string
	Demand             map[string]int64
	Queued             int
	Tasks              []taskState
	Children           []uint64

	// A task is an index into Tasks.
	Retries  []int
	Failures []link[health.Failure]
	Attempts []link[attemptState]
	Bookings []link[bookingState]

	Claim        claimState
	Reservations []link[int] // of so many tasks
}

// A link is something about a task and a node.
type link[T health.Failure | attemptState | bookingState | int] struct {
	Task  int
	Node  uint64
	State T
}

// Save writes all of the dispatcher's state but its settings, for [Restore]. It changes nothing, and holds the lock
// while it copies the state, but not while it writes.
//
// To survive a crash in mid-write, save to a new file, sync it, and rename it over the old one.
func (d *Dispatcher) Save(w io.Writer) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(d.image()); err != nil {
		return err
	}
	head, err := binary.Append([]byte(magic), binary.BigEndian, header{version, uint64(body.Len()), checksum(body.Bytes())})
	if err != nil {
		return err
	}
	_, err = io.Copy(w, io.MultiReader(bytes.NewReader(head), &body))
	return err
}

// image shares with the dispatcher only memory that is never written again.
func (d *Dispatcher) image() *image {
	d.mu.Lock()
	defer d.mu.Unlock()
	im := &image{
		Clock: d.clock, Counts: d.counts, Health: d.health, BestHardware: d.predictor.best, KeptKinds: d.predictor.kept,
		Tickets: d.queue.tickets, Strict: d.queue.strict, Receipts: slices.Clone(d.receipts), NextLook: d.stragglers.nextLook,
	}
	for k := range im.Receipts { // whose slices go to the user
		r := &im.Receipts[k]
		r.Stop, r.Skipped = slices.Clone(r.Stop), slices.Clone(r.Skipped)
	}
	// The wall clock may have been set since the epoch, unseen by the monotonic one.
	im.Elapsed = d.clock.latest.Sub(d.clock.epoch)
	epoch := d.clock.latest.Round(0).Add(-im.Elapsed)
	im.Epoch.Seconds, im.Epoch.Nanoseconds = epoch.Unix(), int64(epoch.Nanosecond())

	kinds, jobs := map[*kind]int{}, map[*job]bool{}
	for _, name := range slices.Sorted(maps.Keys(d.predictor.kinds)) {
		kinds[d.predictor.kinds[name]], im.Kinds = len(im.Kinds), append(im.Kinds, d.predictor.kinds[name].kindState)
	}
	for _, n := range d.cluster.nodes {
		im.Nodes = append(im.Nodes, imageOfNode(n, kinds))
		for _, a := range n.running {
			jobs[a.task.job] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.cluster.pools)) {
		im.Pools = append(im.Pools, d.cluster.pools[name].poolState)
	}
	for _, name := range slices.Sorted(maps.Keys(d.queue.tenants)) {
		t := tenantImage{d.queue.tenants[name].tenantState, map[string]int{}}
		for _, b := range d.queue.tenants[name].backlog {
			t.Passed[b.pool.Name] = b.passed
		}
		im.Tenants = append(im.Tenants, t)
	}
	for _, j := range d.jobs {
		jobs[j] = true
	}
	for _, j := range slices.SortedFunc(maps.Keys(jobs), func(a, b *job) int { return cmp.Compare(a.Serial, b.Serial) }) {
		im.Jobs = append(im.Jobs, imageOfJob(j, d.reservations.byJob[j]))
	}
	for _, o := range d.outcomes.log {
		im.Outcomes = append(im.Outcomes, *o)
	}
	for _, a := range d.stragglers.list {
		im.Stragglers = append(im.Stragglers, a.Serial)
	}
	return im
}

func imageOfNode(n *node, kinds map[*kind]int) nodeImage {
	im := nodeImage{State: n.nodeState, Trail: n.Health.Trail()}
	for k, e := range n.estimates {
		im.Estimates = append(im.Estimates, estimateImage{kinds[k], *e})
	}
	slices.SortFunc(im.Estimates, func(a, b estimateImage) int { return a.Kind - b.Kind })
	return im
}

func imageOfJob(j *job, c *claim) jobImage {
	im := jobImage{State: j.jobState, Kind: j.kind.Name, Pool: j.pool.Name, Tenant: j.tenant.Spec.Name, Queued: j.queued, Tasks: make([]taskState, len(j.tasks))}
	if im.State.Spoilt = maps.Clone(j.Spoilt); len(j.demand) > 1 {
		im.Demand = map[string]int64{}
	}
	for _, need := range j.demand[1:] {
		im.Demand[need.ID.Value().Text] = need.Value
	}
	position := make([]int, len(j.tasks))
	for k := range j.tasks {
		t := &j.tasks[k]
		im.Tasks[k], position[t.Index] = t.taskState, k
		for _, f := range t.failures {
			im.Failures = append(im.Failures, link[health.Failure]{k, f.node.Serial, f.record})
		}
	}
	for _, child := range j.children {
		im.Children = append(im.Children, child.Serial)
	}
	for _, t := range j.retries {
		im.Retries = append(im.Retries, position[t.Index])
	}
	for _, a := range j.attempts {
		im.Attempts = append(im.Attempts, link[attemptState]{position[a.task.Index], a.node.Serial, a.attemptState})
	}
	for _, b := range j.planned {
		im.Bookings = append(im.Bookings, link[bookingState]{position[b.task.Index], b.node.Serial, b.bookingState})
	}
	if c != nil {
		im.Claim = c.claimState
		for _, held := range c.list {
			im.Reservations = append(im.Reservations, link[int]{Node: held.node.Serial, State: held.tasks})
		}
	}
	return im
}
