//go:build unix

package hadoop

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/loadmodel"
)

var histories = flag.Int("histories", 0, "how many histories TestRandomEvents plays (default 8, or 24 in a long run)")

// history plays random decisions, faults and acts of users and an operator. The world itself checks power, disks and
// recommissioning; history checks that work and the operator are respected.
type history struct {
	*cluster
	random *rand.Rand
	a      *Actuator

	claims   map[*machine]claim
	failRate float64
	// atCrash holds the files as they were when the program died. Whatever it does after that is undone.
	atCrash []string
	// crashed is true from a crash until the program has run a round again.
	crashed bool
	events  map[string]int
}

// claim is a line of the operator's.
type claim struct{ file, line string }

var files = []string{"yarn.exclude", "hdfs.exclude"}

func TestRandomEvents(t *testing.T) {
	t.Parallel()
	events := map[string]int{}
	count := *histories
	if count == 0 {
		count = longtest.Count(8, 24)
	}
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := newHistory(t, seed, events)
			for range 250 {
				h.disturb()
				h.apply(h.decide())
			}
			h.endFaults()
			h.wakeAll()
			h.sleepAsManyAsAllowed()
			h.wakeAll()
		})
	}
	t.Log(events)
	for _, event := range []string{
		"off", "on", "crash", "failover", "not refreshing", "full", "could fill", "hosts a master", "runs containers",
	} {
		assert.Positive(t, events[event], event)
	}
}

// newHistory has eight workers. node1 hosts a master, node2 and node3 have a label and GPUs, and node4 a small disk.
func newHistory(t *testing.T, seed int, events map[string]int) *history {
	t.Helper()
	h := &history{
		cluster: clusterOf(t, 8), random: rand.New(rand.NewPCG(uint64(seed), 0)),
		claims: map[*machine]claim{}, events: events, failRate: 0.02,
	}
	for i := range 1 + seed%3 {
		h.addService(fmt.Sprint("ns", i), 1+h.random.IntN(2))
	}
	if seed%4 != 3 {
		h.withPower()
	}
	if seed%4 == 2 {
		h.shareOneFile()
	}
	h.settings["dfs.replication"] = "2"
	h.mostReplicas = 2
	h.settings["ha.zookeeper.quorum"] = []string{"node1", "alias-node1", "back-node1"}[h.random.IntN(3)]
	h.machines[0].master = true
	for _, m := range h.machines[1:3] {
		m.gpus, m.label = 1, "gpu"
	}
	h.machines[3].disk /= 2
	for _, m := range h.machines {
		m.data = m.disk * (5 + h.random.IntN(20)) / 100
	}
	h.config.Parallel = 1 // so that a seed gives one order of commands
	h.around = h.watch
	h.a = h.actuator()
	return h
}

func (h *history) chance(p float64) bool { return h.random.Float64() < p }

func (h *history) periods(most int) time.Duration {
	return time.Duration(1+h.random.IntN(most)) * period
}

// watch lets a command fail before or after its effect, and checks that effect.
func (h *history) watch(line string, do func() error) error {
	if strings.HasPrefix(line, "lookup") {
		return do()
	}
	rate := h.failRate
	if strings.Contains(line, "getconf") { // there are dozens in a row
		rate /= 20
	}
	if h.atCrash != nil || h.chance(rate) {
		return failure("Connection refused")
	}
	words := strings.Fields(strings.Replace(line, ":", " ", 1))
	h.events[words[0]]++
	for m := range h.claims {
		assert.NotContains(h.t, words, m.name, "the operator has excluded it")
	}
	if words[0] == "off" {
		h.checkNoDiskIsFull()
	}
	before := h.operatorsNodes()
	err := do()
	assert.Equal(h.t, before, h.operatorsNodes(), line)
	if strings.Contains(line, "rmadmin") {
		h.checkRefresh()
	}
	if h.chance(rate / 4) {
		h.events["crash"]++
		h.atCrash = []string{h.read(files[0]), h.read(files[1])}
	}
	if h.chance(rate) {
		return failure("no answer")
	}
	return err
}

// operatorsNodes describes what the operator's lines have done so far. No command of the adapter's may change it.
func (h *history) operatorsNodes() map[string]string {
	states := map[string]string{}
	for m, c := range h.claims {
		if r := m.nodeManager; r != nil && c.file == files[0] {
			states[m.name] = fmt.Sprint(r.state, r.limit)
		}
		for _, s := range h.services {
			// A line for a node that the adapter has marked adds nothing to HDFS's file.
			if c.file == files[1] && m.dataNode && !h.marked(m) {
				states[m.name] += s.nameNodes[0].status[m]
			}
		}
	}
	return states
}

