package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// advice is what consolidate prints as JSON.
type advice struct {
	Freed, Cordon []string
	Waves         [][]struct{ Pod string }
}

// scatteredCluster returns nodes of several sizes, and replicas with hard and soft rules that are strewn over them.
func scatteredCluster(rng *rand.Rand) (nodes []*corev1.Node, pods []*corev1.Pod) {
	const nodeCount = 9
	free := map[string]int64{}
	for j := range nodeCount {
		cores := int64(4 << rng.IntN(3))
		nodes = append(nodes, newNodes(nodeCount, cores)[j])
		free[nodes[j].Name] = cores * 1000
	}
	rules := [][]trait{nil, {apart}, {preferablyApart}, {spread(zoneKey, corev1.DoNotSchedule)}}
	for k := range 9 + rng.IntN(5) {
		app := fmt.Sprint("app", k)
		milliCPU := 500 * (1 + rng.Int64N(6))
		size := requesting(milliCPU, 512*(1+rng.Int64N(2*milliCPU/500)))
		traits := append([]trait{size}, rules[rng.IntN(len(rules))]...)
		for zone, pod := range newPods(app, 1+rng.IntN(3), 0, traits...) {
			node := nodes[3*rng.IntN(nodeCount/3)+zone].Name // a zone for each replica keeps every rule
			if free[node] < milliCPU {
				break
			}
			free[node] -= milliCPU
			pod.Spec.NodeName = node
			pod.OwnerReferences = []metav1.OwnerReference{
				{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app, UID: types.UID(app), Controller: new(true)},
			}
			pods = append(pods, pod)
		}
	}
	return nodes, pods
}

func TestFollowingConsolidateLeavesNoPodPending(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	consolidate := filepath.Join(t.TempDir(), "consolidate")
	const source = "github.com/metasched/metasched/contrib/kubernetes/cmd/consolidate"
	output, err := exec.Command("go", "build", "-o", consolidate, source).CombinedOutput()
	require.NoError(t, err, "%s", output)

	freed, moves := 0, 0
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("cluster ", seed), func(t *testing.T) {
			r := r.sub(t)
			nodes, pods := scatteredCluster(rand.New(rand.NewPCG(seed, 3)))
			r.AddNodes(nodes...)
			r.AddPods(pods...)
			command := exec.Command(consolidate, "-kubeconfig", r.AdminFile, "-json", "-time", "200ms")
			command.Stderr = os.Stderr
			output, err := command.Output()
			require.NoError(t, err)
			var advised advice
			require.NoError(t, json.Unmarshal(output, &advised))

			r.follow(advised, pods)
			assert.Empty(t, overfull(nodes, r.pods()))
			for _, node := range advised.Freed {
				assert.NotContains(t, perNode(r.pods()), node)
			}
			freed += len(advised.Freed)
			moves += len(slices.Concat(advised.Waves...))
		})
	}
	t.Logf("%d moves freed %d nodes", moves, freed)
	assert.GreaterOrEqual(t, freed, 20, "advice to do nothing is safe too")
}

// follow cordons nodes as advised, and replaces the pods of each wave as their controllers would.
func (r *rig) follow(advised advice, pods []*corev1.Pod) {
	r.tb.Helper()
	for _, node := range advised.Cordon {
		r.patch("/api/v1/nodes/"+node, `{"spec": {"unschedulable": true}}`)
	}
	r.start(patient)
	for k, wave := range advised.Waves {
		prefix := fmt.Sprint("wave", k, "-")
		for _, move := range wave {
			i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return pod.Name == move.Pod })
			replacement := pods[i].DeepCopy()
			replacement.Name = prefix + move.Pod
			replacement.Spec.NodeName = ""
			r.deletePod(move.Pod)
			r.AddPods(replacement)
		}
		r.awaitBound(prefix, len(wave))
	}
}
