package scheduler_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"

	"github.com/metasched/metasched/contrib/kubernetes/internal/testcluster"
	"github.com/metasched/metasched/schedule/place"
	"github.com/metasched/metasched/schedule/place/instance"
)

var openb = flag.String("openb", "", "`folder` with openb's list of nodes and its default list of pods")

const gpu = "nvidia.com/gpu"

func resources(amounts map[string]int64, cards int) corev1.ResourceList {
	return corev1.ResourceList{
		"cpu": *resource.NewMilliQuantity(amounts["cpu_milli"], resource.DecimalSI), "memory": *resource.NewQuantity(amounts["memory_mib"]<<20, resource.BinarySI),
		gpu: *resource.NewQuantity(int64(cards), resource.DecimalSI),
	}
}

// readOpenb returns the nodes, and the pods that take whole cards or none.
func readOpenb(b *testing.B, scheduler string) (nodes []*corev1.Node, pods []*corev1.Pod) {
	b.Helper()
	read := func(name string) *strings.Reader {
		text, err := os.ReadFile(filepath.Join(*openb, name))
		require.NoError(b, err)
		return strings.NewReader(string(text))
	}
	machines, err := instance.ReadOpenbNodes(read("openb_node_list_all_node.csv"))
	require.NoError(b, err)
	tasks, err := instance.ReadOpenbPods(read("openb_pod_list_default.csv"))
	require.NoError(b, err)
	for _, m := range machines {
		n := testcluster.Node(m.Name, "", 0)
		n.Status.Allocatable = resources(m.Capacity, len(m.Devices))
		n.Status.Allocatable["pods"], n.Status.Capacity = resource.MustParse("110"), n.Status.Allocatable
		nodes = append(nodes, n)
	}
	for _, t := range slices.DeleteFunc(tasks, func(t place.Task) bool { return t.Devices.Share%1000 != 0 }) {
		pod, list := testcluster.Pod(t.Name, 0), resources(t.Demand, t.Devices.Count)
		pod.Spec.SchedulerName, pod.Spec.Containers[0].Resources = scheduler, corev1.ResourceRequirements{Requests: list, Limits: corev1.ResourceList{gpu: list[gpu]}}
		pods = append(pods, pod)
	}
	return nodes, pods
}

// startKubeScheduler lets it send as many requests as ours may.
func (r rig) startKubeScheduler(strategy string) {
	config := fmt.Sprintf(`{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, leaderElection: {leaderElect: false},
  clientConnection: {kubeconfig: %q, qps: 5000, burst: 10000}`, r.AdminFile)
	if strategy != "default" {
		config += fmt.Sprintf(`, profiles: [{pluginConfig: [{name: NodeResourcesFit,
  args: {scoringStrategy: {type: %s, resources: [{name: cpu}, {name: memory}, {name: %s}]}}}]}]`, strategy, gpu)
	}
	r.Run("kube-scheduler", "--config", r.Write("scheduler.yaml", "---\n"+config+"}"), "--secure-port", "0")
}

// BenchmarkOpenb gives each scheduler the same cluster on a fresh API server. The pods are there before it starts, or arrive at
// 100 a second in the file's order. The time runs from its start, or from the first arrival, until every pod is bound or has been turned down.
func BenchmarkOpenb(b *testing.B) {
	if *openb == "" {
		b.Skip("it needs -openb")
	}
	for _, arrival := range []string{"backlog", "over time"} {
		for _, strategy := range []string{"metasched", "MostAllocated", "default"} {
			b.Run(arrival+"/"+strategy, func(b *testing.B) {
				for b.Loop() {
					scheduleOpenb(b, strategy, arrival == "backlog")
				}
			})
		}
	}
}

func scheduleOpenb(b *testing.B, strategy string, backlog bool) {
	b.Helper()
	r, name := newRig(b), corev1.DefaultSchedulerName
	if strategy == "metasched" {
		name = strategy
	}
	nodes, pods := readOpenb(b, name)
	if r.AddNodes(nodes...); backlog {
		r.AddPods(pods...)
	}
	factory := informers.NewSharedInformerFactory(r.Admin, 0)
	lister := factory.Core().V1().Pods().Lister()
	factory.Start(b.Context().Done())
	factory.WaitForCacheSync(b.Context().Done())

	began := time.Now()
	if strategy == "metasched" {
		r.start(r.config(nil), false)
	} else {
		r.startKubeScheduler(strategy)
	}
	if !backlog {
		time.Sleep(5 * time.Second)
		began = time.Now()
		for k, pod := range pods {
			time.Sleep(time.Until(began.Add(time.Duration(k) * 10 * time.Millisecond)))
			r.AddPods(pod)
		}
	}
	var seen []*corev1.Pod
	r.Await("every pod", func() bool {
		seen, _ = lister.List(labels.Everything())
		return len(seen) == len(pods) && !slices.ContainsFunc(seen, func(pod *corev1.Pod) bool { return len(pod.Status.Conditions) == 0 })
	})
	b.ReportMetric(time.Since(began).Seconds(), "s")

	used, waiting := map[string]bool{}, int64(0)
	for _, pod := range seen {
		if cards := pod.Spec.Containers[0].Resources.Requests[gpu]; pod.Spec.NodeName == "" {
			waiting += cards.Value()
		} else {
			used[pod.Spec.NodeName] = true
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(used)), "nodes")
	b.ReportMetric(float64(waiting), "GPUs-waiting")
	b.ReportMetric(float64(len(slices.DeleteFunc(seen, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }))), "pods-waiting")
}
