//go:build unix

package hadoop

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/loadmodel"
)

// waitingFor is the web service's answer for one application that waits. It follows AppInfo and ResourceRequestInfo.
func waitingFor(count, memory, gpus int, label string) string {
	const request = `{"priority": 20, "resourceName": %q, "numContainers": %d, "nodeLabelExpression": %q,
		"capability": {"memory": %d, "vCores": 1, "resourceInformations": {"resourceInformation": [
			{"name": "memory-mb", "units": "Mi", "value": %[4]d}, {"name": "vcores", "units": "", "value": 1},
			{"name": "yarn.io/gpu", "units": "", "value": %d}]}}}`
	return fmt.Sprintf(`{"apps": {"app": [{"id": "application_1_0001", "startedTime": 5, "resourceRequests": [%s]}]}}`,
		strings.Join([]string{
			fmt.Sprintf(request, "node1", count, "", memory, gpus),
			fmt.Sprintf(request, "*", count, label, memory, gpus),
			fmt.Sprintf(request, "*", 0, label, 1, 0),
		}, ","))
}

func TestSleeperKeepsItsSizeAndLabel(t *testing.T) {
	c := newCluster(t)
	for _, m := range c.machines[:2] {
		m.gpus, m.label = 2, "gpu"
	}
	c.putToSleep("node1")
	c.restartResourceManager()
	nodes, err := c.actuator().Nodes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, loadmodel.Node{
		Name: "node1", State: loadmodel.Asleep, Partitions: []string{"gpu"},
		Capacity: loadmodel.Resources{CPU: 8, Memory: 8192, Other: map[string]float64{"yarn.io/gpu": 2}},
	}, nodes[0])
}

func TestSamplesAreSharesOfTheWholeNode(t *testing.T) {
	c := newCluster(t)
	c.config.Grace = time.Hour
	c.machine("node1").busyUntil = time.Hour
	c.sleep("node1")
	a := c.actuator()
	c.log = nil
	_, err := a.Nodes(t.Context())
	require.NoError(t, err)
	samples, err := a.Sample(t.Context(), []string{"node1", "node2", "stranger"})
	require.NoError(t, err)
	assert.Equal(t, []loadmodel.Sample{
		{Node: "node1", Time: epoch, Usage: loadmodel.Usage{CPU: 0.125, Memory: 0.125}},
		{Node: "node2", Time: epoch},
	}, samples)
	assert.Len(t, c.log, 1, "one list serves both")

	c.tick()
	c.broken = []string{"-list"}
	_, err = a.Sample(t.Context(), []string{"node1"})
	assert.Error(t, err)
}

func TestLastNodeOfItsKindStaysAwakeAndIsReplaced(t *testing.T) {
	for reason, distinguish := range map[string]func(*machine){
		`as much "memory"`:      func(m *machine) { m.memory *= 2 },
		`as much "yarn.io/gpu"`: func(m *machine) { m.gpus = 1 },
		`the label "ssd"`:       func(m *machine) { m.label = "ssd" },
	} {
		t.Run(reason, func(t *testing.T) {
			c := newCluster(t)
			distinguish(c.machine("node1"))
			distinguish(c.machine("node2"))
			require.ErrorContains(t, c.sleepAll("node1", "node2"), "cannot sleep node2")
			require.NoError(t, c.run(2))
			c.requireKeptAwake("node2", reason)

			c.machine("node2").nodeManager.state = "UNHEALTHY"
			require.ErrorContains(t, c.run(1), "waking node1: no other node that is awake has "+reason)
			require.NoError(t, c.run(2))
			assert.Equal(t, "node1 active, node3 active", c.nodes())
		})
	}
}

func TestOneReplacementIsEnough(t *testing.T) {
	c := newCluster(t).withPower()
	require.NoError(t, c.sleepAll("node1", "node2"))
	require.NoError(t, c.run(4))
	c.requireKeptAwake("node3", "no other node without a label")
	c.machine("node3").nodeManager.state = "UNHEALTHY"
	require.NoError(t, c.run(10))
	assert.Equal(t, "node2 asleep, node1 active", c.nodes())
}

