//go:build unix

package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/sshtest"
)

// cluster joins an Actuator to a world, and fails the test if that comes to harm.
// Commands are function calls until overSSH makes them programs.
type cluster struct {
	world
	t        *testing.T
	dir      string
	config   Config
	programs bool
	kept     *Actuator

	// The host on which the adapter runs.
	ownName      string
	ownAddresses []netip.Addr

	// around, if set, is given each command and power hook, and the means to carry it out.
	around func(line string, do func() error) error

	mu     sync.Mutex
	broken []string // a command fails if it has one of these in it
	log    []string
}

// newCluster has the workers node1 to node3, and one nameservice with a standby NameNode.
func newCluster(t *testing.T) *cluster {
	t.Helper()
	t.Parallel()
	c := clusterOf(t, 3)
	c.addService("ns1", 2)
	return c
}

func clusterOf(t *testing.T, workers int) *cluster {
	t.Helper()
	c := &cluster{t: t, dir: t.TempDir(), ownName: "controller"}
	c.ownAddresses = addressesIn("127.0.0.1 172.17.0.1")
	c.world = world{
		yarnFile: c.path("yarn.exclude"), hdfsFile: c.path("hdfs.exclude"),
		named: map[string]*machine{}, bootTime: 3 * period, copyTime: 2 * period,
		settings:     map[string]string{"dfs.replication": "1", "dfs.namenode.backup.address": "0.0.0.0:50100"},
		yarnSettings: map[string]string{"yarn.resourcemanager.webapp.address": "master:8088"},
		applications: `{"apps": null}`,
	}
	for i := range workers {
		c.addMachine(fmt.Sprint("node", i+1))
	}
	c.write("yarn.exclude", "")
	c.write("hdfs.exclude", "")
	c.config = Config{ExcludeFile: c.yarnFile}
	t.Cleanup(func() { assert.Empty(t, c.harms) })
	return c
}

func (c *cluster) withPower() *cluster {
	hook := func(verb string, flip func(*machine)) func(context.Context, string) error {
		return func(_ context.Context, host string) error {
			return c.carryOut(verb+" "+host, func() error {
				flip(c.machine(host))
				return nil
			})
		}
	}
	c.config.Power = &Power{HDFSExcludeFile: c.hdfsFile, On: hook("on", c.switchOn), Off: hook("off", c.switchOff)}
	return c
}

func (c *cluster) carryOut(line string, effect func() error) error {
	do := func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.log = append(c.log, line)
		if slices.ContainsFunc(c.broken, func(part string) bool { return strings.Contains(line, part) }) {
			return failure("Connection refused")
		}
		return effect()
	}
	if c.around != nil {
		return c.around(line, do)
	}
	return do()
}

// command runs words on a host, or on the master if that is "".
func (c *cluster) command(host string, words []string) (text string, err error) {
	err = c.carryOut(strings.TrimPrefix(host+": "+strings.Join(words, " "), ": "), func() error {
		switch m := c.machine(host); {
		case host == "":
			text, err = c.executeOnMaster(words)
		case c.up(m):
			text, err = c.executeOnWorker(m, words)
		default:
			err = failure("ssh: connect to host " + host + " port 22: No route to host")
		}
		return err
	})
	return text, err
}

func (c *cluster) output(ctx context.Context, _ time.Duration, _ int, argv []string) (string, error) {
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case argv[0] == "ssh":
		return c.command(argv[len(argv)-2], strings.Fields(strings.ReplaceAll(argv[len(argv)-1], "'", "")))
	}
	return c.command("", argv)
}

func (c *cluster) lookup(_ context.Context, _, name string) (addresses []netip.Addr, err error) {
	err = c.carryOut("lookup "+name, func() error {
		if m := c.machine(name); m != nil {
			addresses = []netip.Addr{netip.AddrFrom16(m.address.As16())}
			return nil
		}
		if m := c.machine(strings.TrimPrefix(name, "back-")); m != nil {
			addresses = []netip.Addr{m.otherAddress}
			return nil
		}
		return &net.DNSError{Name: name, Err: "no such host", IsNotFound: true}
	})
	return addresses, err
}

// standInFlag makes the test binary a yarn or hdfs program, which asks the test that ran it.
const standInFlag = "it's a $stand-in" // it has to survive the remote shell

func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != standInFlag {
		os.Exit(m.Run())
	}
	request := strings.Join(append([]string{os.Getenv("SSHTEST_HOST")}, os.Args[3:]...), "\n")
	response, err := http.Post(os.Args[2], "text/plain", strings.NewReader(request))
	if err != nil {
		panic(err)
	}
	stream, status := os.Stdout, 0
	if response.StatusCode != http.StatusOK {
		stream, status = os.Stderr, 1
	}
	fmt.Fprintln(os.Stderr, "WARN util.NativeCodeLoader: Unable to load native-hadoop library")
	if _, err := io.Copy(stream, response.Body); err != nil {
		panic(err)
	}
	syscall.Exit(status) // under the race detector, os.Exit waits for a second
}

