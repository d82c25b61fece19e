package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	corelisters "k8s.io/client-go/listers/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"sigs.k8s.io/yaml"

	"github.com/metasched/metasched/contrib/kubernetes/clustertest"
)

// With this variable set, the test binary is the command. That spares linking all of kube-scheduler twice.
const runMain = "METASCHED_TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(runMain) != "" {
		main()
	}
	m.Run()
}

// A rig is a real API server, to which deploy/second.yaml has been applied.
type rig struct {
	*clustertest.Cluster
	tb         testing.TB
	kubeconfig string // with the rights of the manifest
	lister     corelisters.PodLister
}

func newRig(tb testing.TB) *rig {
	tb.Helper()
	r := &rig{Cluster: clustertest.Start(tb), tb: tb}
	r.kubeconfig = r.Deploy("deploy/second.yaml")
	factory := informers.NewSharedInformerFactory(r.Admin, 0)
	r.lister = factory.Core().V1().Pods().Lister()
	factory.Start(tb.Context().Done())
	factory.WaitForCacheSync(tb.Context().Done())
	return r
}

// sub returns a rig on the same server for a subtest, at whose end the cluster is emptied.
func (r *rig) sub(t *testing.T) *rig {
	t.Helper()
	t.Cleanup(r.clear)
	return &rig{Cluster: r.For(t), tb: t, kubeconfig: r.kubeconfig, lister: r.lister}
}

func (r *rig) clear() {
	for _, collection := range []string{
		"/api/v1/namespaces/default/pods",
		"/api/v1/nodes",
		"/apis/apps/v1/namespaces/default/replicasets",
		"/apis/apps/v1/namespaces/default/daemonsets",
	} {
		r.Await("the deletion of "+collection, func() bool { // which the server cuts off after a minute
			return r.Admin.RESTClient().Delete().AbsPath(collection).Do(r.tb.Context()).Error() == nil
		})
	}
	r.Await("an empty cluster", func() bool { return len(r.pods()) == 0 })
}

// create creates an object that is given in YAML.
func (r *rig) create(collection, object string) {
	r.tb.Helper()
	request := r.Admin.RESTClient().Post().AbsPath(collection).Param("fieldValidation", "Strict")
	request = request.SetHeader("Content-Type", "application/yaml").Body([]byte(object))
	require.NoError(r.tb, request.Do(r.tb.Context()).Error())
}

// patch merges JSON into an object.
func (r *rig) patch(path, change string) {
	r.tb.Helper()
	request := r.Admin.RESTClient().Patch("application/merge-patch+json").AbsPath(path).Body([]byte(change))
	require.NoError(r.tb, request.Do(r.tb.Context()).Error())
}

func (r *rig) deletePod(name string) {
	r.tb.Helper()
	require.NoError(r.tb, r.Admin.CoreV1().Pods("default").Delete(r.tb.Context(), name, metav1.DeleteOptions{}))
}

// pods returns all pods, as they were a moment ago.
func (r *rig) pods() []*corev1.Pod {
	pods, err := r.lister.List(labels.Everything())
	require.NoError(r.tb, err)
	return pods
}

// named returns the pods whose names have a prefix.
func (r *rig) named(prefix string) []*corev1.Pod {
	return slices.DeleteFunc(r.pods(), func(pod *corev1.Pod) bool { return !strings.HasPrefix(pod.Name, prefix) })
}

// awaitBound waits until so many pods of a prefix are bound, and returns how many each node has.
func (r *rig) awaitBound(prefix string, count int) map[string]int {
	r.tb.Helper()
	r.Await(fmt.Sprintf("%d bound pods %s*", count, prefix), func() bool { return bound(r.named(prefix)) >= count })
	return perNode(r.named(prefix))
}

// awaitVerdicts waits until so many pods of a prefix are bound or turned down, and returns them.
func (r *rig) awaitVerdicts(prefix string, count int) []*corev1.Pod {
	r.tb.Helper()
	untried := func(pod *corev1.Pod) bool { return len(pod.Status.Conditions) == 0 }
	var judged []*corev1.Pod
	r.Await(fmt.Sprintf("verdicts on %d pods %s*", count, prefix), func() bool {
		judged = slices.DeleteFunc(r.named(prefix), untried)
		return len(judged) >= count
	})
	return judged
}

// awaitMessage waits until a pod of a prefix is turned down with some words.
func (r *rig) awaitMessage(prefix, words string) {
	r.tb.Helper()
	r.Await(fmt.Sprintf("the message %q", words), func() bool {
		return slices.ContainsFunc(r.named(prefix), func(pod *corev1.Pod) bool {
			return len(pod.Status.Conditions) > 0 && strings.Contains(pod.Status.Conditions[0].Message, words)
		})
	})
}

