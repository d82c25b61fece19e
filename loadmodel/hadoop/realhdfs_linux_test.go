package hadoop

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/loadmodel"
)

// onRealHDFS is a cluster whose HDFS is real. YARN, ssh and the power switches are stand-ins.
type onRealHDFS struct {
	*cluster
	hdfs      *realHDFS
	checksums map[string][sha256.Size]byte
	// reported has every error of the adapter's.
	reported string
}

var realHosts = []string{"127.0.0.11", "127.0.0.12", "127.0.0.13", "127.0.0.14"}

func startOnRealHDFS(t *testing.T) *onRealHDFS {
	t.Helper()
	c := &onRealHDFS{cluster: clusterOf(t, 0), checksums: map[string][sha256.Size]byte{}}
	c.hdfs = startHDFS(t, c.hdfsFile, realHosts)
	for _, host := range realHosts {
		c.addMachine(host)
	}
	c.addService("", 1) // which nothing asks
	c.yarnSettings["yarn.resourcemanager.hostname"] = realHosts[3]
	c.config.Timeout = 2 * time.Minute
	c.config.Power = &Power{
		HDFSExcludeFile: c.hdfsFile,
		On:              func(context.Context, string) error { return nil },
		Off: func(_ context.Context, host string) error {
			c.hdfs.kill(host)
			return nil
		},
	}
	c.restartAdapter()
	c.awaitHDFS("Live datanodes (4)")
	return c
}

func (c *onRealHDFS) restartAdapter() {
	c.kept = nil
	a := c.keepActuator().kept
	a.client.localHost = localHost
	a.client.output = func(ctx context.Context, timeout time.Duration, limit int, argv []string) (string, error) {
		switch {
		case argv[0] == "hdfs":
			return command.Output(ctx, timeout, limit, c.hdfs.command(argv[1], argv[2:]...))
		case strings.HasSuffix(argv[len(argv)-1], "start datanode"):
			return "", c.hdfs.startDataNode(argv[len(argv)-2])
		}
		return c.output(ctx, timeout, limit, argv)
	}
}

func (c *onRealHDFS) tool(tool string, args ...string) (string, error) {
	return command.Output(c.t.Context(), c.config.Timeout, maxOutput, c.hdfs.command(tool, args...))
}

func (c *onRealHDFS) dfs(args ...string) string {
	text, err := c.tool("dfs", args...)
	require.NoError(c.t, err)
	return text
}

func (c *onRealHDFS) await(what string, holds func() bool) {
	c.t.Helper()
	began := time.Now()
	for !holds() {
		require.Less(c.t, time.Since(began), 3*time.Minute, "waiting for %s\n%s", what, c.reported)
		time.Sleep(300 * time.Millisecond)
	}
	c.t.Logf("%s: after %v", what, time.Since(began).Round(time.Second))
}

// awaitHDFS waits for a report with the given words and with every block fully replicated.
func (c *onRealHDFS) awaitHDFS(words string) {
	c.t.Helper()
	c.await(words, func() bool {
		text, _ := c.tool("dfsadmin", "-report") // the NameNode may be starting
		healthy := strings.Contains(text, "Under replicated blocks: 0\n") && !strings.Contains(text, "Safe mode")
		return healthy && strings.Contains(text, words)
	})
}

// holdUntil runs the adapter until its mark for a host, or one of its errors, has the given words.
func (c *onRealHDFS) holdUntil(words string) {
	c.t.Helper()
	c.reported = ""
	c.await(words, func() bool {
		c.reported += fmt.Sprintln(c.run(1))
		return strings.Contains(c.read("yarn.exclude")+c.reported, words)
	})
}

func (c *onRealHDFS) holdUntilBack(host string) {
	c.t.Helper()
	c.await(host+" back", func() bool {
		c.reported += fmt.Sprintln(c.run(1))
		return !strings.Contains(c.read("yarn.exclude"), host)
	})
	require.True(c.t, c.hdfs.runs(host) && c.working(c.machine(host)))
}

