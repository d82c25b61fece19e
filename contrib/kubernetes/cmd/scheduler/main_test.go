package main

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/contrib/kubernetes/internal/testcluster"
)

func TestTheCommandBindsAPodAndEndsWithItsContext(t *testing.T) {
	c := testcluster.Start(t)
	args := []string{"-kubeconfig", c.Deploy("../../deploy/scheduler.yaml")}
	c.AddNodes(testcluster.Node("a", "1", 1))
	c.AddPods(testcluster.Pod("pod", 1))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- run(ctx, args, io.Discard) }()
	c.Await("the binding", func() bool { return c.Pods()["pod"].Spec.NodeName == "a" })
	cancel()
	assert.NoError(t, <-ended)
}

func TestBadFlagsAreNamed(t *testing.T) {
	assert.ErrorContains(t, run(t.Context(), []string{"-time", "0"}, io.Discard), "-time")
	assert.ErrorContains(t, run(t.Context(), []string{"-kubeconfig", "missing"}, io.Discard), "missing")
}
