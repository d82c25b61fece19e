package slurm

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/slurmtest"
	"github.com/metasched/metasched/loadmodel"
)

var recordOutput = flag.Bool("record", false, "let TestRealSlurm write what Slurm prints to testdata")

// A scene is a state of a real cluster, and what a Cluster must make of it. It is checked against the Slurm
// that is installed, and against the recorded output of each release in testdata.
type scene struct {
	name    string
	arrange func(t *testing.T, since2605 bool) *slurmtest.Cluster
	check   func(t *testing.T, d driver, since2605 bool)
}

var scenes = []scene{
	{"nodes", arrangeNodes, checkNodes},
	{"requests", arrangeRequests, checkRequests},
	{"plans", arrangePlans, checkPlans},
}

func TestRecordedOutput(t *testing.T) {
	for _, version := range []string{"22.05.8", "26.05.5"} {
		for _, s := range scenes {
			t.Run(version+"/"+s.name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s.check(t, driver{newCluster(Config{}, replay(t, s.path(version))), t}, version >= "26.05")
				})
			})
		}
	}
}

func (s scene) path(version string) string { return filepath.Join("testdata", version, s.name+".txt") }

// A recording is a line with the time, and then each command after a prompt, followed by its output.
const (
	prompt          = "\n$ "
	recordedCellEnd = "|END"
)

var cellEnd = regexp.MustCompile(`\|[A-Z2-7]{8}$`)

// recordedForm returns a command without its random word, and that word if it has one.
func recordedForm(argv []string) (command, end string) {
	command = strings.Join(argv, " ")
	end = cellEnd.FindString(command)
	if end == "" {
		return command, recordedCellEnd
	}
	return strings.ReplaceAll(command, end, recordedCellEnd), end
}

// playOnRealSlurm checks the scene on the Slurm that is installed.
func (s scene) playOnRealSlurm(t *testing.T) {
	t.Helper()
	version := slurmtest.Version(t)
	server := s.arrange(t, version >= "26.05")
	d := drive(t, server)
	recording := time.Now().UTC().Format(time.RFC3339) + "\n"
	run := d.run
	d.run = func(ctx context.Context, argv ...string) (string, error) {
		out, err := run(ctx, argv...)
		command, end := recordedForm(argv)
		if entry := prompt + command + "\n"; !strings.Contains(recording, entry) {
			recording += entry + strings.ReplaceAll(out, end, recordedCellEnd)
		}
		return out, err
	}
	s.check(t, d, version >= "26.05")
	if *recordOutput {
		recording = strings.ReplaceAll(recording, filepath.Dir(server.File), "/cluster")
		require.NoError(t, os.MkdirAll(filepath.Dir(s.path(version)), 0o755))
		require.NoError(t, os.WriteFile(s.path(version), []byte(recording), 0o644))
	}
}

// replay moves the simulated clock to the time of a recording, and answers commands from it.
func replay(t *testing.T, path string) runner {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	entries := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), prompt)
	recordedAt, err := time.Parse(time.RFC3339, strings.TrimSpace(entries[0]))
	require.NoError(t, err)
	time.Sleep(time.Until(recordedAt))

	return func(_ context.Context, argv ...string) (string, error) {
		command, end := recordedForm(argv)
		for _, entry := range entries[1:] {
			if out, found := strings.CutPrefix(entry, command+"\n"); found {
				return strings.ReplaceAll(out, recordedCellEnd, end), nil
			}
		}
		return "", fmt.Errorf("%s has no output of %q", path, command)
	}
}

func arrangeNodes(t *testing.T, since2605 bool) *slurmtest.Cluster {
	t.Helper()
	// The cloud nodes stay powered down, so nothing connects to their ports.
	const cloud = " State=CLOUD NodeAddr=127.0.0.1 Port="
	lines := []string{
		"PrivateData=cloud", "SuspendExcNodes=n[3-3]:1,spare",
		"NodeName=c[1-3]" + cloud + "[1-3]", "PartitionName=cloud Nodes=c[1-3]",
		"PartitionName=always Nodes=c2 SuspendTime=INFINITE",
	}
	if since2605 {
		lines = append(lines, "MaxNodeCount=20", "SuspendExcStates=DYNAMIC_NORM",
			"NodeName=own SuspendTime=INFINITE"+cloud+"4", "PartitionName=later Nodes=own")
	}
	server := slurmtest.Start(t, lines...)
	if since2605 {
		server.Run("scontrol", strings.Fields("create NodeName=dynamic"+cloud+"5")...)
		server.Run("scontrol", "update", "PartitionName=later", "Nodes=own,dynamic")
	}
	server.Update("n1", "State=POWER_DOWN")
	server.Update("n2", "State=DRAIN", "Reason=two\nlines")
	server.AwaitStart(server.Submit("-p", "gpu", "-c4", "--mem=8000", "--gres=gpu:1"))
	reserve(server, "soon", "now+30minutes", "c3")
	reserve(server, "far", "now+60days", "n[1-3]")
	server.AwaitState("idle+powered_down", "n1")
	return server
}