func (c *onRealHDFS) put(name string, megabytes, replicas int) {
	data := make([]byte, megabytes<<20)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(name))).Read(data) // it never fails
	c.checksums[name] = sha256.Sum256(data)
	c.write(name, string(data))
	c.dfs(fmt.Sprint("-Ddfs.replication=", replicas), "-put", c.path(name), "/"+name)
}

func (c *onRealHDFS) requireIntactData() {
	c.t.Helper()
	for name, checksum := range c.checksums {
		require.Equal(c.t, checksum, sha256.Sum256([]byte(c.dfs("-cat", "/"+name))), name)
	}
}

// One cluster serves all the cases in turn, since each start of Java is slow.
func TestRealHDFS(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	c := startOnRealHDFS(t)
	first, second := realHosts[0], realHosts[1]
	c.put("first", 16, 2)

	t.Log("the master's host stays on, and no other loopback address is taken for it or for our own")
	c.nodes()
	require.Equal(t, map[string]string{
		realHosts[3]: "it hosts a master: yarn.resourcemanager.hostname names 127.0.0.14",
	}, c.kept.KeptAwake())

	t.Log("a sleep, with a restart of the adapter")
	c.sleep(first)
	c.holdUntil(first + " draining")
	c.restartAdapter()
	c.holdUntil(first + " asleep")
	require.False(t, c.hdfs.runs(first))
	c.requireIntactData()

	t.Log("a recall")
	c.sleep(second)
	c.holdUntil(second + " draining")
	_ = c.try(loadmodel.Wake, second) // HDFS has yet to hear from it
	c.holdUntilBack(second)

	t.Log("a restart of the NameNode, and a wake")
	c.hdfs.kill("namenode")
	c.hdfs.startNameNode()
	c.awaitHDFS("Live datanodes (3)")
	_ = c.try(loadmodel.Wake, first)
	c.holdUntilBack(first)
	c.requireIntactData()

	t.Log("HDFS lets a node go although a file needs it for its fourth replica")
	c.put("wide", 1, 4)
	c.awaitHDFS("Live datanodes (4)")
	c.sleep(first)
	c.holdUntil("leaving " + first + " on for now: HDFS has under-replicated blocks")
	c.now += stallTime
	c.holdUntil("giving up the sleep of " + first)
	c.holdUntilBack(first)
	c.dfs("-setrep", "2", "/wide")
	c.now += learnedMinimumLife
	c.awaitHDFS("Live datanodes (4)")

	t.Log("a disk fills while a node is off")
	c.sleep(second)
	c.holdUntil(second + " asleep")
	var disk syscall.Statfs_t
	require.NoError(t, syscall.Statfs(c.hdfs.onDisk(first, ""), &disk))
	ballast := make([]byte, int(disk.Bavail)*int(disk.Bsize)-(diskMB<<20)/10)
	require.NoError(t, os.WriteFile(c.hdfs.onDisk(first, "ballast"), ballast, 0o600))
	c.holdUntil("waking " + second + ": the disks of " + first + " are over 85% full")
	require.NoError(t, os.Remove(c.hdfs.onDisk(first, "ballast")))
	c.holdUntilBack(second)

	t.Log("a sleep would overfill the disks")
	c.put("large", 60, 2)
	c.await("a refusal of every sleep", func() bool {
		c.now += reportLife
		c.nodes()
		reasons := c.kept.KeptAwake()
		return !slices.ContainsFunc(realHosts[:3], func(host string) bool {
			return !strings.Contains(reasons[host], tooFull)
		})
	})
	require.ErrorContains(t, c.try(loadmodel.Sleep, first), tooFull)
	require.Empty(t, c.read("hdfs.exclude"))
	c.put("last", 1, 2)
	c.requireIntactData()
}
