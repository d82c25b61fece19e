package batch

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/metasched/metasched/contrib/kubernetes"
)

// newCluster has 30 nodes of 96 cores, and pods of 8 cores that wait.
func newCluster(pods int) (cluster kubernetes.Cluster) {
	for j := range 30 {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", j)}}
		node.Status.Allocatable = corev1.ResourceList{
			"cpu": resource.MustParse("96"), "memory": resource.MustParse("1Ti"), "pods": resource.MustParse("110"),
		}
		cluster.Nodes = append(cluster.Nodes, node)
	}
	for i := range pods {
		pod := newPod(fmt.Sprint("p", i))
		pod.Spec.Containers = make([]corev1.Container, 1)
		pod.Spec.Containers[0].Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse("8")}
		cluster.Pods = append(cluster.Pods, pod)
	}
	return cluster
}

func nodesUsed(t *testing.T, request Request, cluster kubernetes.Cluster) []string {
	t.Helper()
	request.Time = 50 * time.Millisecond
	nodes, err := Plan(t.Context(), request, cluster, nil)
	require.NoError(t, err)
	require.Len(t, nodes, len(request.Pods))
	return slices.Compact(slices.Sorted(maps.Values(nodes)))
}

func TestSmallPodsLeaveTheRareLargeNodeAlone(t *testing.T) {
	cluster := newCluster(16)
	cluster.Nodes[0].Status.Allocatable["cpu"] = resource.MustParse("128")
	used := nodesUsed(t, Request{Pods: cluster.Pods}, cluster)
	assert.NotContains(t, used, "n0")
	assert.Len(t, used, 2)
}

func TestPlanCountsPodsThatHaveTakenANode(t *testing.T) {
	cluster := newCluster(3)
	request := Request{Pods: cluster.Pods[:1], Taken: map[types.UID]string{"p1": "n17"}}
	assert.Equal(t, []string{"n17"}, nodesUsed(t, request, cluster))
	assert.Empty(t, cluster.Pods[1].Spec.NodeName, "the informer's objects are only read")
}
