package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
	"github.com/metasched/metasched/contrib/kubernetes/internal/consolidate"
)

func newPod(name, node, kind string, cores int64) *corev1.Pod {
	pod := clustertest.Pod(name, cores)
	app, _, _ := strings.Cut(name, "-")
	pod.Labels["app"] = app
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: kind, Name: app, UID: "x", Controller: new(true)}}
	pod.Spec.NodeName = node
	pod.Spec.SchedulerName = corev1.DefaultSchedulerName
	return pod
}

// populate adds nodes of 5 cores, with a daemon each. Only a and b can be freed, by moving the replicas of web apart.
func populate(t *testing.T, c *clustertest.Cluster) {
	t.Helper()
	for _, name := range []string{"a", "b", "control", "data", "idle", "spent"} {
		node := clustertest.Node(name, "1", 5)
		node.Labels["price"] = "0.25"
		if name == "control" {
			node.Labels = map[string]string{"node-role.kubernetes.io/control-plane": ""}
			node.Spec.Taints = []corev1.Taint{{Key: "node-role.kubernetes.io/control-plane", Effect: corev1.TaintEffectNoSchedule}}
		}
		c.AddNodes(node)
		c.AddPods(newPod("agent-"+name, name, "DaemonSet", 1))
	}
	db := newPod("db", "data", "StatefulSet", 1)
	db.Spec.Volumes = []corev1.Volume{{Name: "data"}} // which the server makes an emptyDir
	c.AddPods(db, newPod("dns", "control", "ReplicaSet", 1), newPod("queue", "spent", "ReplicaSet", 1),
		newPod("web-a", "a", "ReplicaSet", 2), newPod("web-b", "b", "ReplicaSet", 2), newPod("huge", "", "Job", 9))

	budgets := c.Admin.PolicyV1().PodDisruptionBudgets("default")
	for app, allowed := range map[string]int32{"web": 1, "queue": 0} {
		b, err := budgets.Create(t.Context(), &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Name: app},
			Spec:       policyv1.PodDisruptionBudgetSpec{Selector: metav1.SetAsLabelSelector(map[string]string{"app": app})},
		}, metav1.CreateOptions{})
		require.NoError(t, err)
		b.Status = policyv1.PodDisruptionBudgetStatus{ObservedGeneration: b.Generation, DisruptionsAllowed: allowed}
		_, err = budgets.UpdateStatus(t.Context(), b, metav1.UpdateOptions{})
		require.NoError(t, err)
	}
}

func TestOnARealServer(t *testing.T) {
	c := clustertest.Start(t)
	kubeconfig := c.Deploy("testdata/rights.yaml") // which allow nothing but to list
	populate(t, c)
	output := func(args ...string) (string, error) {
		var out strings.Builder
		err := run(t.Context(), append([]string{"-kubeconfig", kubeconfig, "-time", "1h"}, args...), &out)
		return out.String(), err
	}

	text, err := output()
	require.NoError(t, err)
	assert.Regexp(t, `^cordon a, b, idle
wave 1:
move default/web-[ab] from [ab] to (data|spent)
wave 2:
move default/web-[ab] from [ab] to (data|spent)
this frees a, b
pods that may not move keep data \(default/db\), spent \(default/queue\)
there is no place, even now, for default/huge
moves: 2 of at most 20; price of the nodes in use: 20 before, 10 after
$`, text)

	text, err = output("-json", "-moves", "1", "-price-label", "price")
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"version": 1, "cordon": ["a", "idle"], "freed": ["a"], "takenIntoUse": [], "waiting": ["default/huge"],
		"waves": [[{"namespace": "default", "pod": "web-a", "from": "a", "to": "data"}]],
		"blocked": {"data": "default/db", "spent": "default/queue"},
		"priceBefore": 1, "priceAfter": 0.75, "outOfTime": false
	}`, strings.Replace(text, `"to": "spent"`, `"to": "data"`, 1)) // either will do

	_, err = output("-price-label", "cost")
	require.ErrorContains(t, err, `the label cost of node a is ""`)

	text, err = output("-json")
	require.NoError(t, err)
	var plan consolidate.Plan
	require.NoError(t, json.Unmarshal([]byte(text), &plan))
	follow(t, c, plan)

	text, err = output()
	require.NoError(t, err)
	assert.Contains(t, text, "found no moves that free a node")
}

// follow carries a plan out under the real kube-scheduler.
func follow(t *testing.T, c *clustertest.Cluster, plan consolidate.Plan) {
	t.Helper()
	for _, name := range plan.Cordon {
		cordon := []byte(`{"spec": {"unschedulable": true}}`)
		_, err := c.Admin.CoreV1().Nodes().Patch(t.Context(), name, types.MergePatchType, cordon, metav1.PatchOptions{})
		require.NoError(t, err)
	}
	c.Run("kube-scheduler", "--kubeconfig", c.AdminFile, "--leader-elect=false", "--secure-port", "0")
	for _, m := range slices.Concat(plan.Waves...) {
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Pod}}
		require.NoError(t, c.Admin.CoreV1().Pods(m.Namespace).EvictV1(t.Context(), eviction))
		name := m.Pod + "-again"
		c.AddPods(newPod(name, "", "ReplicaSet", 2))
		c.Await("the replacement", func() bool { return c.Pods()[name].Spec.NodeName != "" })
		assert.NotContains(t, plan.Cordon, c.Pods()[name].Spec.NodeName)
	}
}
