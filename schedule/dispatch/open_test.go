package dispatch

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// fileOf returns the path of a new file, such as a crash would leave.
func fileOf(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// loggedCalls returns a file with a record of each of some calls, where each ends, and the books after it. The first
// end is the state's.
func loggedCalls(t *testing.T) (data []byte, ends []int, want [][]string) {
	t.Helper()
	path := fileOf(t, nil)
	r := openRig(t, path, Settings{})
	var running Attempt
	for _, call := range []func(){
		func() {},
		func() { require.NoError(t, r.Join(r.clock, a)) },
		func() { r.submit(uniform("parent", 1, time.Second)) },
		func() { r.submit(after(uniform("child", 1, time.Second), "parent")) },
		func() { running = r.pull("a") },
		func() { r.succeed(running) },
	} {
		call()
		ends = append(ends, len(readFile(t, path)))
		want = append(want, books(r.Dispatcher))
	}
	return readFile(t, path), ends, want
}

func TestATornRecordLosesOnlyItself(t *testing.T) {
	data, ends, want := loggedCalls(t)
	for cut := ends[0]; cut <= len(data); cut++ {
		whole, _ := slices.BinarySearch(ends, cut+1)
		for _, rubbish := range [][]byte{nil, bytes.Repeat([]byte{0xa5}, 40)} {
			d, err := Restore(bytes.NewReader(slices.Concat(data[:cut], rubbish)), Settings{})
			require.NoError(t, err)
			require.Equal(t, want[whole-1], books(d), "cut at %d", cut)
		}
	}

	path := fileOf(t, append(data[:len(data)-5], make([]byte, 4096)...)) // as after a power cut
	r := openRig(t, path, Settings{})
	r.submit(uniform("later", 1, time.Second))
	assert.Equal(t, books(r.Dispatcher), books(openRig(t, fileOf(t, readFile(t, path)), Settings{}).Dispatcher))
}

func TestDamageBeforeTheLastRecordIsRefused(t *testing.T) {
	data, ends, _ := loggedCalls(t)
	for at := ends[0]; at < ends[len(ends)-2]; at++ {
		damaged := slices.Clone(data)
		damaged[at] ^= 1 << (at % 8)
		_, err := Restore(bytes.NewReader(damaged), Settings{})
		require.ErrorIs(t, err, metasched.ErrInvalid, "at %d", at)
	}
}

func TestAFileThatCannotBeOpenedIsLeftAlone(t *testing.T) {
	data, ends, _ := loggedCalls(t)
	data[ends[1]+20]++
	for cause, content := range map[string][]byte{
		"record 2 is damaged":             data,
		"does not begin as a dispatcher":  []byte(strings.Repeat("notes\n", 10)),
		"9 bytes follow the stored state": append(newRig(t, Settings{}).save(), "a user's\n"...),
	} {
		path := fileOf(t, content)
		for range 2 { // the first refusal leaves no lock
			_, err := Open(path, Settings{})
			assert.ErrorIs(t, err, metasched.ErrInvalid)
			assert.ErrorContains(t, err, cause)
		}
		assert.Equal(t, content, readFile(t, path))
	}
}

func TestAFileHasOneMasterAtATime(t *testing.T) {
	path := fileOf(t, nil)
	r := openRig(t, path, Settings{})
	r.submit(uniform("j", 1, time.Second))
	_, err := Open(path, Settings{})
	require.ErrorIs(t, err, ErrLog)
	assert.ErrorContains(t, err, "another dispatcher has it open")

	require.NoError(t, r.Close())
	assert.ErrorIs(t, r.Submit(r.clock, uniform("k", 1, time.Second)), ErrLog)
	assert.Len(t, openRig(t, path, Settings{}).Snapshot().Jobs, 1)
}

// large returns a job of which four fill a log.
func large(name string) Job {
	return Job{Name: name, Tasks: []Task{{Payload: strings.Repeat(name, 1<<20/len(name)+1)}}}
}

func TestTheFileStaysSmallUnderConcurrentCalls(t *testing.T) {
	path := fileOf(t, nil)
	r := openRig(t, path, Settings{})
	var group sync.WaitGroup
	for worker := range 3 {
		group.Go(func() {
			for k := range 8 {
				name := fmt.Sprint(worker, "/", k)
				assert.NoError(t, r.Submit(r.clock, large(name)))
				if k > 0 {
					_, err := r.Cancel(r.clock, name)
					assert.NoError(t, err)
				}
			}
		})
	}
	group.Wait()
	data := readFile(t, path)
	assert.Less(t, len(data), 19<<20, "24 MB were written, and a state has at most 6")
	assert.Equal(t, books(r.Dispatcher), books(r.restored(data).Dispatcher))
}

func TestAfterAFailedWriteNothingMoreIsAccepted(t *testing.T) {
	path := fileOf(t, nil)
	r := openRig(t, path, Settings{})
	require.NoError(t, r.Join(r.clock, a))
	require.NoError(t, os.MkdirAll(filepath.Join(path+".new", "in the way"), 0o700))
	accepted := 0
	for r.Submit(r.clock, large(fmt.Sprint(accepted))) == nil {
		accepted++
		require.Less(t, accepted, 10)
	}
	_, _, err := r.Pull(r.clock, "a")
	require.ErrorIs(t, err, ErrLog)
	assert.GreaterOrEqual(t, len(r.restored(readFile(t, path)).Snapshot().Jobs), accepted)
}

func TestTheMastersAbsenceExpiresNoNode(t *testing.T) {
	for _, absence := range []time.Duration{-time.Hour, 0, 12 * time.Second, time.Hour} {
		r := newRig(t, Settings{}, a, b)
		r.submit(uniform("j", 1, time.Second))
		running := r.pull("a")
		r.pass(55 * time.Second)
		r.Expire(r.clock)
		r = r.restored(r.save())
		r.pass(absence)
		for range 6 {
			expired, _ := r.Expire(r.clock)
			require.Empty(t, expired, absence)
			r.pass(10 * time.Second)
		}
		r.succeed(running)
		assert.Equal(t, absence == time.Hour, len(r.status("a").Pace) == 0, "a long absence is no run time")
		r.pass(time.Second)
		expired, _ := r.Expire(r.clock)
		assert.Equal(t, []string{"b"}, expired, absence)
	}
}

func TestAMasterThatStartsAfreshReusesNoID(t *testing.T) {
	var late []AttemptID
	for restart := range time.Duration(3) {
		r := newRig(t, Settings{})
		r.clock = time.Unix(1.8e9, 0).Add(restart * time.Millisecond)
		require.NoError(t, r.Join(r.clock, Node{Name: "a", Slots: 100}))
		r.submit(uniform("j", 100, time.Second))
		running := r.fill("a")
		for _, id := range late {
			_, err := r.Succeed(r.clock, id)
			require.ErrorIs(t, err, ErrStaleAttempt)
		}
		for _, a := range running {
			late = append(late, a.ID)
			assert.Less(t, a.ID, AttemptID(1<<53))
		}
	}
}

func TestAnswersThatACrashCutOffCanBeHadAgain(t *testing.T) {
	path := fileOf(t, nil)
	r := openRig(t, path, preemptAtOnce)
	require.NoError(t, r.Join(r.clock, a))
	r.submit(uniform("done", 1, time.Second))
	r.run("a", time.Second)
	r.submit(uniform("low", 1, time.Hour))
	r.pull("a")
	r.submit(urgent(1, uniform("high", 1, time.Hour)))
	victims := r.Preempt(r.clock)
	for range 2 {
		require.NoError(t, r.Close())
		r = openRig(t, path, preemptAtOnce)
	}

	receipts := r.Receipts()
	require.Len(t, receipts, 1)
	assert.Equal(t, victims, receipts[0].Stop)
	for name, want := range map[string]State{"done": Succeeded, "low": Active, "other": 0} {
		status, err := r.Status(name)
		assert.Equal(t, want, status.State)
		assert.Equal(t, want == 0, errors.Is(err, ErrUnknownJob))
	}
}
