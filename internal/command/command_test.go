//go:build unix

package command

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func shell(t *testing.T, timeout time.Duration, script string) (string, error) {
	t.Helper()
	return Output(t.Context(), timeout, 1000, []string{"sh", "-c", script})
}

func TestOutput(t *testing.T) {
	text, err := shell(t, time.Minute, "echo out; echo log >&2")
	require.NoError(t, err)
	assert.Equal(t, "out\n", text)

	_, err = shell(t, time.Minute, "echo why >&2; exit 3")
	assert.EqualError(t, err, `exit status 3: "why"`)

	_, err = shell(t, time.Minute, "yes")
	assert.EqualError(t, err, "printed more than 1000 bytes")
}

func TestTimeoutStopsChildrenToo(t *testing.T) {
	survived := filepath.Join(t.TempDir(), "survived")
	_, err := shell(t, 50*time.Millisecond, "(sleep 0.7; touch "+Quote([]string{survived})+") & wait")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Never(t, func() bool {
		_, err := os.Stat(survived)
		return err == nil
	}, time.Second, 50*time.Millisecond)
}

func TestOutputIsReadToItsEnd(t *testing.T) {
	t.Parallel()
	text, err := shell(t, time.Minute, "echo early; (sleep 0.6; echo late) &")
	require.NoError(t, err)
	assert.Equal(t, "early\nlate\n", text)

	_, err = shell(t, 600*time.Millisecond, "echo early; sleep 60 &")
	assert.ErrorIs(t, err, context.DeadlineExceeded, "output without an end is no answer")
}

// The master of a shared ssh connection stays behind like this.
func TestADaemonOutlivesAProgramThatSucceeds(t *testing.T) {
	t.Parallel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	record := " & echo $! >" + Quote([]string{pidFile})
	_, err := shell(t, time.Minute, "sleep 100 >/dev/null"+record)
	require.NoError(t, err)
	assert.NoError(t, syscall.Kill(readPID(t, pidFile), syscall.SIGKILL))

	require.NoError(t, Run(t.Context(), []string{"sh", "-c", "sleep 100" + record}), "even if it keeps the output open")
	assert.NoError(t, syscall.Kill(readPID(t, pidFile), syscall.SIGKILL))
}

func TestNoChildActsAfterItsProgramHasFailed(t *testing.T) {
	t.Parallel()
	acted := filepath.Join(t.TempDir(), "acted")
	err := Run(t.Context(), []string{"sh", "-c", `(while sleep 0.05; do touch "$0"; done) & echo why >&2; exit 3`, acted})
	require.EqualError(t, err, `exit status 3: "why"`)
	require.NoError(t, os.RemoveAll(acted))
	time.Sleep(300 * time.Millisecond)
	assert.NoFileExists(t, acted)
}

func readPID(t *testing.T, path string) int {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	return pid
}

// interrupt runs a script in a directory of its own, and cancels it once it has made the file "ready".
func interrupt(t *testing.T, script string) (dir string, err error) {
	t.Helper()
	dir = t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		assert.Eventually(t, func() bool {
			_, err := os.Stat(filepath.Join(dir, "ready"))
			return err == nil
		}, time.Minute, 5*time.Millisecond)
	}()
	_, err = Output(ctx, time.Minute, 1000, []string{"sh", "-c", "cd " + Quote([]string{dir}) + "; " + script})
	return dir, err
}

func TestWrapperGetsTimeToPassTheSignalOn(t *testing.T) {
	t.Parallel()
	dir, err := interrupt(t, "trap 'sleep 0.3; touch relayed; exit' TERM; sleep 60 & touch ready; wait")
	require.ErrorIs(t, err, context.Canceled)
	assert.FileExists(t, filepath.Join(dir, "relayed"))
}

func TestChildThatIgnoresTheSignalIsKilled(t *testing.T) {
	t.Parallel()
	dir, err := interrupt(t, "(trap '' TERM; touch alive ready; while sleep 0.05; do echo >>alive; done) & wait")
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, os.Remove(filepath.Join(dir, "alive")))
	time.Sleep(300 * time.Millisecond)
	assert.NoFileExists(t, filepath.Join(dir, "alive"))
}

func TestErrorKeepsWhatExplainsIt(t *testing.T) {
	t.Parallel()
	_, err := shell(t, time.Minute, `exec >&2
		yes 'INFO ipc.Client: Retrying connect to server' | head -n 3000
		echo 'Exception in thread "main" java.net.ConnectException: Call to rm:8032 failed'
		yes '	at org.apache.hadoop.ipc.Client.call(Client.java:1558)' | head -n 40
		echo "Caused by: java.io.IOException: $(yes long | head -n 200)"
		echo 'Caused by: java.net.ConnectException: Connection refused'
		yes '	at org.apache.hadoop.net.NetUtils.connect(NetUtils.java:600)' | head -n 40
		echo '	... 23 more'
		exit 1`)
	require.ErrorContains(t, err, "Call to rm:8032 failed")
	require.ErrorContains(t, err, "Connection refused")
	assert.Less(t, len(err.Error()), 3*maxDetail)

	_, err = interrupt(t, "echo Retrying connect >&2; touch ready; sleep 60")
	assert.EqualError(t, err, `context canceled: "Retrying connect"`)
}

func TestQuotedWordsSurviveAShell(t *testing.T) {
	words := []string{"", "two words", "it's", "$HOME", "`echo x`", "*", `\`, "a;b", "line\nbreak"}
	text, err := shell(t, time.Minute, `printf '%s|' `+Quote(words))
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "|")+"|", text)
}
