package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/informers"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/backend/cache"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/feature"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/interpodaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodeaffinity"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodeports"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/noderesources"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodeunschedulable"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/podtopologyspread"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/tainttoleration"
	"k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"k8s.io/kubernetes/pkg/scheduler/metrics"

	"github.com/metasched/metasched/contrib/kubernetes"
	"github.com/metasched/metasched/schedule/place"
)

// stockFilters runs kube-scheduler's own filters on a snapshot, which a test may replace.
type stockFilters struct {
	*cache.Snapshot
	plugins []framework.FilterPlugin
}

func newStockFilters(t *testing.T) *stockFilters {
	t.Helper()
	metrics.Register()
	factory := informers.NewSharedInformerFactory(nil, 0) // never started
	for _, namespace := range namespaces {
		require.NoError(t, factory.Core().V1().Namespaces().Informer().GetStore().Add(namespace))
	}
	s := &stockFilters{}
	ctx := t.Context()
	handle, err := runtime.NewFramework(ctx, nil, nil,
		runtime.WithSnapshotSharedLister(s), runtime.WithInformerFactory(factory), runtime.WithParallelism(1))
	require.NoError(t, err)

	add := func(plugin framework.Plugin, err error) {
		require.NoError(t, err)
		s.plugins = append(s.plugins, plugin.(framework.FilterPlugin))
	}
	features := feature.NewSchedulerFeaturesFromGates(utilfeature.DefaultFeatureGate)
	fit := &config.NodeResourcesFitArgs{ScoringStrategy: &config.ScoringStrategy{Type: config.LeastAllocated}}
	noDefaultSpread := &config.PodTopologySpreadArgs{DefaultingType: config.ListDefaulting}
	add(nodeunschedulable.New(ctx, nil, handle, features))
	add(tainttoleration.New(ctx, nil, handle, features))
	add(nodeaffinity.New(ctx, &config.NodeAffinityArgs{}, handle, features))
	add(nodeports.New(ctx, nil, handle, features))
	add(noderesources.NewFit(ctx, fit, handle, features))
	add(podtopologyspread.New(ctx, noDefaultSpread, handle, features))
	add(interpodaffinity.New(ctx, &config.InterPodAffinityArgs{}, handle, features))
	return s
}

// refusal returns why the filters refuse a pod on a node, or nil.
func (s *stockFilters) refusal(ctx context.Context, pod *corev1.Pod, node string) error {
	nodes, err := s.List()
	if err != nil {
		return err
	}
	info, err := s.Get(node)
	if err != nil {
		return err
	}
	for _, plugin := range s.plugins {
		state := framework.NewCycleState()
		if preFilter, ok := plugin.(framework.PreFilterPlugin); ok {
			_, status := preFilter.PreFilter(ctx, state, pod, nodes)
			if status.IsSkip() {
				continue
			}
			if !status.IsSuccess() {
				return status.AsError()
			}
		}
		if status := plugin.Filter(ctx, state, pod, info); !status.IsSuccess() {
			return status.AsError()
		}
	}
	return nil
}

// convertedRefusal returns why a conversion refuses its only waiting pod on a node, or nil.
func convertedRefusal(ctx context.Context, c kubernetes.Conversion, node int) error {
	assignment := make([]int, len(c.Pods))
	for i, pod := range c.Pods {
		assignment[i] = node
		if pod.Spec.NodeName != "" {
			assignment[i] = slices.IndexFunc(c.Nodes, func(n *corev1.Node) bool { return n.Name == pod.Spec.NodeName })
		}
	}
	_, err := place.Evaluate(ctx, c.Problem, assignment, nil)
	return err
}

func TestConvertAgreesWithTheStockFilters(t *testing.T) {
	t.Parallel()
	stock := newStockFilters(t)
	accepted := map[bool]int{}
	for seed := range uint64(10_000) {
		g := newGenerator(seed)
		cluster := g.cluster()
		stock.Snapshot = cache.NewSnapshot(cluster.Pods, cluster.Nodes)
		pod := g.pod("new")
		cluster.Pods = append(cluster.Pods, pod)
		conversion := kubernetes.Convert(cluster, kubernetes.Options{Schedules: func(*corev1.Pod) bool { return true }})
		require.Contains(t, conversion.Pods, pod, "seed %d", seed)
		for _, task := range conversion.Problem.Tasks { // nominal sizes stand for a score, and not for a filter
			maps.DeleteFunc(task.Demand, func(name string, _ int64) bool { return strings.HasPrefix(name, "nominal ") })
		}

		for j, node := range conversion.Nodes {
			want := stock.refusal(t.Context(), pod, node.Name)
			got := convertedRefusal(t.Context(), conversion, j)
			require.Equal(t, want == nil, got == nil, "seed %d, %s: stock: %v; ours: %v", seed, node.Name, want, got)
			accepted[want == nil]++
		}
	}
	t.Logf("%d verdicts accept and %d refuse", accepted[true], accepted[false])
	assert.Greater(t, min(accepted[true], accepted[false]), 5000)
}
