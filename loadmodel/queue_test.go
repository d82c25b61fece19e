package loadmodel_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/loadmodel"
)

func job(cpus, cards float64) loadmodel.Job {
	return loadmodel.Job{Name: "j", Demand: loadmodel.Resources{CPU: cpus, Other: gpus(cards)}}
}

func TestWaitingJobs(t *testing.T) {
	small, large, gpu := host{name: "small", state: active, cpus: 4}, host{name: "large", cpus: 16}, host{name: "gpu", cpus: 4, gpus: 2}
	in := func(h host, state loadmodel.State, use float64) host {
		h.state, h.cpuUse, h.gpuUse = state, use, use
		return h
	}
	roomy := host{name: "roomy", state: active, cpus: 400}
	onlyGPU, tooWide := job(1, 0), job(1, 0)
	onlyGPU.Eligible, tooWide.Nodes = func(node string) bool { return node == "gpu" }, 4
	whole := job(1, 1)
	whole.Exclusive = true
	sleeping := []host{small, in(large, asleep, 0), in(gpu, asleep, 0)}
	for name, c := range map[string]struct {
		hosts []host
		job   loadmodel.Job
		want  string
	}{
		"fits an awake node":          {sleeping, job(4, 0), "hold: the fewest nodes allowed are awake"},
		"needs the large node":        {sleeping, job(5, 0), "wake large: a job is waiting (j)"},
		"needs a GPU":                 {sleeping, job(1, 1), "wake gpu: a job is waiting (j)"},
		"may run on one node":         {sleeping, onlyGPU, "wake gpu: a job is waiting (j)"},
		"is too large":                {sleeping, job(5, 1), "hold: no node could hold a waiting job (j)"},
		"is too wide":                 {sleeping, tooWide, "hold: no node could hold a waiting job (j)"},
		"wants what none has":         {sleeping[:2], job(1, 1), "hold: no node could hold a waiting job (j)"},
		"has a node on its way":       {[]host{small, in(large, waking, 0), {name: "other", state: asleep, cpus: 16}}, job(5, 0), "hold: the fewest nodes allowed are awake"},
		"keeps an idle node":          {[]host{small, in(gpu, active, 0)}, job(1, 1), "sleep small: load is low"},
		"keeps a busy node":           {[]host{roomy, in(gpu, active, 0.5), {name: "cards", state: active, gpus: 90, cpus: 0.5}}, job(1, 2), "sleep cards: load is low; sleep roomy: load is low"},
		"recalls a busy node":         {[]host{roomy, in(gpu, draining, 1)}, job(1, 1), "wake gpu: a job is waiting (j)"},
		"wants a busy node to itself": {[]host{roomy, in(gpu, draining, 0.25)}, whole, "wake gpu: a job is waiting (j)"},
		"has to wait":                 {[]host{in(gpu, active, 0.5), in(large, asleep, 0)}, job(1, 2), "hold: a job is waiting for busy nodes (j)"},
	} {
		assert.Equal(t, c.want, strings.Join(texts(decideOnce(unbounded(), c.hosts, c.job)), "; "), name)
	}
}

func TestANodeThatAJobNeededStaysForPatience(t *testing.T) {
	settings := unbounded()
	settings.Patience, settings.Protected = new(time.Minute), []string{"a"}
	r := newRig(settings)
	hosts := []host{{name: "a", state: active}, {name: "b", state: active, gpus: 1}}
	must(r.Decide(observation(epoch, hosts, job(0, 1))))
	assert.Equal(t, []string{"hold: no node may sleep"}, texts(must(r.Decide(observation(epoch.Add(59*time.Second), hosts)))))
	assert.Equal(t, []string{"sleep b: load is low"}, texts(must(r.Decide(observation(epoch.Add(time.Minute), hosts)))))
}

