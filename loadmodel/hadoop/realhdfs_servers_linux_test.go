package hadoop

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// realHDFS is HDFS 2.7.3 on loopback: a NameNode on 127.0.0.1, and a DataNode on each of some other addresses. Each
// DataNode's disk is a tmpfs in a mount namespace that ends with the test.
type realHDFS struct {
	t         *testing.T
	dir       string
	classPath string
	port      int    // the NameNode's
	namespace string // the id of the process that holds the disks

	mu      sync.Mutex
	servers map[string]*exec.Cmd // by host, and "namenode"
}

const diskMB = 64

// startHDFS skips the test if it cannot run, unless METASCHED_REQUIRE_SERVERS is set.
func startHDFS(t *testing.T, excludeFile string, hosts []string) *realHDFS {
	t.Helper()
	jars := os.Getenv("METASCHED_HDFS_JARS")
	if err := checkHDFSCanRun(jars); err != nil {
		giveUp := t.Skipf
		if os.Getenv("METASCHED_REQUIRE_SERVERS") != "" {
			giveUp = t.Fatalf
		}
		giveUp("cannot run HDFS, which takes java, root, and its jars in $METASCHED_HDFS_JARS: %v", err)
	}
	h := &realHDFS{t: t, dir: t.TempDir(), port: freePort(t), servers: map[string]*exec.Cmd{}}
	h.configure(jars, excludeFile)
	h.mountDisks(hosts)
	t.Cleanup(func() {
		for _, name := range append(hosts, "namenode") {
			h.kill(name)
		}
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(h.dir, "namenode.log"))
			t.Logf("%s", log[max(0, len(log)-8000):])
		}
	})
	format := h.java("hdfs.server.namenode.NameNode", "-format", "-nonInteractive")
	out, err := exec.Command(format[0], format[1:]...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	h.startNameNode()
	for _, host := range hosts {
		h.relay(host)
		require.NoError(t, h.startDataNode(host))
	}
	return h
}

func checkHDFSCanRun(jars string) error {
	_, jarErr := os.Stat(filepath.Join(jars, "hadoop-hdfs-2.7.3.jar"))
	_, javaErr := exec.LookPath("java")
	_, nsenterErr := exec.LookPath("nsenter")
	return errors.Join(jarErr, javaErr, nsenterErr, exec.Command("unshare", "--mount", "true").Run())
}

// freePort stays below the ports that the kernel gives to clients, which could take one while its server is down.
func freePort(t *testing.T) int {
	t.Helper()
	for {
		port := 30000 + 4*rand.IntN(600)
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		if !errors.Is(err, syscall.EADDRINUSE) {
			require.NoError(t, err)
			require.NoError(t, listener.Close())
			return port
		}
	}
}

func (h *realHDFS) configure(jars, excludeFile string) {
	conf := filepath.Join(h.dir, "conf")
	for _, name := range []string{"hdfs", "datanode", "static"} { // the web servers insist on these
		require.NoError(h.t, os.MkdirAll(filepath.Join(conf, "webapps", name), 0o755))
	}
	h.classPath = conf
	for pattern := range strings.FieldsSeq("hadoop commons guava protobuf slf4j log4j jetty javax.servlet " +
		"javax.ws.rs jersey jackson-*-asl netty htrace xerces xmlenc avro leveldb http gson jsp") {
		found, err := filepath.Glob(filepath.Join(jars, pattern+"*.jar"))
		require.NoError(h.t, err)
		h.classPath = strings.Join(append([]string{h.classPath}, found...), ":")
	}
	var site strings.Builder
	for key, value := range map[string]string{
		"fs.defaultFS":              fmt.Sprint("hdfs://127.0.0.1:", h.port),
		"hadoop.tmp.dir":            filepath.Join(h.dir, "tmp"),
		"dfs.namenode.http-address": "127.0.0.1:0",
		"dfs.hosts.exclude":         excludeFile,
		"dfs.replication":           "2",
		"dfs.blocksize":             "1048576",
		"dfs.webhdfs.enabled":       "false",

		"dfs.heartbeat.interval":                                 "1",
		"dfs.namenode.decommission.interval":                     "1",
		"dfs.namenode.replication.interval":                      "1",
		"dfs.namenode.replication.max-streams":                   "20",
		"dfs.namenode.replication.work.multiplier.per.iteration": "20",
		"dfs.namenode.replication.pending.timeout-sec":           "10",
		"dfs.namenode.replication.considerLoad":                  "false",
		"dfs.namenode.safemode.extension":                        "0",
		"dfs.namenode.datanode.registration.ip-hostname-check":   "false",
	} {
		fmt.Fprintf(&site, "<property><name>%s</name><value>%s</value></property>\n", key, value)
	}
	for name, text := range map[string]string{
		"core-site.xml": "<configuration>\n" + site.String() + "</configuration>\n",
		"hdfs-site.xml": "<configuration>\n" + site.String() + "</configuration>\n",
		"log4j.properties": "log4j.rootLogger=INFO,e\nlog4j.appender.e=org.apache.log4j.ConsoleAppender\n" +
			"log4j.appender.e.target=System.err\nlog4j.appender.e.layout=org.apache.log4j.TTCCLayout\n",
	} {
		require.NoError(h.t, os.WriteFile(filepath.Join(conf, name), []byte(text), 0o644))
	}
}