func (h *history) marked(m *machine) bool {
	text := h.read(files[0])
	return strings.Contains(text, m.name+" # metasched") || strings.Contains(text, "metasched: "+m.name+" ")
}

// checkRefresh sees that a ResourceManager that started now would kill no container of a node that we drain.
func (h *history) checkRefresh() {
	for _, m := range h.machines {
		if h.busy(m) && h.claims[m] == (claim{}) {
			assert.False(h.t, h.excludedFromYARN(m), "%s is listed with containers", m.name)
		}
	}
}

func (h *history) checkNoDiskIsFull() {
	for _, m := range h.inService(h.services[0]) {
		if !h.marked(m) {
			assert.LessOrEqual(h.t, m.used(), m.disk*85/100, "power goes while %s is full", m.name)
		}
	}
}

func (h *history) disturb() {
	m := h.machines[h.random.IntN(len(h.machines))]
	s := h.services[h.random.IntN(len(h.services))]
	standby := s.nameNodes[len(s.nameNodes)-1]
	events := []struct {
		weight   int
		possible bool
		happen   func()
	}{
		{4, true, func() { h.a = h.actuator() }},
		{3, len(h.claims) < 2 && h.claims[m] == claim{}, func() { h.claim(m) }},
		{25, h.claims[m] != claim{}, func() { h.lift(m) }},
		{6, true, h.refreshByHand},
		{3, !h.crashed, h.failOver},
		{6, h.working(m), func() { m.busyUntil = h.now + h.periods(20) }},
		{6, h.working(m), func() { m.servingUntil = h.now + h.periods(10) }},
		{3, true, func() { h.copyTime = h.periods(8) }},
		{2, !h.copying(), func() { m.data += max(0, m.disk*(70+h.random.IntN(20))/100-m.used()) }},
		{15, true, func() { m.data = min(m.data, m.disk/5) }},
		{2, true, func() { h.mostReplicas = 2 + h.random.IntN(2)*h.random.IntN(5) }},
		{4, len(s.nameNodes) > 1, func() { standby.down = !standby.down && h.chance(0.5) }},
		{4, !standby.down, func() { slices.Reverse(s.nameNodes) }},
		{1, true, func() { m.dataNode = false }},
		{1, true, func() { m.nodeManager = nil }},
		{1, true, h.pause},
		{25, !h.marked(m), func() { h.repair(m) }},
	}
	for _, event := range events {
		if h.random.IntN(100) < event.weight && event.possible {
			event.happen()
			break
		}
	}
	h.tick()
}

// copying is true while HDFS may yet copy some machine's blocks. The stand-in copies them all in one period, which
// leaves no time to recall a drain if users fill a disk just before.
func (h *history) copying() bool {
	return slices.ContainsFunc(h.machines, func(m *machine) bool {
		return h.services[0].nameNodes[0].status[m] == inProgress
	}) || strings.Contains(h.read(files[0]), "excluded")
}

// pause keeps the program down for long enough that silent daemons are given up.
func (h *history) pause() {
	for range 70 {
		h.tick()
	}
}

func (h *history) failOver() {
	h.events["failover"]++
	killed, mapOutputLost := h.restartResourceManager()
	for _, m := range slices.Concat(killed, mapOutputLost) {
		assert.Contains(h.t, h.claims, m, "%s lost work", m.name)
	}
}

// claim saves a line, which the operator may apply only later. Such a machine has no data, so that what fills disks
// is the adapter's doing.
func (h *history) claim(m *machine) {
	c := claim{files[0], []string{m.name, m.address.String()}[h.random.IntN(2)]}
	if h.config.Power != nil && h.chance(0.5) {
		c = claim{files[1], []string{m.alias, m.name + ":9866"}[h.random.IntN(2)]}
	}
	h.claims[m] = c
	m.data = 0
	clear(m.copies)
	if h.working(m) {
		m.busyUntil = h.now + 20*period
	}
	h.prepend(c.file, c.line)
	if h.chance(0.6) {
		h.refreshByHand()
	}
}

func (h *history) lift(m *machine) {
	c := h.claims[m]
	delete(h.claims, m)
	lines := slices.Collect(strings.Lines(h.read(c.file)))
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == c.line+"\n" })
	h.write(c.file, strings.Join(lines, ""))
	h.refreshByHand()
}