func drawJobs(t *rapid.T, most int) []loadmodel.Job {
	jobs := make([]loadmodel.Job, rapid.IntRange(0, most).Draw(t, "jobs"))
	for i := range jobs {
		jobs[i] = job(float64(rapid.IntRange(0, 17).Draw(t, "cpus")), rapid.SampledFrom([]float64{0, 0, 0, 1, 3}).Draw(t, "gpus"))
		jobs[i].Nodes, jobs[i].Count = rapid.IntRange(0, 3).Draw(t, "nodes"), rapid.IntRange(0, 6).Draw(t, "count")
		jobs[i].Exclusive = rapid.IntRange(0, 4).Draw(t, "exclusive") == 0
		if last := rapid.SampledFrom([]string{"", "", "13579", "012"}).Draw(t, "eligible"); last != "" {
			jobs[i].Eligible = func(node string) bool { return strings.Contains(last, node[len(node)-1:]) }
		}
	}
	return jobs
}

// plainFirstFit places one copy at a time, and returns the sleeping nodes that it used.
func plainFirstFit(hosts []host, jobs []loadmodel.Job) (woken []string) {
	turn := map[loadmodel.State]int{active: 0, waking: 1, draining: 2, asleep: 3}
	hosts = slices.Clone(hosts)
	slices.SortStableFunc(hosts, func(a, b host) int {
		if a.state != b.state || turn[a.state] < 2 {
			return turn[a.state] - turn[b.state]
		}
		return int(a.gpus - b.gpus)
	})
	for i := range hosts {
		h := &hosts[i]
		if h.unsampled {
			h.cpuUse, h.gpuUse = 1, 1
		}
		h.cpus, h.gpus = h.cpus*(1-h.cpuUse), h.gpus*(1-h.gpuUse)
	}
	for _, j := range jobs {
		for range max(j.Count, 1) {
			var chosen []*host
			for i, h := range hosts {
				if len(chosen) < max(j.Nodes, 1) && (!j.Exclusive || h.cpuUse == 0) && h.cpus >= j.Demand.CPU && h.gpus >= j.Demand.Other["gpu"] && (j.Eligible == nil || j.Eligible(h.name)) {
					chosen = append(chosen, &hosts[i])
				}
			}
			if len(chosen) < max(j.Nodes, 1) {
				break
			}
			for _, h := range chosen {
				h.cpus, h.gpus = h.cpus-j.Demand.CPU, h.gpus-j.Demand.Other["gpu"]
				if h.cpuUse = 1; j.Exclusive {
					h.cpus = -1
				}
				if h.state == asleep && !slices.Contains(woken, h.name) {
					woken = append(woken, h.name)
				}
			}
		}
	}
	return woken
}

func TestJobsWakeTheNodesThatPlainFirstFitUses(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		hosts, jobs := drawHosts(t, rapid.IntRange(0, 40).Draw(t, "nodes")), drawJobs(t, 12)
		states := map[string]loadmodel.State{}
		for i := range hosts {
			hosts[i].idleWatts, states[hosts[i].name] = 0, hosts[i].state
		}
		var woken []string
		for _, d := range decideOnce(unbounded(), hosts, jobs...) {
			if d.Reason == loadmodel.JobWaiting && states[d.Node] == asleep {
				woken = append(woken, d.Node)
			}
		}
		require.ElementsMatch(t, plainFirstFit(hosts, jobs), woken)
	})
}

func TestAQueueThatIsCostlyToPlaceIsCutShort(t *testing.T) {
	hosts := append(alike(4000, host{name: "s", state: asleep}), host{name: "a", state: active})
	var asked int
	picky := loadmodel.Job{Eligible: func(string) bool { asked++; return false }}
	urgent := loadmodel.Job{Demand: loadmodel.Resources{CPU: 1}, Count: 3}
	decisions := decideOnce(unbounded(), hosts, append([]loadmodel.Job{urgent}, slices.Repeat([]loadmodel.Job{picky}, 100_000)...)...)
	assert.Len(t, named(decisions, loadmodel.Wake), 2)
	assert.Less(t, asked, 51_000_000, "of 400,000,000")
}

func TestNoBusyNodeIsDrainedWhileAnotherIsWokenToDoItsWork(t *testing.T) {
	hosts := []host{{name: "a", state: draining, cpus: 4, cpuUse: 0.5}, {name: "b", state: asleep, cpus: 4}, {name: "c", state: active}}
	assert.Equal(t, []string{"b", "a"}, named(decideOnce(unbounded(), hosts, job(4, 0)), loadmodel.Wake))
}
