package dispatch

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
)

// Restore returns the dispatcher that [Dispatcher.Save] wrote. Given the same settings and calls, it decides
// exactly as the original would have. A state that is damaged, cut short or from a later release gives an error that
// matches metasched.ErrInvalid. It reads no further than the state's end.
//
// Attempts that were running can be reported as before. The original may have issued more after it was saved, so
// new ones get IDs from a range of their own, and a late report can never complete another task. Only for a replay,
// set [Settings.FirstID] to 1, and the IDs are the original's too.
//
// Set [Settings.MaxPause], or the nodes expire for the master's absence, and have each node [Dispatcher.Reconcile].
func Restore(r io.Reader, settings Settings) (*Dispatcher, error) {
	d, err := New(settings)
	if err != nil {
		return nil, err
	}
	im, err := readImage(r)
	if err != nil {
		return nil, err
	}
	d.restore(im)
	if settings.FirstID == 0 {
		// Random, since one file may be restored twice, and whatever the clock says. Some 500 restarts stay below 2⁵³, for JSON's sake.
		d.counts.LastID += 1<<40 + AttemptID(rand.Uint64N(1<<45))
	} else {
		d.counts.LastID = max(d.counts.LastID, settings.FirstID-1)
	}
	return d, nil
}

func readImage(r io.Reader) (*image, error) {
	damaged := func(cause string) error { return metasched.Invalidf("dispatch: the stored state %s", cause) }
	var start struct {
		Magic  [len(magic)]byte
		Header header
	}
	switch err := binary.Read(r, binary.BigEndian, &start); {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, damaged("is cut short, before the end of its header")
	case err != nil:
		return nil, err
	case string(start.Magic[:]) != magic:
		return nil, damaged("does not begin as those of Save do")
	case start.Header.Version != version:
		return nil, damaged(fmt.Sprintf("has version %d, want %d; it is damaged or from a later release", start.Header.Version, version))
	}
	body, err := io.ReadAll(io.LimitReader(r, int64(min(start.Header.Length, math.MaxInt64))))
	switch {
	case err != nil:
		return nil, err
	case uint64(len(body)) < start.Header.Length:
		return nil, damaged(fmt.Sprintf("is cut short, after %d of %d bytes", len(body), start.Header.Length))
	case checksum(body) != start.Header.Checksum:
		return nil, damaged("is damaged: its checksum is wrong")
	}
	im := new(image)
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(im); err != nil {
		return nil, damaged("is damaged: " + err.Error())
	}
	return im, nil
}

// A restorer turns an image's serials back into pointers.
type restorer struct {
	d        *Dispatcher
	nodes    map[uint64]*node
	jobs     map[uint64]*job
	attempts []*attempt
}

func (d *Dispatcher) restore(im *image) {
	d.clock, d.counts, d.receipts = im.Clock, im.Counts, im.Receipts
	d.clock.epoch = time.Unix(im.Epoch.Seconds, im.Epoch.Nanoseconds)
	d.clock.latest = d.clock.epoch.Add(im.Elapsed)
	d.health.Resume(im.Health)
	d.predictor.best, d.predictor.kept = im.BestHardware, im.KeptKinds
	for _, k := range im.Kinds {
		d.predictor.kinds[k.Name] = &kind{kindState: k}
	}
	for _, o := range im.Outcomes {
		d.outcomes.add(o, 0)
	}

	r := restorer{d: d, nodes: map[uint64]*node{}, jobs: map[uint64]*job{}}
	for k := range im.Nodes {
		r.addNode(&im.Nodes[k], im.Kinds)
	}
	for k := range slices.Backward(im.Jobs) { // children first
		r.addJob(&im.Jobs[k])
	}
	r.addAttempts(im.Stragglers)
	d.stragglers.nextLook = im.NextLook

	for _, p := range im.Pools {
		d.cluster.pools[p.Name].poolState = p
	}
	for _, stored := range im.Tenants {
		d.queue.configure(stored.State.Spec)
		t := d.queue.tenants[stored.State.Spec.Name]
		t.Served = stored.State.Served
		for _, b := range t.backlog {
			b.passed = stored.Passed[b.pool.Name]
		}
	}
	d.queue.tickets, d.queue.strict = im.Tickets, im.Strict
	d.queue.byShare()
}

func (r *restorer) addNode(im *nodeImage, kinds []kindState) {
	d, n := r.d, &node{nodeState: im.State, estimates: map[*kind]*predict.Estimate{}}
	n.Health = d.health.ResumeRecord(n.Health, im.Trail)
	for _, e := range im.Estimates {
		n.estimates[d.predictor.kinds[kinds[e.Kind].Name]] = &e.Estimate
	}
	r.nodes[n.Serial] = n
	if d.cluster.remember(n); im.State.Presence != gone {
		d.cluster.add(n)
	}
	if im.State.Presence == open {
		d.cluster.open(n)
	}
}

// node returns a stand-in for one that has been forgotten.
func (r *restorer) node(serial uint64) *node {
	if r.nodes[serial] == nil {
		r.nodes[serial] = &node{nodeState: nodeState{Serial: serial, Presence: gone, Health: r.d.health.NewRecord()}}
	}
	return r.nodes[serial]
}

func (r *restorer) addJob(im *jobImage) {
	d := r.d
	j := &job{
		jobState: im.State, demand: newDemand(im.Pool, im.Demand), tasks: make([]task, len(im.Tasks)), queued: im.Queued,
		kind: d.predictor.kinds[im.Kind], pool: d.cluster.holdPool(im.Pool), tenant: d.queue.holdTenant(im.Tenant),
	}
	j.kind.jobs++
	for k, t := range im.Tasks {
		j.tasks[k].taskState = t
	}
	j.indexTasks()
	for _, serial := range im.Children {
		if child := r.jobs[serial]; child != nil {
			j.children = append(j.children, child)
		}
	}
	for _, k := range im.Retries {
		j.retries = append(j.retries, &j.tasks[k])
	}
	for _, f := range im.Failures {
		j.tasks[f.Task].failures = append(j.tasks[f.Task].failures, failure{r.node(f.Node), f.State})
	}
	for _, a := range im.Attempts {
		r.attempts = append(r.attempts, &attempt{attemptState: a.State, task: &j.tasks[a.Task], node: r.node(a.Node)})
	}
	for _, b := range im.Bookings {
		j.planned = append(j.planned, booking{b.State, &j.tasks[b.Task], r.node(b.Node)})
	}
	for _, held := range im.Reservations {
		d.reservations.add(j, r.node(held.Node), held.State)
		d.reservations.byJob[j].claimState = im.Claim
	}
	if r.jobs[j.Serial] = j; j.State == Active {
		d.jobs[j.Name] = j
	}
	if j.waiting() {
		d.queue.insert(j)
	}
}

func (r *restorer) addAttempts(stragglers []uint64) {
	slices.SortFunc(r.attempts, byStart)
	for _, a := range r.attempts {
		if r.d.enter(a); a.ID != 0 {
			r.d.attempts[a.ID] = a
		}
	}
	for _, serial := range stragglers {
		if k, running := slices.BinarySearchFunc(r.attempts, &attempt{attemptState: attemptState{Serial: serial}}, byStart); running {
			r.d.stragglers.list = append(r.d.stragglers.list, r.attempts[k])
		}
	}
}