// overSSH runs the commands as programs, and those of the workers through a real server.
func (c *cluster) overSSH() *cluster {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.synchronize()
		request, readErr := io.ReadAll(r.Body)
		words := strings.Split(string(request), "\n")
		text, err := c.command(words[0], words[1:])
		if err := errors.Join(readErr, err); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		fmt.Fprint(w, text)
	}))
	c.t.Cleanup(server.Close)
	self, err := os.Executable()
	require.NoError(c.t, err)
	c.programs = true
	c.config.SSH = sshtest.Start(c.t, "node1", "node2", "node3")
	c.config.YARN = []string{self, standInFlag, server.URL, "yarn"}
	if c.config.Power != nil {
		c.config.Power.HDFS = []string{self, standInFlag, server.URL, "hdfs"}
	}
	return c
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) write(name, text string) {
	require.NoError(c.t, os.WriteFile(c.path(name), []byte(text), 0o644))
}

func (c *cluster) read(name string) string {
	text, err := os.ReadFile(c.path(name))
	require.NoError(c.t, err)
	return string(text)
}

// prepend adds a line of the operator's.
func (c *cluster) prepend(name, line string) { c.write(name, line+"\n"+c.read(name)) }

// changes returns the commands since the last call, but for those that only ask.
func (c *cluster) changes() []string {
	log := c.log
	c.log = nil
	return slices.DeleteFunc(log, func(line string) bool {
		questions := []string{"-list", "-report", "getconf", "YarnConfiguration", "lookup ", "hostname -I", "curl"}
		return slices.ContainsFunc(questions, func(part string) bool { return strings.Contains(line, part) })
	})
}

// actuator is a new one every time until keepActuator is called, so most tests are also tests of restarts.
func (c *cluster) actuator() *Actuator {
	if c.kept != nil {
		return c.kept
	}
	a, err := New(c.config)
	require.NoError(c.t, err)
	run := c.output
	if c.programs {
		run = a.client.output
	} else {
		a.client.now = c.clock
	}
	a.client.localHost = func() (string, []netip.Addr, error) { return c.ownName, c.ownAddresses, nil }
	a.client.resolver.lookup = c.lookup
	a.client.output = func(ctx context.Context, timeout time.Duration, limit int, argv []string) (string, error) {
		c.synchronize()
		defer c.synchronize()
		return run(ctx, timeout, limit, argv)
	}
	return a
}

func (c *cluster) keepActuator() *cluster {
	c.kept = c.actuator()
	return c
}

func (c *cluster) clock() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return epoch.Add(c.now)
}

// synchronize orders the test with the server of overSSH, which it otherwise reaches only through another process.
func (c *cluster) synchronize() {
	c.mu.Lock()
	defer c.mu.Unlock()
}

func (c *cluster) try(action loadmodel.Action, host string) error {
	return c.actuator().Apply(c.t.Context(), loadmodel.Decision{Action: action, Node: host})
}

func (c *cluster) sleep(host string) { require.NoError(c.t, c.try(loadmodel.Sleep, host)) }
func (c *cluster) wake(host string)  { require.NoError(c.t, c.try(loadmodel.Wake, host)) }

func (c *cluster) tick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pass()
}

// run holds for some periods, and returns the error of the last.
func (c *cluster) run(periods int) (err error) {
	for range periods {
		c.tick()
		err = c.try(loadmodel.Hold, "")
	}
	return err
}

// putToSleep takes a host all the way, and clears the log.
func (c *cluster) putToSleep(host string) {
	c.sleep(host)
	require.NoError(c.t, c.run(4))
	require.Contains(c.t, c.nodes(), host+" asleep")
	c.changes()
}

func (c *cluster) nodes() string {
	nodes, err := c.actuator().Nodes(c.t.Context())
	require.NoError(c.t, err)
	words := make([]string, len(nodes))
	for i, node := range nodes {
		words[i] = fmt.Sprint(node.Name, " ", node.State)
	}
	return strings.Join(words, ", ")
}

// requireKeptAwake checks that Nodes and Apply agree that a host must not sleep, and why.
func (c *cluster) requireKeptAwake(host, reason string) {
	c.t.Helper()
	a := c.actuator()
	nodes, err := a.Nodes(c.t.Context())
	require.NoError(c.t, err)
	require.True(c.t, slices.ContainsFunc(nodes, func(n loadmodel.Node) bool { return n.Name == host && n.KeepAwake }))
	require.Contains(c.t, a.KeptAwake()[host], reason)
	require.ErrorContains(c.t, c.try(loadmodel.Sleep, host), reason)
	require.Contains(c.t, c.nodes(), host+" active")
}

// shareOneFile makes HDFS read YARN's exclude file.
func (c *cluster) shareOneFile() {
	require.NoError(c.t, os.Remove(c.hdfsFile))
	require.NoError(c.t, os.Symlink("yarn.exclude", c.hdfsFile))
}

// requireWhole checks that every machine is in service, and that no line of ours is left.
func (c *cluster) requireWhole() {
	c.t.Helper()
	require.NotContains(c.t, c.read("yarn.exclude")+c.read("hdfs.exclude"), "metasched")
	for _, m := range c.machines {
		require.True(c.t, c.working(m), "the NodeManager of %s runs", m.name)
		require.True(c.t, m.dataNode, "the DataNode of %s runs", m.name)
		for _, s := range c.services {
			for _, n := range s.nameNodes {
				require.Equal(c.t, "Normal", n.status[m], "%s in %s", m.name, s.id)
			}
		}
	}
}