// refreshByHand has the masters read the files as they stand. The operator sees it through on every NameNode.
func (h *history) refreshByHand() {
	require.NoError(h.t, h.refreshYARN(2*time.Hour))
	for _, s := range h.services {
		for _, n := range s.nameNodes {
			n.down = false
		}
		require.NoError(h.t, h.refreshHDFS(s))
	}
}

// repair starts the daemons that have died on a machine that is not the adapter's.
func (h *history) repair(m *machine) {
	require.True(h.t, h.up(m), "%s is off, and in no file", m.name)
	m.dataNode = true
	if m.nodeManager == nil {
		h.startNodeManager(m)
	}
}

// decide names any machine, whatever its state.
func (h *history) decide() []loadmodel.Decision {
	var decisions []loadmodel.Decision
	for h.chance(0.35) {
		decisions = append(decisions, loadmodel.Decision{
			Action: []loadmodel.Action{loadmodel.Sleep, loadmodel.Sleep, loadmodel.Wake}[h.random.IntN(3)],
			Node:   h.machines[h.random.IntN(len(h.machines))].name,
		})
	}
	return decisions
}

func (h *history) apply(decisions []loadmodel.Decision) {
	labelled := func() bool { return h.working(h.machines[1]) || h.working(h.machines[2]) }
	hadLabel := labelled() && !slices.ContainsFunc(h.machines[1:3], func(m *machine) bool {
		return h.marked(m) || m.nodeManager == nil // YARN takes minutes to miss one
	})
	err := h.a.ApplyAll(h.t.Context(), decisions)
	for _, words := range []string{"not refreshing", "full", "could fill", "hosts a master", "runs containers"} {
		h.events[words] += strings.Count(fmt.Sprint(err), words)
	}
	h.crashed = h.atCrash != nil
	if h.crashed {
		h.write(files[0], h.atCrash[0])
		h.write(files[1], h.atCrash[1])
		h.atCrash = nil
		h.a = h.actuator()
	}
	for _, c := range h.claims {
		require.Contains(h.t, strings.Split(h.read(c.file), "\n"), c.line)
	}
	require.True(h.t, labelled() || !hadLabel, "the last node with the label has left")
	require.Empty(h.t, h.harms)
}

func (h *history) endFaults() {
	h.failRate = 0
	h.mostReplicas = 2
	h.copyTime = 2 * period
	for _, m := range h.machines {
		m.busyUntil, m.servingUntil = 0, 0
		m.data = m.disk / 10
		if h.claims[m] != (claim{}) {
			h.lift(m)
		}
	}
	for _, s := range h.services {
		s.nameNodes[len(s.nameNodes)-1].down = false
	}
}

// follow plays a controller that gives each node the action that choose returns.
func (h *history) follow(periods int, choose func(loadmodel.Node) loadmodel.Action) {
	for range periods {
		nodes, err := h.a.Nodes(h.t.Context())
		require.NoError(h.t, err)
		var decisions []loadmodel.Decision
		for _, node := range nodes {
			decisions = append(decisions, loadmodel.Decision{Action: choose(node), Node: node.Name})
		}
		h.apply(decisions)
		for _, m := range h.machines {
			if !h.marked(m) {
				h.repair(m)
			}
		}
		h.tick()
	}
}

func (h *history) wakeAll() {
	h.follow(15, func(node loadmodel.Node) loadmodel.Action {
		if node.State == loadmodel.Asleep || node.State == loadmodel.Draining {
			return loadmodel.Wake
		}
		return loadmodel.Hold
	})
	h.requireWhole()
}

// sleepAsManyAsAllowed checks that nodes do get to sleep, and that the rest are kept awake for a reason.
func (h *history) sleepAsManyAsAllowed() {
	h.pause() // for YARN to give up NodeManagers that died
	h.a = h.actuator()
	h.follow(20, func(node loadmodel.Node) loadmodel.Action {
		if node.State == loadmodel.Active && !node.KeepAwake {
			return loadmodel.Sleep
		}
		return loadmodel.Hold
	})
	awake := slices.Sorted(maps.Keys(h.a.KeptAwake()))
	require.Equal(h.t, len(h.machines)-len(awake), h.count("asleep"), h.nodes())
	require.LessOrEqual(h.t, len(awake), 4, h.a.KeptAwake())
}
