package slurm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

// A record is a node or a job, by column. What it leaves out is as in plainNode or plainJob.
type record map[string]string

// These two are an idle node and "sbatch --wrap", in the manner of Slurm 22.05.
var (
	plainNode = record{
		"PartitionName": "main", "Available": "up", "StateComplete": "idle", "Reason": "none", "Features": "(null)",
		"CPUsState": "0/8/0/8", "Memory": "8000", "AllocMem": "0", "Gres": "(null)", "GresUsed": "gpu:0",
	}
	plainJob = record{
		"ArrayTaskID": "N/A", "Reason": "Resources", "Dependency": "(null)", "EligibleTime": "1", "StartTime": "N/A",
		"SchedNodes": "(null)", "Reservation": "(null)", "Partition": "main", "Feature": "(null)",
		"OverSubscribe": "OK", "NumNodes": "1", "NumCPUs": "1", "MinCpus": "1", "NumTasks": "1", "Sockets": "*",
		"MinMemory": "100M", "tres-alloc": "cpu=1,mem=100M,node=1,billing=1", "tres-per-node": "N/A",
		"tres-per-job": "N/A", "tres-per-task": "N/A", "tres-per-socket": "N/A", "cpus-per-tres": "N/A",
	}
)

// A standIn makes up the output of Slurm's commands, for clusters too large or too odd to start.
type standIn struct {
	nodes, jobs  []record
	version      string // "" means 22.05.8
	config       string // further lines
	reservations string
	shownNodes   string

	commands []string // such as "sinfo" and "scontrol config"
	updates  []string // the arguments of each "scontrol update"
	onUpdate func() error
}

func (s *standIn) cluster(config Config) *Cluster { return newCluster(config, s.run) }

func (s *standIn) drive(t *testing.T) driver {
	t.Helper()
	return driver{s.cluster(Config{}), t}
}

// set changes the state and the reason of a node.
func (s *standIn) set(name, state, reason string) {
	for _, n := range s.nodes {
		if n["NodeList"] == name {
			n["StateComplete"] = state
			n["Reason"] = reason
		}
	}
}

func (s *standIn) run(ctx context.Context, argv ...string) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	last := argv[len(argv)-1]
	switch {
	case argv[0] == "sinfo":
		s.commands = append(s.commands, "sinfo")
		return render(s.nodes, plainNode, last), nil
	case argv[0] == "squeue":
		s.commands = append(s.commands, "squeue")
		return render(s.jobs, plainJob, last), nil
	case argv[1] != "update":
		s.commands = append(s.commands, "scontrol "+last)
		return s.show(last)
	}
	s.commands = append(s.commands, "scontrol update")
	s.updates = append(s.updates, strings.Join(argv[2:], " "))
	if s.onUpdate != nil {
		return "", s.onUpdate()
	}
	return "", nil
}

func (s *standIn) show(what string) (string, error) {
	switch what {
	case "config":
		return "SuspendProgram = /bin/off\nResumeProgram  = /bin/on\nSuspendTime    = 600 sec\n" +
			"SuspendExcNodes = (null)\nSLURM_VERSION = " + cmp.Or(s.version, "22.05.8") + "\n" + s.config, nil
	case "partition":
		return "PartitionName=main AllowGroups=ALL\n" +
			"PartitionName=other AllowGroups=ALL SuspendTimeout=5 SuspendTime=GLOBAL PowerDownOnIdle=NO\n", nil
	case "nodes":
		return s.shownNodes, nil
	case "reservation":
		return cmp.Or(s.reservations, "No reservations in the system\n"), nil
	}
	return "", fmt.Errorf("%s not found", what)
}

func render(records []record, plain record, option string) string {
	type field struct{ column, suffix string }
	var fields []field
	if format, long := strings.CutPrefix(option, "--Format="); long {
		for text := range strings.SplitSeq(format, ",") {
			column, suffix, _ := strings.Cut(text, ":")
			fields = append(fields, field{column, suffix})
		}
	} else {
		for _, text := range strings.Split(option, "%")[1:] {
			column := map[byte]string{'A': "JobID", 'x': "ExcNodes"}[text[0]]
			fields = append(fields, field{column, text[1:]})
		}
	}
	var out strings.Builder
	for _, r := range records {
		for _, f := range fields {
			out.WriteString(cmp.Or(r[f.column], plain[f.column]))
			out.WriteString(f.suffix)
		}
		out.WriteString("\n")
	}
	return out.String()
}

type states = map[string]loadmodel.State

const (
	active   = loadmodel.Active
	draining = loadmodel.Draining
	asleep   = loadmodel.Asleep
	waking   = loadmodel.Waking
)

// A driver works a Cluster by hand.
type driver struct {
	*Cluster
	t *testing.T
}

func (d driver) nodes() []loadmodel.Node {
	d.t.Helper()
	nodes, err := d.Nodes(d.t.Context())
	require.NoError(d.t, err)
	return nodes
}

func (d driver) states() states {
	d.t.Helper()
	found := states{}
	for _, n := range d.nodes() {
		require.NotContains(d.t, found, n.Name)
		found[n.Name] = n.State
	}
	return found
}

// keptAwake names the nodes that the controller may count on, but not put to sleep.
func (d driver) keptAwake() []string {
	d.t.Helper()
	var names []string
	for _, n := range d.nodes() {
		if n.State == active && n.KeepAwake {
			names = append(names, n.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (d driver) leftAlone() map[string]string {
	d.t.Helper()
	reasons, err := d.LeftAlone(d.t.Context())
	require.NoError(d.t, err)
	return reasons
}

func (d driver) waiting() []loadmodel.Job {
	d.t.Helper()
	jobs, err := d.Waiting(d.t.Context())
	require.NoError(d.t, err)
	return jobs
}

func (d driver) try(action loadmodel.Action, nodes ...string) error {
	var decisions []loadmodel.Decision
	for _, name := range nodes {
		decisions = append(decisions, loadmodel.Decision{Action: action, Node: name})
	}
	return d.ApplyAll(d.t.Context(), decisions)
}

func (d driver) must(action loadmodel.Action, nodes ...string) {
	d.t.Helper()
	require.NoError(d.t, d.try(action, nodes...))
}

// hold is a period in which nothing is decided.
func (d driver) hold() states {
	d.t.Helper()
	found := d.states()
	require.NoError(d.t, d.Apply(d.t.Context(), loadmodel.Decision{}))
	return found
}
