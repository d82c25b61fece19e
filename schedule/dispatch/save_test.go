package dispatch

import (
	"bytes"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
)

func (r *rig) save() []byte {
	var stored bytes.Buffer
	require.NoError(r.t, r.Save(&stored))
	return stored.Bytes()
}

func (r *rig) restored(stored []byte, settings Settings) *rig {
	d, err := Restore(bytes.NewReader(stored), settings)
	require.NoError(r.t, err)
	return &rig{Dispatcher: d, t: r.t, clock: r.clock}
}

func TestALateReportCompletesNoOtherTask(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 9})
	r.submit(uniform("j", 9, time.Second))
	finished, saved := r.pull("a"), r.pull("a")
	stored := r.save()
	r.succeed(finished)
	unsaved := []AttemptID{r.pull("a").ID}
	for range 3 { // the master crashes again before it saves, at the same time
		r = r.restored(stored, Settings{})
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
	stored := r.save()
	for at := range stored {
		flipped := slices.Clone(stored)
		flipped[at] ^= 1 << (at % 8)
		for _, damaged := range [][]byte{flipped, stored[:at]} {
			_, err := Restore(bytes.NewReader(damaged), Settings{})
			require.ErrorIs(t, err, metasched.ErrInvalid)
		}
	}
	stored[len("metasched dispatch\n")+3]++
	_, err := Restore(bytes.NewReader(stored), Settings{})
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
	case reflect.Slice:
		for k := range v.Len() {
			fields(set, path, v.Index(k))
		}
	default:
	}
}

// The file is a state from the test of random events, and the text beside it lists the fields that it sets. Package gob
// would silently drop one that is renamed.
func TestVersion1StillOpens(t *testing.T) {
	stored, err := os.ReadFile("testdata/version1.state")
	require.NoError(t, err)
	want, err := os.ReadFile("testdata/version1.fields")
	require.NoError(t, err)
	r := newRig(t, Settings{}).restored(stored, Settings{MaxPause: time.Minute})
	got := map[string]bool{}
	fields(got, "", reflect.ValueOf(*storeState(r.Dispatcher)))
	for path := range strings.FieldsSeq(string(want)) {
		assert.True(t, got[path], path)
	}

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
}
