package clustertest

import (
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CPU returns so many cores.
func CPU(cores int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(cores, resource.DecimalSI)}
}

// Node returns one in a zone.
func Node(name, zone string, cores int64) *corev1.Node {
	labels := map[string]string{corev1.LabelHostname: name, "zone": zone}
	n := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}}
	n.Status.Allocatable = CPU(cores)
	n.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("110")
	n.Status.Capacity = n.Status.Allocatable
	return n
}

// Pod returns one that waits for the scheduler metasched.
func Pod(name string, cores int64) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "default", Labels: map[string]string{}},
		Spec: corev1.PodSpec{
			SchedulerName: "metasched", TerminationGracePeriodSeconds: new(int64(0)),
			Containers: []corev1.Container{
				{Name: "main", Image: "none", Resources: corev1.ResourceRequirements{Requests: CPU(cores)}},
			},
		},
	}
}

// AddNodes creates nodes.
func (c *Cluster) AddNodes(nodes ...*corev1.Node) {
	for _, n := range nodes {
		_, err := c.Admin.CoreV1().Nodes().Create(c.tb.Context(), n, metav1.CreateOptions{})
		require.NoError(c.tb, err)
	}
}

// AddPods creates pods.
func (c *Cluster) AddPods(pods ...*corev1.Pod) {
	for _, pod := range pods {
		_, err := c.Admin.CoreV1().Pods(pod.Namespace).Create(c.tb.Context(), pod, metav1.CreateOptions{})
		require.NoError(c.tb, err)
	}
}

// Pods returns all, by name.
func (c *Cluster) Pods() map[string]corev1.Pod {
	list, err := c.Admin.CoreV1().Pods("").List(c.tb.Context(), metav1.ListOptions{})
	require.NoError(c.tb, err)
	pods := map[string]corev1.Pod{}
	for _, pod := range list.Items {
		pods[pod.Name] = pod
	}
	return pods
}
