// Package clustertest runs a real etcd and kube-apiserver on the loopback address, for tests. There is no kubelet and
// no controller.
package clustertest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/metasched/metasched/contrib/kubernetes/internal/connect"
)

// A Cluster lasts until its test ends.
type Cluster struct {
	// Admin may do anything, and AdminFile is its kubeconfig.
	Admin     *kubernetes.Clientset
	AdminFile string

	tb         testing.TB
	dir, host  string
	serverArgs []string
	stopServer func()
}

// Start skips the test if a program is not on the PATH, unless METASCHED_REQUIRE_SERVERS is set.
func Start(tb testing.TB) *Cluster {
	tb.Helper()
	c := &Cluster{tb: tb, dir: tb.TempDir()}
	client, peer, port := "http://127.0.0.1:"+c.freePort(), "http://127.0.0.1:"+c.freePort(), c.freePort()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	require.NoError(tb, err)
	token, keyFile := rand.Text(), c.Write("tls.key", string(key))

	c.Run("etcd", "--data-dir", filepath.Join(c.dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	c.host, c.serverArgs = "https://127.0.0.1:"+port, []string{
		"--etcd-servers", client, "--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1",
		"--secure-port", port, "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.0.0.0/24", "--authorization-mode", "RBAC",
		"--tls-cert-file", c.Write("tls.crt", string(certificate)), "--tls-private-key-file", keyFile,
		"--token-auth-file", c.Write("tokens.csv", token+",admin,admin,system:masters\n"),
		"--service-account-issuer", "test",
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		// Nothing here would lift the taint of a new node, or give a namespace its account.
		"--disable-admission-plugins", "TaintNodesByCondition,ServiceAccount",
	}
	c.AdminFile = c.kubeconfig("admin", token)
	c.Admin, err = connect.Client(c.Config(c.AdminFile))
	require.NoError(tb, err)
	c.StartServer()
	return c
}

// For returns the same cluster for a subtest, to which it reports failures. Programs that it starts end with that.
func (c *Cluster) For(tb testing.TB) *Cluster {
	tb.Helper()
	shared := *c
	shared.tb = tb
	return &shared
}

func (c *Cluster) freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(c.tb, err)
	_, port, err := net.SplitHostPort(listener.Addr().String())
	require.NoError(c.tb, cmp.Or(err, listener.Close()))
	return port
}

// Write writes a file of the cluster's, and returns its path.
func (c *Cluster) Write(name, text string) string {
	path := filepath.Join(c.dir, name)
	require.NoError(c.tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (c *Cluster) kubeconfig(name, token string) string {
	path := filepath.Join(c.dir, name+".kubeconfig")
	require.NoError(c.tb, clientcmd.WriteToFile(api.Config{
		Clusters: map[string]*api.Cluster{
			"test": {Server: c.host, CertificateAuthority: filepath.Join(c.dir, "tls.crt")},
		},
		AuthInfos: map[string]*api.AuthInfo{"test": {Token: token}},
		Contexts:  map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "test"}}, CurrentContext: "test",
	}, path))
	return path
}

// Config reads a kubeconfig.
func (c *Cluster) Config(file string) *rest.Config {
	config, err := connect.Load(file)
	require.NoError(c.tb, err)
	return config
}

// Run starts a program, and returns the func that kills it. That is also called when the test ends.
func (c *Cluster) Run(program string, args ...string) (kill func()) {
	c.tb.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("METASCHED_REQUIRE_SERVERS") == "" {
		c.tb.Skipf("%s is not on the PATH", program)
	}
	log, err := os.Create(filepath.Join(c.dir, filepath.Base(program)+".log"))
	require.NoError(c.tb, err)
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = log, log
	require.NoError(c.tb, cmp.Or(command.Start(), log.Close()))
	kill = func() {
		_, _ = command.Process.Kill(), command.Wait() // both fail if it has ended, which is all that is wanted
	}
	c.tb.Cleanup(kill)
	return kill
}

// StartServer starts the API server, and waits for it.
func (c *Cluster) StartServer() {
	c.tb.Helper()
	c.stopServer = c.Run("kube-apiserver", c.serverArgs...)
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default", "/api/v1/namespaces/kube-system"} {
		c.Await(fmt.Sprint("an answer at ", path), func() bool {
			return c.Admin.RESTClient().Get().AbsPath(path).Do(c.tb.Context()).Error() == nil
		})
	}
}

// KillServer kills the API server.
func (c *Cluster) KillServer() { c.stopServer() }

// Await fails the test unless something comes true within three minutes of waiting. It counts its sleeps and not the
// clock, so it outlasts a pause of the whole machine.
func (c *Cluster) Await(what string, holds func() bool) {
	c.tb.Helper()
	const interval = 50 * time.Millisecond
	for waited := time.Duration(0); !holds(); waited += interval {
		require.Less(c.tb, waited, 3*time.Minute, "waiting for %s", what)
		time.Sleep(interval)
	}
}
