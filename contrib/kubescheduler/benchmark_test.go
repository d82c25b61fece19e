package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
	"github.com/metasched/metasched/schedule/place/instance"
)

var openb = flag.String("openb", "", "`folder` with openb's list of nodes and its default list of pods")

const gpu = "nvidia.com/gpu"

func openbResources(amounts map[string]int64, cards int) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(amounts["cpu_milli"], resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(amounts["memory_mib"]<<20, resource.BinarySI),
		gpu:                   *resource.NewQuantity(int64(cards), resource.DecimalSI),
	}
}

// readOpenb returns the nodes, and the pods that take whole cards or none.
func readOpenb(tb testing.TB) (nodes []*corev1.Node, pods []*corev1.Pod) {
	tb.Helper()
	read := func(name string) *strings.Reader {
		text, err := os.ReadFile(filepath.Join(*openb, name))
		require.NoError(tb, err)
		return strings.NewReader(string(text))
	}
	machines, err := instance.ReadOpenbNodes(read("openb_node_list_all_node.csv"))
	require.NoError(tb, err)
	tasks, err := instance.ReadOpenbPods(read("openb_pod_list_default.csv"))
	require.NoError(tb, err)

	for _, machine := range machines {
		node := clustertest.Node(machine.Name, "", 0)
		node.Status.Allocatable = openbResources(machine.Capacity, len(machine.Devices))
		node.Status.Allocatable[corev1.ResourcePods] = resource.MustParse("110")
		node.Status.Capacity = node.Status.Allocatable
		nodes = append(nodes, node)
	}
	for _, task := range tasks {
		if task.Devices.Share%1000 != 0 {
			continue
		}
		pod := clustertest.Pod(task.Name, 0)
		resources := &pod.Spec.Containers[0].Resources
		resources.Requests = openbResources(task.Demand, task.Devices.Count)
		resources.Limits = corev1.ResourceList{gpu: resources.Requests[gpu]}
		pods = append(pods, pod)
	}
	return nodes, pods
}

// compare gives each scheduler a fresh API server, once with all pods waiting at its start and once with arrivals.
func compare(b *testing.B, measure func(b *testing.B, r *rig, scheduler string, backlog bool)) {
	b.Helper()
	for _, arrival := range []string{"backlog", "arrivals"} {
		for _, scheduler := range []string{ours, mostAllocated, leastAllocated} {
			b.Run(arrival+"/"+scheduler, func(b *testing.B) {
				for b.Loop() {
					measure(b, newRig(b), scheduler, arrival == "backlog")
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// BenchmarkOpenb has the pods arrive at 100 a second, in the file's order. The time runs from the scheduler's start, or
// from the first arrival, until every pod is bound or has been turned down. No scheduler's rate of requests is limited.
func BenchmarkOpenb(b *testing.B) {
	if *openb == "" {
		b.Skip("it needs -openb")
	}
	compare(b, func(b *testing.B, r *rig, scheduler string, backlog bool) {
		b.Helper()
		nodes, pods := readOpenb(b)
		r.AddNodes(nodes...)
		if backlog {
			r.AddPods(pods...)
		}
		began := time.Now()
		r.startAny(scheduler, withRate(5000))
		if !backlog {
			time.Sleep(3 * time.Second) // for the scheduler to read the nodes
			began = time.Now()
			for i, pod := range pods {
				time.Sleep(time.Until(began.Add(time.Duration(i) * 10 * time.Millisecond)))
				r.AddPods(pod)
			}
		}
		judged := r.awaitVerdicts("", len(pods))
		seconds := time.Since(began).Seconds()

		b.ReportMetric(seconds, "s")
		b.ReportMetric(float64(bound(judged))/seconds, "bindings/s")
		b.ReportMetric(float64(len(perNode(judged))), "nodes")
		b.ReportMetric(float64(len(judged)-bound(judged)), "pods-waiting")
		require.Empty(b, overfull(nodes, judged))
	})
}

// BenchmarkServices has 200 services with soft rules arrive one by one, each once the last is bound.
func BenchmarkServices(b *testing.B) {
	compare(b, func(b *testing.B, r *rig, scheduler string, backlog bool) {
		b.Helper()
		result := r.scheduleServices(scheduler, 200, backlog)
		b.ReportMetric(float64(len(r.pods())), "pods")
		b.ReportMetric(float64(result.nodes), "nodes")
		b.ReportMetric(float64(result.sharingHost), "sharing-host")
		b.ReportMetric(float64(result.zoneExcess), "zone-excess")
	})
}
