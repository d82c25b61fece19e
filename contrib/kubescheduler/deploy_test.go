package main

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

func TestManifests(t *testing.T) {
	t.Parallel()
	r := newRig(t)

	t.Run("second", func(t *testing.T) {
		r := r.sub(t)
		deployments := r.Admin.AppsV1().Deployments("kube-system")
		deployment, err := deployments.Get(t.Context(), "metasched", metav1.GetOptions{})
		require.NoError(t, err)
		config := r.config(func(c *configv1.KubeSchedulerConfiguration) { c.LeaderElection.LeaderElect = nil })
		paths := strings.NewReplacer("/etc/metasched/config.yaml", config)
		r.checkContainer(deployment.Spec.Template.Spec.Containers[0], paths, "metasched", "metasched")
	})
	t.Run("default", func(t *testing.T) {
		r := r.sub(t)
		r.Apply("deploy/default/rights.yaml")
		r.Apply("deploy/default/pod.yaml")
		pods := r.Admin.CoreV1().Pods("kube-system")
		pod, err := pods.Get(t.Context(), "kube-scheduler", metav1.GetOptions{})
		require.NoError(t, err)
		require.NoError(t, pods.Delete(t.Context(), pod.Name, metav1.DeleteOptions{}))

		credentials, err := clientcmd.LoadFromFile(r.AdminFile)
		require.NoError(t, err)
		for _, user := range credentials.AuthInfos {
			user.Impersonate = "system:kube-scheduler"
		}
		kubeconfig := r.Write("scheduler.conf", "")
		require.NoError(t, clientcmd.WriteToFile(*credentials, kubeconfig))
		text, err := os.ReadFile("deploy/default/config.yaml")
		require.NoError(t, err)
		const kubeconfigPath = "/etc/kubernetes/scheduler.conf"
		config := r.Write("default.yaml", strings.ReplaceAll(string(text), kubeconfigPath, kubeconfig))
		paths := strings.NewReplacer(kubeconfigPath, kubeconfig, "/etc/kubernetes/metasched.yaml", config)
		r.checkContainer(pod.Spec.Containers[0], paths, corev1.DefaultSchedulerName, "kube-scheduler")
	})
	t.Run("incomplete profiles", func(t *testing.T) {
		r := r.sub(t)
		type configuration = configv1.KubeSchedulerConfiguration
		for words, omit := range map[string]change{
			"first in postFilter": func(c *configuration) { c.Profiles[0].Plugins.PostFilter.Enabled = nil },
			"first in bind":       func(c *configuration) { c.Profiles[0].Plugins.Bind.Enabled = nil },
			"no profile":          func(c *configuration) { c.Profiles[0].Plugins = nil },
		} {
			scheduler := r.start(omit)
			r.Await("its end", func() bool { return !scheduler.running() })
			assert.Contains(t, scheduler.log(), words)
		}
	})
	t.Run("version", func(t *testing.T) {
		scheduler := r.sub(t).startWith("--version")
		r.Await("its end", func() bool { return !scheduler.running() })
		assert.Contains(t, scheduler.log(), "kubescheduler version")
	})
	t.Run("bad arguments", func(t *testing.T) {
		r := r.sub(t)
		for args, words := range map[string]string{
			`{"maxWait": "-1s"}`: "maxWait is -1s",
			`{"maxWaits": "1s"}`: "maxWaits",
		} {
			scheduler := r.start(withArgs("Metasched", args))
			r.Await("its end", func() bool { return !scheduler.running() })
			assert.Contains(t, scheduler.log(), words)
		}
	})
}

// checkContainer runs the command with a container's arguments, on a free port of the loopback address.
func (r *rig) checkContainer(container corev1.Container, paths *strings.Replacer, schedulerName, lease string) {
	r.tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(r.tb, err)
	port := listener.Addr().(*net.TCPAddr).Port
	require.NoError(r.tb, listener.Close())
	var args []string
	for _, arg := range container.Args {
		args = append(args, paths.Replace(arg))
	}
	r.AddNodes(newNodes(2, 4)...)
	r.AddPods(newGang("job", 2, 1, func(pod *corev1.Pod) { pod.Spec.SchedulerName = schedulerName })...)
	scheduler := r.startWith(append(args, "--bind-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--leader-elect-lease-duration=1h", "--leader-elect-renew-deadline=50m")...)
	r.awaitBound("job", 2)

	// Like the kubelet, the test checks no certificate and shows none.
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for _, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe} {
		assert.Equal(r.tb, 10259, probe.HTTPGet.Port.IntValue(), "kube-scheduler's default port")
		response, err := client.Get(fmt.Sprintf("https://127.0.0.1:%d%s", port, probe.HTTPGet.Path))
		require.NoError(r.tb, err)
		assert.Equal(r.tb, http.StatusOK, response.StatusCode)
		require.NoError(r.tb, response.Body.Close())
	}
	r.Await("an event", func() bool {
		events, err := r.Admin.EventsV1().Events("default").List(r.tb.Context(), metav1.ListOptions{
			FieldSelector: "reportingController=" + schedulerName,
		})
		require.NoError(r.tb, err)
		return len(events.Items) > 0
	})
	assert.Zero(r.tb, scheduler.stop(syscall.SIGTERM))
	assert.NotContains(r.tb, scheduler.log(), "forbidden")
	released, err := r.Admin.CoordinationV1().Leases("kube-system").Get(r.tb.Context(), lease, metav1.GetOptions{})
	require.NoError(r.tb, err)
	assert.Empty(r.tb, *released.Spec.HolderIdentity, "the next leader need not wait")
}
