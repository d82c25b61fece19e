package slurm

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

var (
	_ loadmodel.QueueSource   = (*Cluster)(nil)
	_ loadmodel.BatchActuator = (*Cluster)(nil)
)

func decide(action loadmodel.Action, nodes ...string) (decisions []loadmodel.Decision) {
	for _, name := range nodes {
		decisions = append(decisions, loadmodel.Decision{Action: action, Node: name})
	}
	return decisions
}

func TestNewRefuses(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SLURM_CONF", "")
	for want, config := range map[string]Config{
		"slurm: Timeout is -1s, want at least 0s": {Timeout: -time.Second},
		"slurm: ReservationLead is -1s":           {ReservationLead: -time.Second},
		"slurm: cannot find slurm.conf":           {File: filepath.Join(t.TempDir(), "none")},
	} {
		_, err := New(config)
		require.ErrorContains(t, err, want)
		require.ErrorIs(t, err, loadmodel.ErrInvalid)
	}
	_, err := New(Config{})
	require.ErrorContains(t, err, `"sinfo": executable file not found`)
}

func TestStatesAndOrders(t *testing.T) {
	const active, draining, asleep, waking = loadmodel.Active, loadmodel.Draining, loadmodel.Asleep, loadmodel.Waking
	for _, test := range []struct {
		flags, reason           string
		state                   loadmodel.State
		onHold, onSleep, onWake string
	}{
		{"idle", "", active, "", "POWER_DOWN_ASAP", ""},
		{"mixed+completing+planned", "an old reason", active, "", "POWER_DOWN_ASAP", ""},
		{"allocated+drain+power_down", sleepMark, draining, "", "", "UNDRAIN"},
		{"idle+drain+power_down", sleepMark, draining, "", "", "UNDRAIN POWER_UP"},
		{"idle+power_down+not_responding", wakeMark, waking, "", "", ""},
		{"idle+powering_down", sleepMark, asleep, "", "", "POWER_UP"},
		{"idle+cloud+powered_down", sleepMark, asleep, "", "", "POWER_UP"},
		{"idle+powering_down", wakeMark, waking, "", "", ""},
		{"idle+powered_down", wakeMark, waking, "POWER_UP", "POWER_UP", "POWER_UP"},
		{"idle+power_up+powered_down", wakeMark, waking, "", "", ""},
		{"mixed+powered_down", "", waking, "", "", ""},
		{"allocated+not_responding+powering_up", "", waking, "", "", ""},
		{flags: "idle+powered_down"},
		{flags: "idle+powering_down", reason: "metasched broke it"},
		{flags: "mixed+power_down"},
		{flags: "allocated+drain+power_down", reason: "POWER_DOWN_ASAP"},
		{flags: "idle+drain", reason: sleepMark},
		{flags: "idle+drain+powered_down", reason: sleepMark},
		{flags: "down+powered_down", reason: sleepMark},
		{flags: "idle+not_responding"},
		{flags: "idle+reserved"},
		{flags: "idle+maintenance+powered_down", reason: sleepMark},
		{flags: "idle+fail"},
		{flags: "mixed+reboot_requested"},
		{flags: "idle+a_flag_of_the_future"},
		{flags: "unknown"},
	} {
		t.Run(test.flags+" "+test.reason, func(t *testing.T) {
			for action, want := range []string{test.onHold, test.onSleep, test.onWake} {
				s := &standIn{nodes: []record{{"NodeList": "n", "StateComplete": test.flags, "Reason": test.reason}}}
				c := s.cluster(Config{})
				nodes, err := c.Nodes(t.Context())
				require.NoError(t, err)
				assert.Equal(t, test.state, append(nodes, loadmodel.Node{})[0].State)

				d := loadmodel.Decision{Action: loadmodel.Action(action), Node: "n"}
				refused := d.Action != loadmodel.Hold && test.state == 0 || d.Action == loadmodel.Sleep && test.state == waking
				assert.Equal(t, refused, c.Apply(t.Context(), d) != nil, d)
				var orders []string
				for _, update := range s.updates {
					orders = append(orders, strings.TrimPrefix(update[1], "State="))
				}
				assert.Equal(t, want, strings.Join(orders, " "), d)
			}
		})
	}
}