func (h *realHDFS) mountDisks(hosts []string) {
	const script = `for host; do mkdir $host && mount -t tmpfs -o size=%dm tmpfs $host || exit; done; echo; exec cat`
	holder := exec.Command("unshare", "--mount", "sh", "-c", fmt.Sprintf(script, diskMB), "sh")
	holder.Args = append(holder.Args, hosts...)
	holder.Dir = h.dir
	lifeline, err := holder.StdinPipe() // closes even if the test is killed
	require.NoError(h.t, err)
	ready, err := holder.StdoutPipe()
	require.NoError(h.t, err)
	require.NoError(h.t, holder.Start())
	h.t.Cleanup(func() { require.NoError(h.t, errors.Join(lifeline.Close(), holder.Wait())) })
	_, err = ready.Read(make([]byte, 1))
	require.NoError(h.t, err, "mounting the disks")
	h.namespace = strconv.Itoa(holder.Process.Pid)
}

// onDisk returns the path by which the test reaches a file on a DataNode's disk.
func (h *realHDFS) onDisk(host, name string) string {
	return filepath.Join("/proc", h.namespace, "root", h.dir, host, name)
}

// relay passes a DataNode's calls on from its own address, by which the NameNode knows it.
func (h *realHDFS) relay(host string) {
	listener, err := net.Listen("tcp", fmt.Sprint(host, ":", h.port))
	require.NoError(h.t, err)
	h.t.Cleanup(func() { require.NoError(h.t, listener.Close()) })
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(host)}}
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side may be killed
		_ = to.Close()
	}
	go func() {
		for {
			dataNode, err := listener.Accept()
			if err != nil {
				return
			}
			nameNode, err := dialer.Dial("tcp", fmt.Sprint("127.0.0.1:", h.port))
			if err != nil {
				_ = dataNode.Close() // it tries again
				continue
			}
			go pass(dataNode, nameNode)
			go pass(nameNode, dataNode)
		}
	}()
}

func (h *realHDFS) java(class string, args ...string) []string {
	return slices.Concat([]string{
		"java", "-Xmx200m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData",
		"-Djava.net.preferIPv4Stack=true", "-cp", h.classPath, "org.apache.hadoop." + class,
	}, args)
}

// command does what the script bin/hdfs does, which the jars come without.
func (h *realHDFS) command(tool string, args ...string) []string {
	classes := map[string]string{
		"dfsadmin": "hdfs.tools.DFSAdmin", "getconf": "hdfs.tools.GetConf", "dfs": "fs.FsShell",
	}
	if classes[tool] == "" {
		return h.java(tool, args...)
	}
	return h.java(classes[tool], args...)
}

func (h *realHDFS) start(name string, argv []string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.servers[name] != nil {
		return nil
	}
	log, err := os.Create(filepath.Join(h.dir, name+".log"))
	if err != nil {
		return err
	}
	server := exec.Command(argv[0], argv[1:]...)
	server.Stderr = log
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	err = server.Start()
	if err == nil {
		h.servers[name] = server
	}
	return errors.Join(err, log.Close())
}

func (h *realHDFS) startNameNode() {
	require.NoError(h.t, h.start("namenode", h.java("hdfs.server.namenode.NameNode")))
}

func (h *realHDFS) startDataNode(host string) error {
	return h.start(host, slices.Concat([]string{"nsenter", "--mount", "--target", h.namespace}, h.java(
		"hdfs.server.datanode.DataNode", "-fs", fmt.Sprint("hdfs://", host, ":", h.port),
		"-Ddfs.datanode.hostname="+host, "-Ddfs.datanode.data.dir="+filepath.Join(h.dir, host, "data"),
		fmt.Sprint("-Ddfs.datanode.address=", host, ":", h.port+1),
		fmt.Sprint("-Ddfs.datanode.ipc.address=", host, ":", h.port+2),
		fmt.Sprint("-Ddfs.datanode.http.address=", host, ":", h.port+3),
	)))
}

// kill ends a server as a loss of power would.
func (h *realHDFS) kill(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if server := h.servers[name]; server != nil {
		_ = server.Process.Kill() // it may have failed to start
		_ = server.Wait()
		delete(h.servers, name)
	}
}

func (h *realHDFS) runs(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.servers[name] != nil
}
