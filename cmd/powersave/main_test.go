//go:build unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/slurmtest"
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

// TestRealSlurm runs its cases at once, since they mostly wait for Slurm's timers.
func TestRealSlurm(t *testing.T) {
	var wg sync.WaitGroup
	wg.Go(func() { t.Run("a dry run changes nothing", slurmDryRun) })
	wg.Go(func() { t.Run("it wakes its own nodes on exit", slurmWakeOnExit) })
	wg.Go(func() { t.Run("a node that is reserved while asleep is named", slurmReservedWhileAsleep) })
	wg.Go(func() { t.Run("it wakes nodes after a hang-up, with nobody to read the log", slurmHangUp) })
	wg.Go(func() { t.Run("a node that stays asleep is a fault", slurmNodeStaysAsleep) })
	wg.Wait()
}

func slurmDryRun(t *testing.T) {
	server := slurmtest.Start(t)
	for flag, want := range map[string]string{"-protect=n1,n5": `-protect has \"n5\"`, "-partition=mian": `-partition has \"mian\"`} {
		p := launch(t, "slurm", "-conf", server.File, flag)
		assert.Equal(t, 1, p.status())
		assert.Contains(t, p.log(), want)
	}

	server.Run("scontrol", "update", "NodeName=n1", "State=POWER_DOWN", "Reason=metasched")
	server.Run("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=fan")
	server.AwaitState("idle+powered_down", "n1")
	before := server.Run("sinfo", "-N", "-O", "NodeList,StateComplete:40,Reason")
	p := launch(t, "slurm", "-conf", server.File, "-wake-on-exit", "-protect=n2", "-log=json")
	p.awaitLog(`"msg":"sleep","dry_run":true,"node":"n`)
	assert.Equal(t, 0, p.signal(os.Interrupt).status())
	assert.Contains(t, p.log(), `"msg":"left alone","dry_run":true,"count":1,"nodes":["n2"],"reason":"its state is idle+drain, with reason \"fan\""`)
	assert.Equal(t, before, server.Run("sinfo", "-N", "-O", "NodeList,StateComplete:40,Reason"))
}

func slurmWakeOnExit(t *testing.T) {
	server := slurmtest.Start(t)
	server.Run("scontrol", "update", "NodeName=n1", "State=POWER_DOWN")
	p := launch(t, "slurm", "-conf", server.File, "-act", "-wake-on-exit", "-protect=n4")
	server.Await("three nodes to be suspended", func() bool { return len(server.Switched()) == 3 })
	assert.Equal(t, 0, p.signal(syscall.SIGTERM).status())
	assert.Contains(t, p.log(), `msg=sleep dry_run=false node=n2 reason="load is low" load=0`)
	assert.Contains(t, p.log(), `msg=wake dry_run=false node=n2 reason="powersave is exiting"`)
	assert.Equal(t, []string{"idle+powered_down", "idle", "idle"}, []string{server.State("n1"), server.State("n2"), server.State("n3")})
	assert.ElementsMatch(t, []string{"suspend n1", "suspend n2", "suspend n3", "resume n2", "resume n3"}, server.Switched())
}

func slurmReservedWhileAsleep(t *testing.T) {
	server := slurmtest.Start(t)
	p := launch(t, "slurm", "-conf", server.File, "-act", "-wake-on-exit", "-protect=n2,n3,n4")
	server.AwaitState("idle+powered_down", "n1")
	server.Run("scontrol", "create", "reservation", "StartTime=now+30minutes", "Duration=10", "Nodes=n1", "Users=root", "Flags=MAINT")
	p.awaitLog(`nodes=[n1] reason="it is in a reservation, and still asleep"`)
	assert.Equal(t, 0, p.signal(os.Interrupt).status())
	assert.Contains(t, p.log(), `level=WARN msg="left alone, and may still be asleep" dry_run=false count=1 nodes=[n1]`)
}

func slurmHangUp(t *testing.T) {
	server := slurmtest.Start(t)
	p := &process{t: t, cmd: quickCommand(t, "slurm", "-conf", server.File, "-act", "-wake-on-exit", "-protect=n2,n3,n4")}
	log, err := p.cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, p.cmd.Start())
	server.AwaitState("idle+powered_down", "n1")
	require.NoError(t, log.Close())
	stop := syscall.SIGHUP
	if signal.Ignored(stop) { // the tests run under nohup
		stop = syscall.SIGTERM
	}
	assert.Equal(t, 0, p.signal(stop).status())
	assert.Equal(t, "idle", server.State("n1"))
}

func slurmNodeStaysAsleep(t *testing.T) {
	server := slurmtest.Start(t)
	server.Break("n1")
	args := []string{"-conf", server.File, "-act", "-wake-on-exit", "-protect=n2,n3", "-protect=n4"}
	p := launch(t, "slurm", append(args, "-exit-timeout=4s")...)
	server.AwaitState("idle+powered_down", "n1")
	assert.Equal(t, 1, p.signal(os.Interrupt).status())
	assert.Contains(t, p.log(), "1 of the nodes did not wake within -exit-timeout: [n1]")

	p = launch(t, "slurm", args...)
	p.awaitLog("msg=hold")
	p.signal(os.Interrupt).awaitLog("a second signal ends the wait")
	assert.Equal(t, -1, p.signal(syscall.SIGTERM).status())
}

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

func TestAFailedHookIsQuoted(t *testing.T) {
	err := hook([]string{"sh", "-c", `echo "no answer from $0"; exit 3`})(t.Context(), "w1; w2")
	require.EqualError(t, err, `sh: exit status 3: "no answer from w1; w2"`)
}