func TestLeftAlone(t *testing.T) {
	s := &standIn{
		nodes: []record{
			{"NodeList": "late", "StateComplete": "idle+powered_down", "Reason": sleepMark, "TimeStamp": "200"},
			{"NodeList": "early", "StateComplete": "idle+powered_down", "Reason": sleepMark, "TimeStamp": "100"},
			{"NodeList": "early", "PartitionName": "other", "Available": "down"},
			{"NodeList": "apart", "PartitionName": "other"},
			{"NodeList": "closed", "Available": "inactive"},
			{"NodeList": "ALL"}, {"NodeList": "k07"}, {"NodeList": "r1"},
		},
		config: "SuspendExcNodes = j[1-3],k[01-10]:4\n",
		reservations: "ReservationName=licences StartTime=1 EndTime=2 Duration=1-00:00:00 Nodes=(null) NodeCnt=0\n" +
			"ReservationName=b StartTime=1 EndTime=2 Duration=1-00:00:00 Nodes=r[1-2] NodeCnt=2\n",
	}
	c := s.cluster(Config{Partitions: []string{"main"}, ReservationLead: time.Hour})
	alone, err := c.LeftAlone(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		"apart": "it is in none of the chosen partitions", "closed": "its partitions are down", "k07": "it is in SuspendExcNodes",
		"r1": "it is in a reservation", "ALL": "scontrol would not read its name as one node's",
	}, alone)
	nodes, err := c.Nodes(t.Context())
	require.NoError(t, err)
	require.Len(t, nodes, 2)
	assert.Equal(t, "early", nodes[0].Name)

	require.ErrorContains(t, c.ApplyAll(t.Context(), decide(loadmodel.Wake, "early,late", "late")), `node "early,late": sinfo does not list it`)
	assert.Equal(t, [][]string{{"NodeName=late", "State=POWER_UP", "Reason=metasched: waking"}}, s.updates)
}

func TestTheExemptionsOfLaterReleasesAreKept(t *testing.T) {
	s := &standIn{
		version: "26.05.3",
		config:  "SuspendExcStates = DOWN,dynamic_n,CLOUD\n",
		nodes: []record{
			{"NodeList": "dynamic", "StateComplete": "idle+dynamic_norm"}, {"NodeList": "cloud", "StateComplete": "idle+cloud"},
			{"NodeList": "own"}, {"NodeList": "plain"},
		},
		shownNodes: "NodeName=own State=IDLE Comment=two\nlines SuspendTime=INFINITE\nNodeName=plain State=IDLE SuspendTime=600\n",
	}
	c := s.cluster(Config{})
	alone, err := c.LeftAlone(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		"dynamic": "its state is in SuspendExcStates", "cloud": "its state is in SuspendExcStates", "own": "its SuspendTime is infinite",
	}, alone)
	require.Error(t, c.ApplyAll(t.Context(), decide(loadmodel.Sleep, "dynamic", "cloud", "own")))
	assert.Empty(t, s.updates)
}

func TestAReservationCountsOnlyOnceItIsNear(t *testing.T) {
	for ahead, leftAlone := range map[time.Duration]int{59 * time.Minute: 1, 60 * 24 * time.Hour: 0} {
		const text = "ReservationName=a StartTime=%d EndTime=2 Duration=1-00:00:00 Nodes=n NodeCnt=1\n"
		s := &standIn{nodes: []record{{"NodeList": "n"}}, reservations: fmt.Sprintf(text, time.Now().Add(ahead).Unix())}
		alone, err := s.cluster(Config{}).LeftAlone(t.Context())
		require.NoError(t, err)
		assert.Len(t, alone, leftAlone)
	}
}

