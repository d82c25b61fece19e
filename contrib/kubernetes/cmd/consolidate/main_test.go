package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
)

func TestMovesAreOnlyPrinted(t *testing.T) {
	c := clustertest.Start(t)
	kubeconfig := c.Deploy("../../deploy/scheduler.yaml")
	add := func(name, node, owner string, cores int64) {
		pod := clustertest.Pod(name, cores)
		pod.Spec.NodeName, pod.OwnerReferences = node, []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: owner, Name: "x", UID: "x", Controller: new(true)}}
		c.AddPods(pod)
	}
	for node, cores := range map[string]int64{"a": 4, "b": 2, "c": 7} {
		c.AddNodes(clustertest.Node(node, "1", cores+1+2*(cores/7)))
		add("daemon-"+node, node, "DaemonSet", 1)
		add("web-"+node, node, "ReplicaSet", cores)
	}
	before := c.Pods()

	var out strings.Builder
	require.NoError(t, run(t.Context(), []string{"-kubeconfig", kubeconfig, "-moves", "2", "-time", "200ms"}, &out))
	assert.Equal(t, "move default/web-b from b to c\nthis frees b\nmoves: 1 of at most 2; nodes in use: 2, with a lower bound of 2\n", out.String())
	assert.Equal(t, before, c.Pods())
}
