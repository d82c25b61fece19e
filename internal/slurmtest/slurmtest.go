// Package slurmtest runs a real Slurm on the loopback address, for tests.
//
// Node n1 has 2 CPUs, n2 has 4, n3 has 8 and n4 has 16, with 1000 MB for each. n4 also has two GPUs
// of type a100, for which other devices stand in. n1 and n2 have the feature "old", n3 and n4 "new".
// All are in the partition "main", and n4 is in the hidden partition "gpu" too. The node "spare" is in none,
// and never runs. Jobs really run. A node powers down when its slurmd ends.
//
// It runs the Slurm that is on the PATH, and is known to work with 22.05 and 26.05.
package slurmtest

import (
	_ "embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"text/template"
	"time"

	"github.com/stretchr/testify/require"
)

//go:embed files.tmpl
var files string

// A Cluster lasts until its test ends.
type Cluster struct {
	// File is the path of its slurm.conf.
	File string

	tb  testing.TB
	dir string
}

// isolated runs a program as the first process of its own namespaces. When it ends, the kernel ends
// every daemon and job. It may also take a host name that resolves to loopback, where Slurm will listen.
var isolated = []string{"--pid", "--fork", "--kill-child", "--mount-proc", "--uts"}

// Start starts a cluster with further lines of slurm.conf, which override the usual ones. It skips
// the test without Slurm or root, unless METASCHED_REQUIRE_SERVERS is set.
func Start(tb testing.TB, lines ...string) *Cluster {
	tb.Helper()
	requireSlurm(tb)
	// A socket's path must be short, and the path of tb.TempDir holds the test's name.
	dir, err := os.MkdirTemp("", "slurm") //nolint:usetesting // see above
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, os.RemoveAll(dir)) })
	c := &Cluster{File: filepath.Join(dir, "slurm.conf"), tb: tb, dir: dir}
	c.writeFiles(lines)

	first := c.command("unshare", append(isolated, "sh", "init")...)
	lifeline, err := first.StdinPipe() // closes even if the test is killed
	require.NoError(tb, err)
	require.NoError(tb, first.Start())
	tb.Cleanup(func() {
		if tb.Failed() {
			states, _ := c.command("sinfo", "-N", "-O", "NodeList,StateComplete:60,Reason:").CombinedOutput()
			tb.Logf("%s%s", c.read("daemons.log"), states)
		}
		_ = lifeline.Close()
		_ = first.Wait() // it has ended either way
	})
	c.Await("four idle nodes", func() bool {
		log := c.read("daemons.log")
		require.NotContains(tb, log, "fatal:")
		if !strings.Contains(log, "Running as primary controller") {
			return false // a command would wait for seconds before it tried again
		}
		out, _ := c.command("sinfo", "-hN", "-p", "main", "-o", "%T").Output()
		return string(out) == strings.Repeat("idle\n", 4)
	})
	return c
}

func requireSlurm(tb testing.TB) {
	tb.Helper()
	if err := available(); err != nil {
		if os.Getenv("METASCHED_REQUIRE_SERVERS") == "" {
			tb.Skipf("cannot run Slurm: %v", err)
		}
		tb.Fatalf("cannot run Slurm: %v", err)
	}
}

