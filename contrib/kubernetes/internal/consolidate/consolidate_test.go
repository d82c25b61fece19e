package consolidate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/contrib/kubernetes/internal/consolidate"
)

func TestPlansForGeneratedClustersAreSafeToFollow(t *testing.T) {
	const clusters, schedulers = 40, 10
	var freed, opened, inWaves int
	var before, after float64
	for seed := uint64(100); seed < 100+clusters; seed++ {
		rng := rand.New(rand.NewPCG(seed, 29))
		c := generate(rng, 16, 12+rng.IntN(20))
		maxMoves := pick(rng, 10, 20, 100)
		plan, err := consolidate.Find(t.Context(), c, consolidate.Options{MaxMoves: maxMoves})
		require.NoError(t, err)
		freed += len(plan.Freed)
		opened += len(plan.TakenIntoUse)
		inWaves += min(max(len(plan.Waves)-1, 0), 1)
		before += plan.PriceBefore
		after += plan.PriceAfter

		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			checkMoves(t, c, plan, maxMoves)
			checkTargets(t, c, plan)
			for k := 0; k < schedulers && len(plan.Freed) > 0; k++ {
				assert.Empty(t, follow(c, plan, rng), "pods that are left pending")
			}
		})
	}
	t.Logf("%d nodes freed, %d taken into use, %.1f%% saved", freed, opened, 100*(1-after/before))
	assert.Greater(t, freed, 2*clusters)
	assert.Positive(t, opened)
	assert.Positive(t, inWaves)
}

// In these clusters, the largest drain that survives one set of replays leaves a pod pending under some schedulers.
func TestAPlanThatPassedByLuckIsCutBack(t *testing.T) {
	for _, seed := range []uint64{1195, 1199, 1206, 1242} {
		rng := rand.New(rand.NewPCG(seed, 29))
		c := generate(rng, 16, 12+rng.IntN(20))
		plan, err := consolidate.Find(t.Context(), c, consolidate.Options{MaxMoves: pick(rng, 10, 20, 100)})
		require.NoError(t, err)
		for range 40 {
			assert.Empty(t, follow(c, plan, rng), "pods that are left pending in cluster %d", seed)
		}
	}
}

func podNamed(c kubernetes.Cluster, name string) *corev1.Pod {
	return c.Pods[slices.IndexFunc(c.Pods, func(pod *corev1.Pod) bool { return pod.Name == name })]
}

// checkMoves checks that the plan moves exactly the pods of the freed nodes, that it may, and what that saves.
func checkMoves(t *testing.T, c kubernetes.Cluster, plan consolidate.Plan, maxMoves int) {
	t.Helper()
	var moved, want []string
	for _, wave := range plan.Waves {
		evictions := map[string]int32{}
		for _, m := range wave {
			pod := podNamed(c, m.Pod)
			assert.Equal(t, pod.Spec.NodeName, m.From)
			assert.Empty(t, pod.Labels[protected], m.Pod)
			assert.NotContains(t, plan.Cordon, m.To)
			evictions[pod.Labels["app"]]++
			moved = append(moved, m.Pod)
		}
		for _, budget := range c.DisruptionBudgets {
			assert.LessOrEqual(t, evictions[budget.Name], budget.Status.DisruptionsAllowed, budget.Name)
		}
	}
	for _, pod := range c.Pods {
		if slices.Contains(plan.Freed, pod.Spec.NodeName) && !isDaemon(pod) {
			want = append(want, pod.Name)
		}
		if !isDaemon(pod) {
			assert.NotContains(t, plan.TakenIntoUse, pod.Spec.NodeName)
		}
	}
	assert.ElementsMatch(t, want, moved)
	assert.LessOrEqual(t, len(moved), maxMoves)
	assert.Subset(t, plan.Cordon, plan.Freed)

	saving := 0.0
	for _, node := range c.Nodes {
		price := 1.5 * float64(node.Status.Allocatable.Cpu().Value()) // with 4 GiB for each core
		if slices.Contains(plan.Cordon, node.Name) {
			assert.Empty(t, node.Labels[protected], node.Name)
		}
		if slices.Contains(plan.Freed, node.Name) {
			saving += price
		}
		if slices.Contains(plan.TakenIntoUse, node.Name) {
			saving -= price
		}
	}
	assert.InDelta(t, saving, plan.PriceBefore-plan.PriceAfter, 1e-6)
	assert.Equal(t, len(moved) > 0, saving > 0)
}

// checkTargets checks that the nodes which the plan names have room, and are no worse for any preference.
func checkTargets(t *testing.T, c kubernetes.Cluster, plan consolidate.Plan) {
	t.Helper()
	w := newWorld(c)
	before := w.discomfort()
	for _, m := range slices.Concat(plan.Waves...) {
		pod := podNamed(c, m.Pod)
		assert.True(t, w.admits(pod, m.To) && w.hasRoom(pod, m.To), m)
		w.where[pod] = m.To
	}

	waitingApps := map[string]bool{} // whose preferences also depend on where the waiting pods go
	for _, pod := range c.Pods {
		waitingApps[pod.Labels["app"]] = waitingApps[pod.Labels["app"]] || pod.Spec.NodeName == ""
	}
	for preference, count := range w.discomfort() {
		if app, _, _ := strings.Cut(preference, " "); !waitingApps[app] {
			assert.LessOrEqual(t, count, before[preference], preference)
		}
	}
}

