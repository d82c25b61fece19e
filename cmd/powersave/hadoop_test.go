//go:build unix

package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

// standInHadoop returns the directory of a stand-in cluster, and the flags that reach it.
func standInHadoop(t *testing.T) (dir string, args []string) {
	t.Helper()
	dir = t.TempDir()
	for _, name := range []string{"yarn.exclude", "hdfs.exclude"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("# the operator's\n"), 0o600))
	}
	script := "sh testdata/hadoop.sh " + dir
	return dir, []string{
		"-exclude-file", dir + "/yarn.exclude", "-hdfs-exclude-file", dir + "/hdfs.exclude",
		"-yarn", script + " yarn", "-hdfs", script + " hdfs", "-ssh", script + " ssh", "-curl", script + " curl",
		"-power-off", script + " off", "-power-on", script + " on", "-protect=w2", "-wake-on-exit",
	}
}

func TestHadoopDryRun(t *testing.T) {
	dir, args := standInHadoop(t)
	p := launch(t, "hadoop", args...)
	p.awaitLog("msg=sleep dry_run=true node=w3")
	assert.Equal(t, 0, p.signal(os.Interrupt).status())
	assert.Equal(t, "# the operator's\n", read(dir+"/yarn.exclude"))
	assert.NoFileExists(t, dir+"/log")
	assert.NoFileExists(t, dir+"/ticks", "/proc was read")
	assert.Equal(t, 1, strings.Count(p.log(), "nodes=[w1] reason=\"it hosts a master"))
}

func TestHadoopLoadFromProc(t *testing.T) {
	for name, arg := range map[string]string{"on request": "-load=proc", "without sizes": "-load=yarn"} {
		t.Run(name, func(t *testing.T) {
			dir, args := standInHadoop(t)
			if arg == "-load=yarn" {
				require.NoError(t, os.WriteFile(dir+"/no-sizes", nil, 0o600))
			}
			p := launch(t, "hadoop", append(args, arg, "-curl=false")...)
			p.awaitLog("msg=sleep dry_run=true node=w3")
			assert.FileExists(t, dir+"/ticks")
		})
	}
}

func TestHadoopSleepsNothingWhileItCannotSeeWhatWaits(t *testing.T) {
	_, args := standInHadoop(t)
	p := launch(t, "hadoop", append(args, "-curl=false")...)
	p.awaitLog("/ws/v1/cluster/apps")
	p.awaitLog("msg=hold")
	assert.NotContains(t, p.log(), "msg=sleep")
}

// pretender is an actuator whose second node must stay awake once the first is asleep.
type pretender struct{ loadmodel.BatchActuator }

func (pretender) Nodes(context.Context) ([]loadmodel.Node, error) {
	return []loadmodel.Node{{Name: "a", State: loadmodel.Active}, {Name: "b", State: loadmodel.Active}}, nil
}

func (pretender) KeptAwake(asleep ...string) map[string]string {
	if slices.Equal(asleep, []string{"a"}) {
		return map[string]string{"b": fmt.Sprint("it is the last: as of ", time.Now())}
	}
	return nil
}

func TestReasonToStayAwakeFollowsTheDryRunAndIsLoggedOnce(t *testing.T) {
	var log strings.Builder
	w := &watched{cluster: cluster{BatchActuator: pretender{}}, log: slog.New(slog.NewTextHandler(&log, nil))}
	w.pretended = func() map[string]loadmodel.State {
		return map[string]loadmodel.State{"a": loadmodel.Asleep, "c": loadmodel.Active}
	}
	for range 3 {
		nodes, err := w.Nodes(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []bool{false, true}, []bool{nodes[0].KeepAwake, nodes[1].KeepAwake})
	}
	assert.Equal(t, 1, strings.Count(log.String(), "kept awake"))
}

func TestHadoopSleepsAndWakesOnExit(t *testing.T) {
	dir, args := standInHadoop(t)
	p := launch(t, "hadoop", append(args, "-act")...)
	p.await(dir+"/log", "off w3\n")
	assert.Equal(t, 0, p.signal(syscall.SIGTERM).status())
	assert.Contains(t, read(dir+"/log"), "on w3\n")
	assert.NoFileExists(t, dir+"/w3.stopped")
}

func TestAFailedHookIsQuoted(t *testing.T) {
	err := hook([]string{"sh", "-c", `echo "no answer from $0"; exit 3`})(t.Context(), "w1; w2")
	require.EqualError(t, err, `sh: exit status 3: "no answer from w1; w2"`)
}
