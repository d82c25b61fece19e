//go:build unix

package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
		"-exclude-file", dir + "/yarn.exclude", "-hdfs-exclude-file", dir + "/hdfs.exclude", "-protect=w1,w2", "-wake-on-exit",
		"-yarn", script + " yarn", "-hdfs", script + " hdfs", "-ssh", script + " ssh", "-power-off", script + " off", "-power-on", script + " on",
	}
}

func TestHadoopDryRun(t *testing.T) {
	dir, args := standInHadoop(t)
	p := launch(t, "hadoop", args...)
	p.awaitLog("msg=sleep dry_run=true node=w3")
	assert.Equal(t, 0, p.signal(os.Interrupt).status())
	assert.Equal(t, "# the operator's\n", read(dir+"/yarn.exclude"))
	assert.NoFileExists(t, dir+"/log")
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