// follow follows a plan under a scheduler that chooses at random, and returns the pods that it should have bound.
func follow(c kubernetes.Cluster, plan consolidate.Plan, rng *rand.Rand) (pending []string) {
	w := newWorld(c)
	w.cordoned = plan.Cordon
	favourite := rng.IntN(3)
	choose := func(_ *corev1.Pod, nodes []string) string {
		return []string{nodes[0], nodes[len(nodes)-1], pick(rng, nodes...)}[favourite]
	}

	queue := slices.DeleteFunc(slices.Clone(c.Pods), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" })
	queue = w.schedule(queue, choose)
	for _, wave := range plan.Waves {
		for _, k := range rng.Perm(len(wave)) {
			pod := podNamed(c, wave[k].Pod)
			w.where[pod] = ""
			queue = append(queue, pod)
			if rng.IntN(4) == 0 { // the scheduler may be quicker than the evictions
				queue = w.schedule(queue, choose)
			}
		}
		queue = w.schedule(queue, choose)
		for _, pod := range queue {
			if !slices.Contains(plan.Waiting, "default/"+pod.Name) {
				pending = append(pending, pod.Name)
			}
		}
	}
	return pending
}

// BenchmarkLargeCluster has 1,000 nodes of 32 cores, half full with workloads of 10 replicas in a budget each.
func BenchmarkLargeCluster(b *testing.B) {
	const nodes, workloads, replicas = 1000, 2000, 10
	rng := rand.New(rand.NewPCG(1, 1))
	var c kubernetes.Cluster
	for j := range nodes {
		c.Nodes = append(c.Nodes, newNode(fmt.Sprint("n", j), j%3, 32))
	}
	for k := range workloads {
		app, size, first := fmt.Sprint("app", k), pick[int64](rng, 250, 500, 1500), rng.IntN(nodes)
		for i := range replicas {
			pod := newPod(fmt.Sprint(app, "-", i), app, c.Nodes[(first+7*i)%nodes].Name, size)
			features[k%4](pod, corev1.LabelHostname, app)
			c.Pods = append(c.Pods, pod)
		}
		c.DisruptionBudgets = append(c.DisruptionBudgets, newBudget(app, 1))
	}
	for _, moves := range []int{20, 200} {
		b.Run(fmt.Sprint(moves, "-moves"), func(b *testing.B) {
			for b.Loop() {
				plan, err := consolidate.Find(b.Context(), c, consolidate.Options{MaxMoves: moves, Time: 2 * time.Second})
				require.NoError(b, err)
				b.ReportMetric(float64(len(plan.Freed)), "freed")
			}
		})
	}
}

// small builds a cluster by hand. Each pod is an app of its own.
type small struct{ kubernetes.Cluster }

func (s *small) node(name string, cores int64, podCores ...int64) {
	s.Nodes = append(s.Nodes, newNode(name, 0, cores))
	for k, size := range podCores {
		app := fmt.Sprint(name, k)
		s.Pods = append(s.Pods, newPod(app, app, name, 1000*size))
	}
}

// fixedNode adds a node whose pod may not move.
func (s *small) fixedNode(name string, cores, podCores int64) {
	s.node(name, cores, podCores)
	s.Pods[len(s.Pods)-1].OwnerReferences = nil
}

func TestWhichNodesAreFreed(t *testing.T) {
	for _, c := range []struct {
		name        string
		maxMoves    int
		build       func(s *small)
		freed, used string
	}{
		{"no choice of node goes wrong", 9, func(s *small) {
			s.node("a", 8, 1, 3)
			s.fixedNode("x", 8, 4)
			s.fixedNode("y", 8, 7)
		}, "a", ""},
		{"the small pod could take the large one's room", 9, func(s *small) {
			s.node("a", 8, 1, 3)
			s.fixedNode("x", 8, 5)
			s.fixedNode("y", 8, 7)
		}, "", ""},
		{"a waiting pod needs the room", 9, func(s *small) {
			s.node("a", 4, 3)
			s.fixedNode("x", 8, 4)
			s.Pods = append(s.Pods, newPod("waits", "waits", "", 2000))
		}, "", ""},
		{"a nominated pod needs the node", 9, func(s *small) {
			s.node("a", 8, 1)
			s.fixedNode("x", 8, 4)
			s.Pods = append(s.Pods, newPod("waits", "waits", "", 6000))
			s.Pods[2].Status.NominatedNodeName = "a"
		}, "", ""},
		{"an idle node replaces two", 9, func(s *small) {
			s.node("a", 4, 3)
			s.node("b", 4, 3)
			s.node("large", 96)
			s.node("right", 6)
		}, "a b", "right"},
		{"moves are scarce", 2, func(s *small) {
			s.node("a", 8, 1, 1)
			s.node("b", 6, 4)
			s.node("c", 6, 4)
			s.fixedNode("x", 16, 1)
		}, "b c", ""},
		{"room is scarce", 9, func(s *small) {
			s.node("a", 8, 1, 1)
			s.node("b", 8, 1, 1)
			s.node("c", 5, 4)
			s.fixedNode("x", 8, 4)
		}, "a b", ""},
	} {
		var s small
		c.build(&s)
		plan, err := consolidate.Find(t.Context(), s.Cluster, consolidate.Options{MaxMoves: c.maxMoves})
		require.NoError(t, err)
		assert.Equal(t, c.freed, strings.Join(plan.Freed, " "), c.name)
		assert.Equal(t, c.used, strings.Join(plan.TakenIntoUse, " "), c.name)
	}
}