func available() error {
	for _, program := range []string{
		"unshare", "setsid", "mungekey", "munged", "slurmctld", "slurmd", "sinfo", "squeue", "scontrol", "sbatch",
	} {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	if out, err := exec.Command("unshare", append(isolated, "true")...).CombinedOutput(); err != nil {
		return fmt.Errorf("it takes root, with the right to make namespaces: %w: %s", err, out)
	}
	return nil
}

// Version returns the version that [Start] would start, such as "22.05.8". It skips the test as Start does.
func Version(tb testing.TB) string {
	tb.Helper()
	requireSlurm(tb)
	// Without a slurm.conf, sinfo would look for a cluster even to print its version.
	dir := tb.TempDir()
	c := &Cluster{File: filepath.Join(dir, "slurm.conf"), tb: tb, dir: dir}
	require.NoError(tb, os.WriteFile(c.File, []byte("ClusterName=none\nSlurmctldHost=localhost\n"), 0o600))
	_, version, _ := strings.Cut(c.Run("sinfo", "--version"), " ")
	return version
}

// Ports are handed out in turn, from a place that other processes are unlikely to share. They are below
// those that the kernel gives to clients, which could otherwise take one while its node sleeps.
var (
	firstPort = 10000 + rand.IntN(20000)
	usedPorts atomic.Int32
)

func (c *Cluster) freePort() int {
	for {
		port := firstPort + int(usedPorts.Add(1))
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if !errors.Is(err, syscall.EADDRINUSE) {
			require.NoError(c.tb, err)
			require.NoError(c.tb, listener.Close())
			return port
		}
	}
}

func (c *Cluster) writeFiles(lines []string) {
	ports := make([]int, 6)
	for i := range ports {
		ports[i] = c.freePort()
	}
	templates := template.Must(template.New("").Parse(files))
	for _, name := range []string{"slurm.conf", "gres.conf", "init", "suspend", "resume"} {
		var text strings.Builder
		require.NoError(c.tb, templates.ExecuteTemplate(&text, name, struct {
			Dir, Path string
			Ports     []int
			Lines     []string
		}{c.dir, os.Getenv("PATH"), ports, lines}))
		require.NoError(c.tb, os.WriteFile(c.path(name), []byte(text.String()), 0o700))
	}
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

// read returns a file of the cluster's, or "" if there is none yet.
func (c *Cluster) read(name string) string {
	text, _ := os.ReadFile(c.path(name))
	return string(text)
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SLURM_CONF=" + c.File}
	return cmd
}

// Run runs one of Slurm's commands on this cluster, and returns what it printed.
func (c *Cluster) Run(program string, args ...string) string {
	c.tb.Helper()
	var stderr strings.Builder
	cmd := c.command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(c.tb, err, "%s %q: %s%s", program, args, out, &stderr)
	return strings.TrimSpace(string(out))
}

// Await fails the test unless something comes true within a time that no working run needs.
func (c *Cluster) Await(what string, holds func() bool) {
	c.tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(200 * time.Millisecond) {
		require.True(c.tb, time.Now().Before(deadline), "waiting for %s", what)
	}
}

// State returns a node's state and flags, such as "idle+powered_down".
func (c *Cluster) State(node string) string {
	c.tb.Helper()
	_, rest, _ := strings.Cut(c.Run("sinfo", "-hN", "-O", "NodeList:=,StateComplete:"), node+"=")
	state, _, _ := strings.Cut(rest, "\n")
	return state
}

// Reason returns the reason of a node that is in one partition, or "none".
func (c *Cluster) Reason(node string) string {
	c.tb.Helper()
	return c.Run("sinfo", "-h", "-n", node, "-O", "Reason:")
}

// Update runs "scontrol update" on a list of nodes.
func (c *Cluster) Update(nodes string, settings ...string) {
	c.tb.Helper()
	c.Run("scontrol", append([]string{"update", "NodeName=" + nodes}, settings...)...)
}

// AwaitState waits until each of the nodes is in the given state.
func (c *Cluster) AwaitState(state string, nodes ...string) {
	c.tb.Helper()
	for _, node := range nodes {
		c.Await(node+" to be "+state, func() bool { return c.State(node) == state })
	}
}

// Switched lists the calls of the power programs so far, such as "suspend n1" and "resume n1".
func (c *Cluster) Switched() []string {
	return strings.FieldsFunc(c.read("power.log"), func(r rune) bool { return r == '\n' })
}

// Break keeps a node from ever booting again.
func (c *Cluster) Break(node string) {
	require.NoError(c.tb, os.WriteFile(c.path(node+".broken"), nil, 0o600))
}

// Submit submits a job that runs until [Cluster.Finish], and returns its id.
func (c *Cluster) Submit(options ...string) string {
	c.tb.Helper()
	script := "touch $SLURM_JOB_ID.started; until [ -e $SLURM_JOB_ID.finish ]; do sleep 0.2; done"
	usual := []string{"--parsable", "--no-requeue", "--output=/dev/null", "--wrap", script}
	return c.Run("sbatch", append(usual, options...)...)
}

// JobState returns a job's state, such as "RUNNING".
func (c *Cluster) JobState(id string) string {
	c.tb.Helper()
	return c.Run("squeue", "-h", "--states=all", "-j", id, "-o", "%T")
}

// AwaitStart waits until a job's script runs.
func (c *Cluster) AwaitStart(id string) {
	c.tb.Helper()
	c.Await("job "+id+" to start", func() bool {
		_, err := os.Stat(c.path(id + ".started"))
		return err == nil
	})
}

// Finish lets a job end, and fails the test unless it completes.
func (c *Cluster) Finish(id string) {
	c.tb.Helper()
	require.NoError(c.tb, os.WriteFile(c.path(id+".finish"), nil, 0o600))
	c.Await("job "+id+" to complete", func() bool { return c.JobState(id) == "COMPLETED" })
}
