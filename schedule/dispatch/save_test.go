package dispatch

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/dispatch/internal/logfile"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

func (r *rig) save() []byte {
	var state bytes.Buffer
	require.NoError(r.t, r.Save(&state))
	return state.Bytes()
}

func (r *rig) restored(state []byte) *rig {
	d, err := Restore(bytes.NewReader(state), Settings{})
	require.NoError(r.t, err)
	return &rig{Dispatcher: d, t: r.t, clock: r.clock}
}

func TestALateReportCompletesNoOtherTask(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 9})
	r.submit(uniform("j", 9, time.Second))
	finished, saved := r.pull("a"), r.pull("a")
	state := r.save()
	r.succeed(finished)
	unsaved := []AttemptID{r.pull("a").ID}
	for range 3 { // the master crashes again before it saves, at the same time
		r = r.restored(state)
		fresh := r.pull("a")
		for _, id := range unsaved {
			_, err := r.Succeed(r.clock, id)
			require.Error(t, err)
		}
		lost, stop, err := r.Reconcile(r.clock, "a", append([]AttemptID{saved.ID, fresh.ID}, unsaved...))
		require.NoError(t, err)
		assert.Equal(t, []Attempt{finished}, lost)
		assert.Equal(t, unsaved, stop)
		assert.Equal(t, 1, r.succeed(saved).Job.Succeeded)
		unsaved = append(unsaved, fresh.ID)
	}

	r = newRig(t, Settings{FirstID: 1000}, a)
	r.submit(uniform("j", 1, time.Second))
	assert.EqualValues(t, 1000, r.pull("a").ID)
}

func TestADamagedStateIsRefused(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("j", 2, time.Second))
	state := r.save()
	for at := range state {
		flipped := slices.Clone(state)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, state[:at]} {
			_, err := Restore(bytes.NewReader(damaged), Settings{})
			require.ErrorIs(t, err, metasched.ErrInvalid)
		}
	}
	state[len("metasched dispatch\n")+3]++
	_, err := Restore(bytes.NewReader(state), Settings{})
	assert.ErrorContains(t, err, "version 3, want at most 2")
}

// fields adds the path of each stored field of a value to a set, with whether any instance of it is not zero.
func fields(set map[string]bool, path string, v reflect.Value) {
	set[path] = set[path] || !v.IsZero()
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fields(set, path+"."+field.Name, value)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() {
			fields(set, path, v.Elem())
		}
	case reflect.Slice:
		for k := range v.Len() {
			fields(set, path, v.Index(k))
		}
	default:
	}
}

// describe lists all that a dispatcher shows.
func describe(d *Dispatcher) string {
	var text strings.Builder
	s := d.Snapshot()
	for _, j := range s.Jobs {
		fmt.Fprintf(&text, "job %q %q %q %v %d %d %d\n", j.Name, j.Pool, j.Tenant, j.State, j.Queued, j.Running, j.Succeeded)
	}
	for _, n := range s.Nodes {
		const format = "node %q %t %t %d %.6g %.6g %.6v\n"
		fmt.Fprintf(&text, format, n.Name, n.Draining, n.Quarantined, n.Planned, n.Pheromone, n.FailureRate, n.Pace)
		for _, a := range n.Running {
			fmt.Fprintf(&text, "attempt %d %q %q %d %v %t\n", a.ID, a.Node, a.Job, a.Task, a.Predicted, a.Speculative)
		}
	}
	for _, m := range d.Metrics() {
		fmt.Fprintf(&text, "%s %q %.6g\n", m.Name, m.Labels, m.Value)
	}
	return text.String()
}

// Each state is from the test of random events, and version 2 has a log too. The .txt file beside it has what
// the release that wrote it showed. The .fields file lists the fields that it sets, since package gob would silently
// drop one that is renamed.
func TestEachVersionStillOpens(t *testing.T) {
	for _, version := range []string{"version1", "version2"} {
		t.Run(version, func(t *testing.T) {
			read := func(extension string) []byte {
				data, err := os.ReadFile(filepath.Join("testdata", version+extension))
				require.NoError(t, err)
				return data
			}
			got := storedFields(t, read(".state"))
			for path := range strings.FieldsSeq(string(read(".fields"))) {
				assert.True(t, got[path], path)
			}

			path := filepath.Join(t.TempDir(), "state")
			require.NoError(t, os.WriteFile(path, read(".state"), 0o600))
			r := openRig(t, path, Settings{})
			assert.Subset(t, strings.Split(describe(r.Dispatcher), "\n"), strings.Split(string(read(".txt")), "\n"))
			r.finishRestored()
		})
	}
}

// storedFields returns whether each field is set anywhere in a stored state and its log.
func storedFields(t *testing.T, data []byte) map[string]bool {
	t.Helper()
	set, r := map[string]bool{}, bytes.NewReader(data)
	state, err := stored.Read(r)
	require.NoError(t, err)
	fields(set, "", reflect.ValueOf(*state))
	records, err := logfile.Records(data[len(data)-r.Len():])
	require.NoError(t, err)
	require.NoError(t, stored.Decode(records, func(record *stored.Record) error {
		fields(set, "Log", reflect.ValueOf(*record))
		return nil
	}))
	return set
}

// finishRestored runs all the jobs of a state from the test of random events.
func (r *rig) finishRestored() {
	t := r.t
	r.clock = time.Unix(2e9, 0)
	require.NoError(t, r.Join(r.clock, Node{Name: "z", Slots: 64, Pools: map[string]int{"x": 64}, Capacity: map[string]int64{"gpu": 128, "ram": 320}}))
	for _, name := range []string{"", "red", "blue"} {
		require.NoError(t, r.SetTenant(r.clock, Tenant{Name: name}))
	}
	for round := 0; len(r.Snapshot().Jobs) > 0; round++ {
		require.Less(t, round, 100)
		r.pass(time.Minute)
		for _, n := range r.Snapshot().Nodes {
			for _, running := range append(n.Running, r.fill(n.Name)...) {
				_, _ = r.Succeed(r.clock, running.ID) // one of two twins is refused
			}
		}
	}
	requireNothingLeft(t, r.Dispatcher)
}
