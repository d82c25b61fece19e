//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary be the command, so that tests can send it signals.
func TestMain(m *testing.M) {
	if os.Getenv("POWERSAVE_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

type process struct {
	t       *testing.T
	cmd     *exec.Cmd
	logFile string
}

// quickCommand has no delays between decisions.
func quickCommand(t *testing.T, system string, args ...string) *exec.Cmd {
	t.Helper()
	quick := []string{system, "-period=300ms", "-patience=0s", "-sleep-cooldown=0s", "-wake-cooldown=0s", "-exit-timeout=1m"}
	cmd := exec.CommandContext(t.Context(), os.Args[0], append(quick, args...)...)
	cmd.Env = append(os.Environ(), "POWERSAVE_TEST_MAIN=1")
	return cmd
}

// launch starts the command with its log in a file.
func launch(t *testing.T, system string, args ...string) *process {
	t.Helper()
	p := &process{t: t, logFile: filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(p.logFile)
	require.NoError(t, err)
	p.cmd = quickCommand(t, system, args...)
	p.cmd.Stderr = log
	require.NoError(t, p.cmd.Start())
	require.NoError(t, log.Close())
	t.Cleanup(func() {
		_ = p.cmd.Wait() // the context has killed it, unless it has been waited for
		if t.Failed() {
			t.Log(p.log())
		}
	})
	return p
}

func read(path string) string {
	text, _ := os.ReadFile(path) // one that is not there yet is empty
	return string(text)
}

func (p *process) log() string { return read(p.logFile) }

func (p *process) await(path, text string) {
	p.t.Helper()
	require.Eventually(p.t, func() bool { return strings.Contains(read(path), text) }, time.Minute, 50*time.Millisecond, "waiting for %q", text)
}

func (p *process) awaitLog(text string) { p.await(p.logFile, text) }

func (p *process) signal(s os.Signal) *process {
	require.NoError(p.t, p.cmd.Process.Signal(s))
	return p
}

// status is -1 if a signal ended the process.
func (p *process) status() int {
	_ = p.cmd.Wait() // the error repeats the status
	return p.cmd.ProcessState.ExitCode()
}

func TestBadStartsEndAtOnce(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SLURM_CONF", "")
	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"", 2, "want slurm or hadoop as the first argument"},
		{"-act slurm", 2, "want slurm or hadoop as the first argument"},
		{"-h", 0, "powersave hadoop -exclude-file FILE"},
		{"slurm -h", 0, "at which nodes wake (default 0.8)"},
		{"slurm -grace 1m", 2, "flag provided but not defined: -grace"},
		{"slurm -act false", 2, `"false" is not a flag`},
		{"slurm -log xml", 2, `-log is "xml", want text or json`},
		{"slurm -period 10", 2, "-period: time: missing unit"},
		{"slurm -min-awake 0", 2, "-min-awake: want more than 0"},
		{"slurm -high 80", 2, "powersave: -high is 80, want a fraction from 0 to 1"},
		{"slurm -low 0.9", 2, "-low is 0.9, want less than -high, which is 0.8"},
		{"slurm -drain-share 2", 2, "-drain-share is 2"},
		{"slurm -patience -1s", 2, "-patience is -1s"},
		{"slurm", 1, `\"sinfo\": executable file not found`},
		{"slurm -conf nowhere", 1, "cannot find slurm.conf"},
		{"hadoop", 1, "-exclude-file is empty"},
		{"hadoop -exclude-file testdata/hadoop.sh", 1, `-yarn: exec: \"yarn\": executable file not found`},
		{"hadoop -exclude-file testdata/hadoop.sh -ssh=", 1, "-ssh is empty, want a command"},
		{"hadoop -power-off x", 1, "want all of -hdfs-exclude-file, -power-off and -power-on, or none"},
	} {
		var stderr strings.Builder
		assert.Equal(t, test.status, run(t.Context(), strings.Fields(test.args), &stderr), test.args)
		assert.Contains(t, stderr.String(), test.want)
	}
}