func TestExclusiveJobsAreReadAsEachReleasePrintsThem(t *testing.T) {
	for version, pending := range map[string][]record{
		"22.05.8": {{"JobID": "1"}, {"JobID": "2", "OverSubscribe": "NO"}},
		"26.05.3": {{"JobID": "1", "OverSubscribe": "NO", "Exclusive": "NO"}, {"JobID": "2", "OverSubscribe": "NO", "Exclusive": "NODE"}},
	} {
		s := &standIn{version: version, nodes: []record{{"NodeList": "n"}}, jobs: pending}
		jobs, err := s.cluster(Config{}).Waiting(t.Context())
		require.NoError(t, err)
		require.Len(t, jobs, 2)
		assert.Equal(t, [2]bool{false, true}, [2]bool{jobs[0].Exclusive, jobs[1].Exclusive}, version)
	}
}

func TestNodesRefusesWhatItCannotJudge(t *testing.T) {
	for want, s := range map[string]*standIn{
		"slurm.conf has no ResumeProgram":                         {config: "ResumeProgram = (null)\n"},
		"slurm.conf has no finite SuspendTime":                    {config: "SuspendTime = NONE\n"},
		`SuspendExcNodes has "logins", want names of nodes`:       {config: "SuspendExcNodes = logins:2\n"},
		`scontrol printed "ReservationName=a", want reservations`: {reservations: "ReservationName=a"},
	} {
		_, err := s.cluster(Config{}).Nodes(t.Context())
		require.ErrorContains(t, err, want)
	}
	_, err := new(standIn).cluster(Config{Partitions: []string{"mian"}}).Nodes(t.Context())
	require.EqualError(t, err, `slurm: Partitions has "mian", want one of ["main" "other"]`)
}

func TestADeletedNodeDoesNotHoldUpTheRest(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "a"}, {"NodeList": "b"}, {"NodeList": "c"}}}
	s.onUpdate = func([]string) error {
		s.nodes = []record{{"NodeList": "a", "StateComplete": "idle+powering_down", "Reason": sleepMark}, {"NodeList": "c"}}
		s.onUpdate = nil
		return errors.New("Invalid node name specified")
	}
	err := s.cluster(Config{}).ApplyAll(t.Context(), decide(loadmodel.Sleep, "a", "b", "c"))
	require.EqualError(t, err, `slurm: will not sleep node "b": sinfo does not list it`)
	assert.Equal(t, "NodeName=c", s.updates[1][0])

	s.onUpdate = func([]string) error { return errors.New("Invalid user id") }
	err = s.cluster(Config{}).ApplyAll(t.Context(), decide(loadmodel.Sleep, "c"))
	require.EqualError(t, err, "slurm: State=POWER_DOWN_ASAP of c: Invalid user id")
}

func TestWaitingListsOnlyJobsThatLackRoom(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n"}, {"NodeList": "m", "PartitionName": "other", "Available": "down"}}}
	s.jobs = []record{
		{"Reason": "JobHeldAdmin"}, {"Reason": "QOSMaxJobsPerUserLimit"}, {"Reason": "AssocGrpCpuLimit"}, {"Reason": "Licenses"},
		{"Reason": "JobArrayTaskLimit"}, {"Reason": "PartitionTimeLimit"}, {"Reason": "ReqNodeNotAvail, Reserved for maintenance"},
		{"Reason": "None", "Dependency": "afterok:1(unfulfilled)"}, {"Reason": "None", "EligibleTime": "99999999999"},
		{"Reason": "Priority", "StartTime": fmt.Sprint(time.Now().Add(2 * time.Hour).Unix())},
		{"Reservation": "course"}, {"Partition": "other"},
		{"JobID": "unreadable", "NumCPUs": "many"},
		{"JobID": "a", "Reason": "Priority", "NumNodes": "2-4", "NumCPUs": "7", "tres-alloc": "mem=1.50G", "tres-per-job": "gres/gpu=3"},
		{"JobID": "b", "Reason": "ReqNodeNotAvail, UnavailableNodes:n", "Sockets": "2", "tres-per-socket": "gres:gpu:2", "Feature": "x\n|y"},
	}
	jobs, err := s.cluster(Config{}).Waiting(t.Context())
	require.EqualError(t, err, `slurm: squeue: job unreadable: NumCPUs: "many" is not a count`)
	require.Len(t, jobs, 2)
	assert.Equal(t, loadmodel.Resources{CPU: 4, Memory: 768, Other: map[string]float64{"gpu": 2}}, jobs[0].Demand)
	assert.Equal(t, 2, jobs[0].Nodes)
	assert.Equal(t, map[string]float64{"gpu": 4}, jobs[1].Demand.Other)
	assert.False(t, jobs[0].Eligible("gone"))
}