// addReplicaSet creates the owner of some pods, for kube-scheduler's default spread to look up.
func (r *rig) addReplicaSet(pods []*corev1.Pod) {
	r.tb.Helper()
	app := map[string]string{"app": pods[0].Labels["app"]}
	set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Name: app["app"]}}
	set.Spec.Selector = &metav1.LabelSelector{MatchLabels: app}
	set.Spec.Template.Labels = app
	set.Spec.Template.Spec.Containers = pods[0].Spec.Containers
	set, err := r.Admin.AppsV1().ReplicaSets("default").Create(r.tb.Context(), set, metav1.CreateOptions{})
	require.NoError(r.tb, err)
	owner := metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
	for _, pod := range pods {
		pod.OwnerReferences = []metav1.OwnerReference{*owner}
	}
}

// A change alters the manifest's configuration for one test.
type change func(*configv1.KubeSchedulerConfiguration)

// withArgs gives a plugin arguments, in JSON.
func withArgs(plugin, args string) change {
	return func(c *configv1.KubeSchedulerConfiguration) {
		given := configv1.PluginConfig{Name: plugin}
		given.Args.Raw = []byte(args)
		c.Profiles[0].PluginConfig = append(c.Profiles[0].PluginConfig, given)
	}
}

func withRate(requests int32) change {
	return func(c *configv1.KubeSchedulerConfiguration) {
		c.ClientConnection.QPS = float32(requests)
		c.ClientConnection.Burst = requests
	}
}

// patient waits for plans however slow the machine is.
var patient = withArgs("Metasched", `{"maxWait": "1h"}`)

// config returns the path of the manifest's configuration, with changes. It elects no leader unless they say so.
func (r *rig) config(changes ...change) string {
	r.tb.Helper()
	stored, err := r.Admin.CoreV1().ConfigMaps("kube-system").Get(r.tb.Context(), "metasched", metav1.GetOptions{})
	require.NoError(r.tb, err)
	var config configv1.KubeSchedulerConfiguration
	require.NoError(r.tb, yaml.UnmarshalStrict([]byte(stored.Data["config.yaml"]), &config))
	config.ClientConnection.Kubeconfig = r.kubeconfig
	config.LeaderElection.LeaderElect = new(false)
	for _, change := range changes {
		change(&config)
	}
	text, err := yaml.Marshal(config)
	require.NoError(r.tb, err)
	return r.Write(rand.Text()+".yaml", string(text))
}

// A process is a run of the command.
type process struct {
	command *exec.Cmd
	logFile string
	ended   chan struct{}
}

// start starts the command with the manifest's configuration and rights.
func (r *rig) start(changes ...change) *process {
	r.tb.Helper()
	return r.startWith("--config", r.config(changes...), "--secure-port=0")
}

func (r *rig) startWith(args ...string) *process {
	r.tb.Helper()
	log, err := os.CreateTemp(r.tb.TempDir(), "log")
	require.NoError(r.tb, err)
	p := &process{command: exec.Command(os.Args[0], append(args, "-v=2")...), logFile: log.Name()}
	p.command.Env = append(os.Environ(), runMain+"=1")
	p.command.Stderr = log
	p.command.Stdout = log
	require.NoError(r.tb, p.command.Start())
	require.NoError(r.tb, log.Close())
	p.ended = make(chan struct{})
	go func() {
		_ = p.command.Wait() // ProcessState has the outcome
		close(p.ended)
	}()
	r.tb.Cleanup(func() {
		p.stop(syscall.SIGKILL)
		assert.NotContains(r.tb, p.log(), "DATA RACE") // under -race, which is slow to build
		if log := p.log(); r.tb.Failed() {
			r.tb.Log("the end of the scheduler's log:\n", log[max(len(log)-3000, 0):])
		}
	})
	return p
}

// stop sends a signal, and returns the exit code.
func (p *process) stop(signal os.Signal) int {
	_ = p.command.Process.Signal(signal) // it fails if the process has ended, which will do
	<-p.ended
	return p.command.ProcessState.ExitCode()
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logFile) // an empty log fails whatever looks for words in it
	return string(text)
}

// The schedulers that are compared: the command, and the real kube-scheduler with two ways of scoring.
const (
	ours           = "metasched"
	leastAllocated = "LeastAllocated"
	mostAllocated  = "MostAllocated"
)

// startAny starts one of the schedulers, for the pods of the scheduler name metasched.
func (r *rig) startAny(scheduler string, changes ...change) {
	r.tb.Helper()
	if scheduler != ours {
		r.startStock(scheduler, changes...)
		return
	}
	p := r.start(changes...)
	r.tb.Cleanup(func() { assert.NotContains(r.tb, p.log(), "forbidden", "the manifest lacks a right") })
}

// startStock starts the real kube-scheduler, with the command's rate of requests.
func (r *rig) startStock(strategy string, changes ...change) {
	r.tb.Helper()
	stock := func(c *configv1.KubeSchedulerConfiguration) {
		c.ClientConnection.Kubeconfig = r.AdminFile
		c.Profiles[0].Plugins = nil
		c.Profiles[0].PluginConfig = nil
		if strategy == mostAllocated {
			withArgs("NodeResourcesFit", `{"scoringStrategy": {"type": "MostAllocated",
				"resources": [{"name": "cpu"}, {"name": "memory"}, {"name": "nvidia.com/gpu"}]}}`)(c)
		}
	}
	r.Run("kube-scheduler", "--config", r.config(append(changes, stock)...), "--secure-port=0")
}
