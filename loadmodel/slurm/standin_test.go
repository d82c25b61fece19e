package slurm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A record is a node or a job, by column. What it leaves out is as in plainNode or plainJob.
type record map[string]string

// These two are what Slurm 22.05 prints for an idle node and for "sbatch --wrap".
var (
	plainNode = record{
		"PartitionName": "main", "Available": "up", "StateComplete": "idle", "Reason": "none", "TimeStamp": "Unknown",
		"Features": "(null)", "CPUsState": "0/8/0/8", "Memory": "8000", "AllocMem": "0", "Gres": "(null)", "GresUsed": "gpu:0",
	}
	plainJob = record{
		"ArrayTaskID": "N/A", "Reason": "Resources", "Dependency": "(null)", "EligibleTime": "1700000000", "Reservation": "(null)",
		"Partition": "main", "Feature": "(null)", "OverSubscribe": "OK", "NumNodes": "1", "NumCPUs": "1", "MinCpus": "1",
		"NumTasks": "1", "Sockets": "*", "MinMemory": "100M", "tres-alloc": "cpu=1,mem=100M,node=1,billing=1",
		"tres-per-node": "N/A", "tres-per-job": "N/A", "tres-per-task": "N/A", "tres-per-socket": "N/A", "cpus-per-tres": "N/A",
	}
)

// A standIn answers in place of Slurm's commands, for clusters too large or too odd to start.
type standIn struct {
	nodes, jobs          []record
	config, reservations string
	version, shownNodes  string

	commands int
	updates  [][]string
	onUpdate func(argv []string) error
}

func (s *standIn) cluster(config Config) *Cluster {
	return &Cluster{config: config, run: s.run, ordered: map[string]bool{}}
}

func (s *standIn) run(_ context.Context, argv ...string) (string, error) {
	s.commands++
	switch last := argv[len(argv)-1]; {
	case last == "--version":
		return "slurm " + cmp.Or(s.version, "22.05.8") + "\n", nil
	case last == "nodes":
		return s.shownNodes, nil
	case argv[0] == "sinfo":
		return render(s.nodes, plainNode, last), nil
	case argv[0] == "squeue":
		return render(s.jobs, plainJob, last), nil
	case last == "config":
		return "SuspendProgram = /bin/off\nResumeProgram  = /bin/on\nSuspendTime    = 600 sec\nSuspendExcNodes = (null)\n" +
			"SLURM_VERSION = " + cmp.Or(s.version, "22.05.8") + "\n" + s.config, nil
	case last == "partition":
		return "PartitionName=main AllowGroups=ALL\nPartitionName=other AllowGroups=ALL SuspendTimeout=5 SuspendTime=GLOBAL PowerDownOnIdle=NO\n", nil
	case last == "reservation":
		return cmp.Or(s.reservations, "No reservations in the system\n"), nil
	case argv[1] != "update":
		return "", fmt.Errorf("%s not found", last)
	}
	s.updates = append(s.updates, slices.Clone(argv[2:]))
	if s.onUpdate != nil {
		return "", s.onUpdate(argv)
	}
	return "", nil
}

func render(records []record, plain record, option string) string {
	var columns, suffixes []string
	if format, long := strings.CutPrefix(option, "--Format="); long {
		for field := range strings.SplitSeq(format, ",") {
			column, suffix, _ := strings.Cut(field, ":")
			columns, suffixes = append(columns, column), append(suffixes, suffix)
		}
	} else {
		for _, field := range strings.Split(option, "%")[1:] {
			column := map[byte]string{'A': "JobID", 'x': "ExcNodes"}[field[0]]
			columns, suffixes = append(columns, column), append(suffixes, field[1:])
		}
	}
	var out strings.Builder
	for _, r := range records {
		for i, column := range columns {
			out.WriteString(cmp.Or(r[column], plain[column]))
			out.WriteString(suffixes[i])
		}
		out.WriteString("\n")
	}
	return out.String()
}