func TestWaitingAsksEachResourceManagerWithCurl(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("needs curl")
	}
	c := newCluster(t)
	c.machine("node2").gpus, c.machine("node2").label = 2, "gpu"
	c.machine("node3").label = "gpu"
	serve := func(id string, handler http.HandlerFunc) {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		c.yarnSettings["yarn.resourcemanager.webapp.address."+id] = server.Listener.Addr().String()
	}
	c.yarnSettings["yarn.resourcemanager.ha.enabled"] = "true"
	c.yarnSettings["yarn.resourcemanager.ha.rm-ids"] = "broken,standby,active"
	serve("broken", http.NotFound)
	serve("standby", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
	})
	serve("active", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/ws/v1/cluster/apps", r.URL.Path)
		assert.Equal(t, "ACCEPTED,RUNNING", r.URL.Query().Get("states"))
		fmt.Fprint(w, waitingFor(3, 2048, 1, "gpu"))
	})
	c.config.Curl = []string{"curl", "--disable", "--noproxy", "*"}
	a := c.actuator()
	a.client.output = func(ctx context.Context, timeout time.Duration, limit int, argv []string) (string, error) {
		if argv[0] == "curl" {
			return command.Output(ctx, timeout, limit, argv)
		}
		return c.output(ctx, timeout, limit, argv)
	}

	jobs, err := a.Waiting(t.Context())
	require.NoError(t, err)
	require.Len(t, jobs, 1)
	assert.Equal(t, 3, jobs[0].Count)
	want := loadmodel.Resources{CPU: 1, Memory: 2048, Other: map[string]float64{"yarn.io/gpu": 1}}
	assert.Equal(t, want, jobs[0].Demand)
	for _, m := range c.machines {
		assert.Equal(t, m.name == "node2", jobs[0].Eligible(m.name), m.name)
	}
}

func TestWaitingReportsWhatItCannotSee(t *testing.T) {
	c := newCluster(t)
	for answer, want := range map[string]string{
		`{"apps": {}}`: "",
		`{"apps": {"app": [{"id": "a", "startedTime": 0}]}}`: "yarn.admin.acl",
		`{"RemoteException": {}}`:                            "no list of applications",
		"This is standby RM.":                                "no list of applications",
	} {
		c.applications = answer
		_, err := c.actuator().Waiting(t.Context())
		assert.Equal(t, want == "", err == nil, answer)
		assert.Contains(t, fmt.Sprint(err), want)
	}
	c.yarnSettings = nil
	_, err := c.actuator().Waiting(t.Context())
	assert.ErrorContains(t, err, "names no ResourceManager")
}

// underLoop runs a Loop with default settings on six workers, of which node1 and node2 have a label and GPUs. The
// script's wait lets simulated time pass.
func underLoop(t *testing.T, script func(c *cluster, wait func(time.Duration))) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := clusterOf(t, 6)
		c.addService("", 1)
		for _, m := range c.machines[:2] {
			m.gpus, m.label = 2, "gpu"
		}
		script(c, func(span time.Duration) {
			a := c.actuator()
			a.client.now = time.Now
			ctx, cancel := context.WithTimeout(t.Context(), span-time.Second)
			defer cancel()
			var failure error
			last := time.Time{}
			_ = loadmodel.Loop{Source: a, Actuator: a, Observe: func(_ loadmodel.Decision, err error) {
				failure = cmp.Or(failure, err)
				if time.Now().After(last) {
					last = time.Now()
					c.tick()
				}
			}}.Run(ctx)
			require.NoError(t, failure)
		})
	})
}

func TestLoopFollowsAllocationAndWakesForWhatWaits(t *testing.T) {
	underLoop(t, func(c *cluster, wait func(time.Duration)) {
		c.config.Grace = time.Hour // so that only the load keeps them awake
		for _, m := range c.machines {
			m.busyUntil, m.allocated = 20*time.Minute, m.memory
		}
		wait(15 * time.Minute)
		assert.Equal(t, 6, c.count("active"))
		wait(45 * time.Minute)
		require.Equal(t, 4, c.count("asleep"), c.nodes())

		c.applications = waitingFor(3, 1024, 1, "gpu")
		wait(40 * time.Second)
		assert.Equal(t, 3, c.count("asleep"))
		assert.True(t, c.working(c.machine("node1")) && c.working(c.machine("node2")))
	})
}

func TestLoopGrowsTheClusterForAnApplicationThatALimitHoldsBack(t *testing.T) {
	underLoop(t, func(c *cluster, wait func(time.Duration)) {
		wait(30 * time.Minute)
		require.Equal(t, 4, c.count("asleep"))
		c.applications = waitingFor(1, 1024, 0, "")
		wait(50 * time.Second)
		assert.Equal(t, 4, c.count("asleep"), "it has room, and may yet start")
		wait(30 * time.Minute)
		assert.Equal(t, 1, c.count("asleep"), "only the node with another label")
	})
}

func FuzzParseApplications(f *testing.F) {
	f.Add(waitingFor(2, 1024, 1, "gpu"))
	f.Fuzz(func(t *testing.T, text string) {
		applications, _ := parseApplications(text)
		requests, _ := requestsOf(applications)
		for _, r := range requests {
			require.Positive(t, r.count)
			for _, amount := range r.size {
				require.Positive(t, amount)
			}
		}
	})
}
