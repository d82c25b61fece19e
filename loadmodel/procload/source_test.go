package procload

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/sshtest"
)

func TestOnlyConsecutiveReadingsMakeASample(t *testing.T) {
	proc := fstest.MapFS{"meminfo": {Data: []byte(meminfo)}}
	source := Source{Local: "here", Proc: proc}
	ticks := 0
	sample := func(hosts ...string) []loadmodel.Sample {
		ticks += 100
		proc["stat"] = &fstest.MapFile{Data: fmt.Appendf(nil, "cpu %d 0 0 %[1]d 0 0 0 0", ticks)}
		samples, err := source.Sample(t.Context(), hosts)
		require.NoError(t, err)
		return samples
	}
	assert.Empty(t, sample("here"))
	assert.Len(t, sample("here"), 1)
	assert.Empty(t, sample())
	assert.Empty(t, sample("here"), "the reading from before its sleep is gone")
}

func TestRebootIsToldFromAStepOfTheClock(t *testing.T) {
	proc := fstest.MapFS{"meminfo": {Data: []byte(meminfo)}}
	source := Source{Proc: proc}
	for i, c := range []struct{ btime, bootID, samples int }{{7, 1, 0}, {8, 1, 1}, {8, 2, 0}} {
		proc["stat"] = &fstest.MapFile{Data: fmt.Appendf(nil, "cpu %d 0 0 %[1]d 0 0 0 0\nbtime %d\n", 100*i, c.btime)}
		id := fmt.Appendf(nil, "0a1b2c3d-0000-4000-8000-%012d\n", c.bootID)
		proc["sys/kernel/random/boot_id"] = &fstest.MapFile{Data: id}
		samples, err := source.Sample(t.Context(), []string{"localhost"})
		require.NoError(t, err)
		assert.Len(t, samples, c.samples, c)
	}
}

func TestLoginOutputNeedsNoFinalNewline(t *testing.T) {
	t.Parallel()
	withGreeting := []string{"sh", "-c", `printf Welcome; exec "$@"`, "sh"}
	source := Source{SSH: append(withGreeting, sshtest.Start(t)...), Timeout: time.Minute}
	_, err := source.Sample(t.Context(), []string{"worker1"})
	require.NoError(t, err)
	if id, err := os.ReadFile("/proc/sys/kernel/random/boot_id"); err == nil {
		assert.Equal(t, strings.TrimSpace(string(id)), source.last["worker1"].boot)
	}
}

func TestFailuresAreExplained(t *testing.T) {
	local := []string{"localhost"}
	_, err := (&Source{Proc: fstest.MapFS{}}).Sample(t.Context(), local)
	assert.ErrorIs(t, err, fs.ErrNotExist)

	for _, source := range []*Source{{Timeout: -1}, {Parallel: -1}} {
		_, err = source.Sample(t.Context(), local)
		assert.ErrorIs(t, err, loadmodel.ErrInvalid)
	}

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = new(Source).Sample(ended, local)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRemoteHostReadsLikeThisOne(t *testing.T) {
	t.Parallel()
	source := Source{SSH: sshtest.Start(t), Timeout: time.Minute}
	hosts := []string{"worker1", "-V", "localhost"}
	samples, _ := source.Sample(t.Context(), hosts)
	assert.Empty(t, samples)

	time.Sleep(50 * time.Millisecond) // for the kernel's counters to tick
	samples, err := source.Sample(t.Context(), hosts)
	require.ErrorIs(t, err, loadmodel.ErrInvalid)
	assert.ErrorContains(t, err, `host is "-V"`)
	require.Len(t, samples, 2)
	assert.Equal(t, []string{"worker1", "localhost"}, []string{samples[0].Node, samples[1].Node})
	assert.Positive(t, samples[0].Usage.Memory)
	assert.InDelta(t, samples[1].Usage.Memory, samples[0].Usage.Memory, 0.2, "both are this machine")
}

func TestSilentHostDoesNotHoldUpTheRest(t *testing.T) {
	t.Parallel()
	source := Source{SSH: sshtest.Start(t), Timeout: time.Minute}
	began := time.Now()
	_, err := source.Sample(t.Context(), []string{"worker1"})
	require.NoError(t, err)

	// However slow this machine is, the worker gets several times what it needs.
	source.Timeout = time.Second + 4*time.Since(began)
	began = time.Now()
	samples, err := source.Sample(t.Context(), []string{sshtest.SilentHost, "worker1"})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, `"silent": ssh: no answer in`)
	require.Len(t, samples, 1)
	assert.True(t, samples[0].Time.Before(began.Add(source.Timeout)), "read before the silent host timed out")
}