func TestOnlyJobsThatCanRunOnControlledNodesWait(t *testing.T) {
	s := &standIn{
		nodes: []record{{"NodeList": "a", "PartitionName": "ours"}, {"NodeList": "a", "PartitionName": "overlap"}, {"NodeList": "b", "PartitionName": "theirs"}},
		jobs:  []record{{"JobID": "1", "Partition": "theirs"}, {"JobID": "2", "Partition": "overlap", "OverSubscribe": "NO"}},
	}
	jobs, err := s.cluster(Config{Partitions: []string{"ours"}}).Waiting(t.Context())
	require.NoError(t, err)
	require.Len(t, jobs, 1)
	assert.Equal(t, "2", jobs[0].Name)
	assert.True(t, jobs[0].Exclusive)
}

// large has 10,000 nodes in two partitions, and more waiting jobs than are listed.
func large() (s *standIn, names []string) {
	s = &standIn{reservations: "ReservationName=a StartTime=1 EndTime=2 Duration=00:10:00 Nodes=compute-node-[00000-00999] NodeCnt=1000\n"}
	for i := range 10_000 {
		name := fmt.Sprintf("compute-node-%05d", i)
		names = append(names, name)
		s.nodes = append(s.nodes,
			record{"NodeList": name, "CPUsState": fmt.Sprintf("%d/0/0/8", i%10), "Gres": "gpu:a100:4(S:0-1)", "GresUsed": "gpu:a100:1(IDX:0)"},
			record{"NodeList": name, "PartitionName": "other"})
	}
	for i := range 100_001 {
		s.jobs = append(s.jobs, record{
			"JobID": fmt.Sprint(i), "tres-per-node": "gres:gpu:1", "ExcNodes": fmt.Sprintf("compute-node-[00000-%05d]", i%9_000),
		})
	}
	return s, names
}

func TestALargeClusterTakesFewCommands(t *testing.T) {
	s, names := large()
	c := s.cluster(Config{})
	nodes, err := c.Nodes(t.Context())
	require.NoError(t, err)
	assert.Len(t, nodes, 9_000)
	samples, err := c.Sample(t.Context(), append(slices.Clone(names), "gone"))
	require.EqualError(t, err, `slurm: sinfo does not list node "gone"`)
	require.Len(t, samples, 10_000)
	assert.Equal(t, loadmodel.Usage{CPU: 1, Other: map[string]float64{"gpu": 0.25, "gpu:a100": 0.25}}, samples[9_999].Usage)
	jobs, err := c.Waiting(t.Context())
	require.NoError(t, err)
	require.Len(t, jobs, 100_000)
	last := jobs[99_999]
	assert.Equal(t, "99999", last.Name)
	assert.False(t, last.Eligible(names[999]))
	assert.True(t, last.Eligible(names[1_000]))
	require.NoError(t, c.Apply(t.Context(), loadmodel.Decision{}))
	assert.Equal(t, 8, s.commands)

	require.NoError(t, c.ApplyAll(t.Context(), decide(loadmodel.Sleep, names[1_000:]...)))
	var slept []string
	for _, update := range s.updates {
		assert.Less(t, len(update[0]), 128<<10, "the longest argument that Linux passes")
		slept = append(slept, strings.Split(strings.TrimPrefix(update[0], "NodeName="), ",")...)
	}
	assert.Equal(t, names[1_000:], slept)
	assert.Len(t, s.updates, 6)
}

// BenchmarkPeriod includes the time that the stand-in takes to print.
func BenchmarkPeriod(b *testing.B) {
	s, names := large()
	c := s.cluster(Config{})
	for b.Loop() {
		_, nodesErr := c.Nodes(b.Context())
		_, sampleErr := c.Sample(b.Context(), names)
		_, waitingErr := c.Waiting(b.Context())
		require.NoError(b, errors.Join(nodesErr, sampleErr, waitingErr))
	}
}
