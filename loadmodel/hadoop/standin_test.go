//go:build unix

package hadoop

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The standin files play Hadoop. They follow NodesListManager, DecommissioningNodesWatcher, NodeCLI and AppInfo for
// YARN; DatanodeManager, DatanodeAdminManager, DFSAdmin and GetConf for HDFS; and hadoop-functions.sh for the
// daemons. They share no code with the adapter.

const period = 10 * time.Second

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// world is the machines and the masters.
type world struct {
	now      time.Duration
	machines []*machine
	named    map[string]*machine // by name and by alias
	bootTime time.Duration

	yarnFile     string // what the ResourceManager reads
	yarnExcluded map[string]bool
	yarnSettings map[string]string
	applications string // the web service's answer

	hdfsFile string
	services []*service
	settings map[string]string
	policies string        // what "hdfs ec" prints
	copyTime time.Duration // for a machine's blocks in one nameservice
	// mostReplicas is the largest replication factor of any file.
	mostReplicas int

	// harms lists what must never happen.
	harms []string
}

type machine struct {
	name, alias string
	address     netip.Addr
	// otherAddress belongs to a second interface, which only the name "back-NAME" leads to.
	otherAddress netip.Addr
	on           bool
	upAt         time.Duration
	master       bool

	nodeManager  *row // nil unless the process runs
	rows         []*row
	memory, gpus int
	label        string
	allocated    int           // of the memory, while it is busy
	busyUntil    time.Duration // it runs a container
	servingUntil time.Duration // it serves map output

	dataNode   bool // whether the process runs
	disk, data int
	copies     map[*machine]int // of other machines' data
}

func (w *world) harm(what string) { w.harms = append(w.harms, fmt.Sprintf("at %v: %s", w.now, what)) }

func (w *world) addMachine(name string) {
	n := len(w.machines) + 1
	m := &machine{
		name: name, alias: "alias-" + name, on: true,
		address:      netip.AddrFrom4([4]byte{127, 1, byte(n >> 8), byte(n)}),
		otherAddress: netip.AddrFrom4([4]byte{198, 18, byte(n >> 8), byte(n)}),
		nodeManager:  &row{state: "RUNNING"}, memory: 8192, allocated: 1024,
		dataNode: true, disk: 100_000, data: 100, copies: map[*machine]int{},
	}
	m.rows = []*row{m.nodeManager}
	w.machines = append(w.machines, m)
	w.named[m.name] = m
	w.named[m.alias] = m
}

func (w *world) machine(name string) *machine { return w.named[name] }

func (w *world) up(m *machine) bool { return m != nil && m.on && w.now >= m.upAt }

// pass moves the clock on by a period.
func (w *world) pass() {
	w.now += period
	for _, m := range w.machines {
		for _, r := range m.rows {
			w.passInYARN(m, r)
		}
		for _, s := range w.services {
			if m.dataNode {
				w.passInHDFS(m, s)
			}
		}
	}
}

func (w *world) switchOn(m *machine) {
	if !m.on {
		m.on = true
		m.upAt = w.now + w.bootTime
	}
}

func (w *world) switchOff(m *machine) {
	for _, s := range w.services {
		if s.uncopied[m] > 0 {
			w.harm(m.name + " lost power with uncopied blocks of nameservice " + s.id)
		}
		replicas := len(w.inService(s))
		for _, status := range s.nameNodes[0].status {
			if status == inProgress { // its replicas still count
				replicas++
			}
		}
		if m.on && replicas < w.mostReplicas {
			w.harm(m.name + " lost power while files lacked replicas")
		}
	}
	if m.nodeManager != nil {
		w.harm(m.name + " lost power while its NodeManager ran")
	}
	if m.master {
		w.harm(m.name + " lost power, and hosts a master")
	}
	m.on = false
	m.dataNode = false
	m.nodeManager = nil
}

// failure is what a command that exits with 1 prints.
type failure string

func (f failure) Error() string { return string(f) }

// executeOnMaster runs a command where the adapter runs.
func (w *world) executeOnMaster(words []string) (string, error) {
	target := w.services[0]
	if at := slices.Index(words, "-fs"); at >= 0 {
		i := slices.IndexFunc(w.services, func(s *service) bool { return words[at+1] == s.uri() })
		if i < 0 {
			return "", failure("java.net.UnknownHostException: " + words[at+1])
		}
		target = w.services[i]
		words = slices.Concat(words[:at], words[at+2:])
	}
	line := strings.Join(words, " ")
	switch {
	case line == "yarn node -list -all -showDetails":
		return w.nodeList(), nil
	case line == "yarn org.apache.hadoop.yarn.conf.YarnConfiguration":
		return w.printSettings(), nil
	case strings.HasPrefix(line, "yarn rmadmin -refreshNodes -g ") && len(words) == 6 && words[5] == "-server":
		seconds, err := strconv.ParseInt(words[4], 10, 32)
		if err == nil {
			err = w.refreshYARN(time.Duration(seconds) * time.Second)
		}
		return "", err
	case words[0] == "curl":
		return w.applications, nil
	case strings.HasPrefix(line, "hdfs getconf -confKey "):
		if value, found := w.settings[words[3]]; found {
			return value + "\n", nil
		}
		return "", failure("Configuration " + words[3] + " is missing.")
	case line == "hdfs ec -listPolicies":
		return w.policies, nil
	case line == "hdfs dfsadmin -refreshNodes":
		return "", w.refreshHDFS(target)
	case line == "hdfs dfsadmin -report":
		return w.report(target)
	}
	w.harm("unknown command " + line)
	return "", failure("unknown command")
}

func (w *world) executeOnWorker(m *machine, words []string) (string, error) {
	line := strings.Join(words, " ")
	switch {
	case line == "hostname -I || ip -o address":
		return m.otherAddress.String() + " 172.17.0.1 \n", nil
	case line == "hdfs --daemon start datanode" && !m.dataNode:
		m.dataNode = true
	case line == "yarn --daemon start nodemanager" && m.nodeManager == nil:
		w.startNodeManager(m)
	case strings.Contains(line, " --daemon start "):
		return "", failure(words[3] + " is running as process 4242.  Stop it first.")
	default:
		w.harm("unknown command " + line)
	}
	return "", nil
}

func hostsInFile(path string) (map[string]bool, error) {
	text, err := os.ReadFile(path)
	hosts := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		for word := range strings.FieldsSeq(line) {
			if word[0] == '#' {
				break
			}
			hosts[word] = true
		}
	}
	return hosts, err
}