func checkNodes(t *testing.T, d driver, since2605 bool) {
	t.Helper()
	leftAlone := map[string]string{
		"n2": `its state is idle+drain, with reason "two\nlines"`,
		"n3": "it is in SuspendExcNodes",
		"c2": "its SuspendTime is infinite",
		"c3": "it is in a reservation",
	}
	if since2605 {
		leftAlone["own"] = "its SuspendTime is infinite"
		leftAlone["dynamic"] = "its state is in SuspendExcStates"
	}
	assert.Equal(t, leftAlone, d.leftAlone())
	assert.Equal(t, states{"n1": asleep, "n3": active, "n4": active, "c1": asleep}, d.states())
	assert.Equal(t, []string{"n3", "n4"}, d.keptAwake())

	nodes := d.nodes()
	n4 := nodes[slices.IndexFunc(nodes, func(n loadmodel.Node) bool { return n.Name == "n4" })]
	gpus := func(x float64) map[string]float64 { return map[string]float64{"gpu": x, "gpu:a100": x} }
	assert.Equal(t, loadmodel.Resources{CPU: 16, Memory: 16000, Other: gpus(2)}, n4.Capacity)
	assert.ElementsMatch(t, []string{"main", "gpu"}, n4.Partitions)
	samples, err := d.Sample(t.Context(), []string{"n3", "n4"})
	require.NoError(t, err)
	assert.Zero(t, samples[0].Usage)
	assert.Equal(t, loadmodel.Usage{CPU: 0.25, Memory: 0.5, Other: gpus(0.5)}, samples[1].Usage)
}

// describeJobs puts in words what the jobs with each id ask for.
func describeJobs(jobs []loadmodel.Job) map[string]string {
	described := map[string]string{}
	for _, job := range jobs {
		eligible := ""
		for _, name := range []string{"n1", "n2", "n3", "n4"} {
			if job.Eligible(name) {
				eligible += name[1:]
			}
		}
		text := fmt.Sprintf("%d of n[%s]: %vC %vM", job.Nodes, eligible, job.Demand.CPU, job.Demand.Memory)
		if job.Demand.Other != nil {
			text += strings.TrimPrefix(fmt.Sprint(job.Demand.Other), "map")
		}
		if job.Exclusive {
			text += ", exclusive"
		}
		if job.Count != 1 {
			text += fmt.Sprintf(", %d times", job.Count)
		}
		described[job.Name] = strings.TrimPrefix(described[job.Name]+"; "+text, "; ")
	}
	return described
}

// requests returns options of sbatch, each with what is waiting then.
func requests(since2605 bool) [][2]string {
	const plain = "1 of n[1234]: 1C 100M"
	const longArray = "--array=1,4,9,16,25,36,49,64,81,100,121,144,169,196,225,256,289,324,361,400,441"
	list := [][2]string{
		{"", plain},
		{"-c3 --mem=2G", "1 of n[1234]: 3C 2048M"},
		{"-N2 -n4 --mem-per-cpu=300 -x n[1,3]", "2 of n[24]: 2C 600M"},
		{"-N3 -w n2", "1 of n[2]: 1C 100M; 2 of n[134]: 1C 100M"},
		{"-p gpu --gres=gpu:a100:2", "1 of n[4]: 1C 100M[gpu:2 gpu:a100:2]"},
		{"-p gpu,main --gpus=2 -C new", "1 of n[34]: 1C 100M[gpu:2]"},
		{"-n2 --gpus-per-task=1 -C old|new", "1 of n[1234]: 2C 200M[gpu:2]"},
		{"--gres=gpu --cpus-per-gpu=3 --mem=5", "1 of n[1234]: 3C 5M[gpu:1]"},
		{"--exclusive", plain + ", exclusive"},
		{"--exclusive=user", plain},
		{"-p whole", "1 of n[3]: 1C 100M, exclusive"},
		{"-C old|new&new", "1 of n[34]: 1C 100M"},
		{"--array=1-99:2%2", plain + ", 2 times"},
		{longArray, plain + ", 21 times"},
		{"--hold", ""},
		{"--begin=now+1hour", ""},
		{"--dependency=afterok:1", ""},
	}
	if since2605 {
		list = append(list, [2]string{"--exclusive=topo", plain + ", exclusive"})
	}
	return list
}

func arrangeRequests(t *testing.T, since2605 bool) *slurmtest.Cluster {
	t.Helper()
	server := slurmtest.Start(t, "PartitionName=whole Nodes=n3 OverSubscribe=EXCLUSIVE")
	server.Update("n[1-4]", "State=DRAIN", "Reason=so that jobs wait")
	for i, request := range requests(since2605) {
		id := server.Submit(append(strings.Fields(request[0]), "--job-name=a|b\n1|N/A|Resources|n[1-4]")...)
		require.Equal(t, fmt.Sprint(i+1), id)
	}
	server.Await("the scheduler to see the jobs", func() bool {
		return !strings.Contains(server.Run("squeue", "-h", "-j", "1", "-o", "%r"), "None")
	})
	return server
}

func checkRequests(t *testing.T, d driver, since2605 bool) {
	t.Helper()
	want := map[string]string{}
	for i, request := range requests(since2605) {
		if request[1] != "" {
			want[fmt.Sprint(i+1)] = request[1]
		}
	}
	assert.Equal(t, want, describeJobs(d.waiting()))
}

// arrangePlans has three jobs take turns on the only node that is large enough.
func arrangePlans(t *testing.T, _ bool) *slurmtest.Cluster {
	t.Helper()
	server := slurmtest.Start(t, "SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1")
	server.AwaitStart(server.Submit("-c16", "--time=5"))
	server.Submit("-c16", "--time=120")
	last := server.Submit("-c16", "--time=120")
	server.Await("a plan", func() bool { return server.Run("squeue", "-h", "-j", last, "-o", "%Y") == "n4" })
	return server
}

func checkPlans(t *testing.T, d driver, _ bool) {
	t.Helper()
	assert.Equal(t, map[string]string{"2": "1 of n[4]: 16C 1600M"}, describeJobs(d.waiting()))
}
