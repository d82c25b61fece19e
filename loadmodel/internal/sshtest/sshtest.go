// Package sshtest starts a real OpenSSH server on loopback for a test.
package sshtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const sshd = "/usr/sbin/sshd"

// SilentHost is a host name that accepts a connection and never answers.
const SilentHost = "silent"

// Start runs a server until the test ends, with keys, configuration and a port
// of its own, and returns an ssh command line that takes every host name but
// [SilentHost] to it. Commands there see the name in $SSHTEST_HOST if it is one
// of hosts. Without OpenSSH's server the test is skipped, unless
// METASCHED_REQUIRE_SERVERS is set.
func Start(t *testing.T, hosts ...string) []string {
	t.Helper()
	if _, err := os.Stat(sshd); err != nil || runtime.GOOS != "linux" {
		giveUp := t.Skipf
		if os.Getenv("METASCHED_REQUIRE_SERVERS") != "" {
			giveUp = t.Fatalf
		}
		giveUp("needs Linux and %s: install Debian's openssh-server", sshd)
	}
	if os.Geteuid() == 0 {
		// Run by root, sshd insists on the directory that its service would create.
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755))
	}
	dir := t.TempDir()
	for _, key := range []string{"host_key", "user_key"} {
		keygen := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key))
		out, err := keygen.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	hostKey, err := os.ReadFile(filepath.Join(dir, "host_key.pub"))
	require.NoError(t, err)

	_, silentPort := listen(t)
	reserved, port := listen(t)
	var perHost strings.Builder
	for _, host := range hosts {
		fmt.Fprintf(&perHost, "Host %s\nSetEnv SSHTEST_HOST=%[1]s\n", host)
	}
	for name, text := range map[string]string{
		"known_hosts": "sshtest " + string(hostKey),
		"sshd_config": fmt.Sprintf(serverConfig, dir, port),
		"ssh_config":  perHost.String() + fmt.Sprintf(clientConfig, dir, port, SilentHost, silentPort),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	require.NoError(t, reserved.Close())
	serve(t, dir)
	return []string{"ssh", "-F", filepath.Join(dir, "ssh_config")}
}

// HOME is the test's directory so that the user's shell start-up files stay out.
const serverConfig = `ListenAddress 127.0.0.1:%[2]d
HostKey "%[1]s/host_key"
AuthorizedKeysFile "%[1]s/user_key.pub"
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
DisableForwarding yes
PermitUserRC no
AcceptEnv SSHTEST_HOST
SetEnv "HOME=%[1]s"
`

const clientConfig = `Host %[3]s
Port %[4]d
Host *
HostName 127.0.0.1
Port %[2]d
HostKeyAlias sshtest
KexAlgorithms curve25519-sha256
StrictHostKeyChecking yes
UserKnownHostsFile "%[1]s/known_hosts"
GlobalKnownHostsFile none
IdentityFile "%[1]s/user_key"
IdentitiesOnly yes
IdentityAgent none
`

func listen(t *testing.T) (net.Listener, int) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() }) // the caller may have closed it
	return listener, listener.Addr().(*net.TCPAddr).Port
}

func serve(t *testing.T, dir string) {
	t.Helper()
	logFile := filepath.Join(dir, "sshd.log")
	log := func() string {
		text, _ := os.ReadFile(logFile) // absent until sshd has started
		return string(text)
	}
	server := exec.CommandContext(t.Context(), sshd, "-D", "-f", filepath.Join(dir, "sshd_config"), "-E", logFile)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Wait() // it reports being killed by the test's context
		if t.Failed() {
			t.Log(log())
		}
	})
	require.Eventually(t, func() bool { return strings.Contains(log(), "Server listening") },
		20*time.Second, 10*time.Millisecond, "sshd did not start")
}
