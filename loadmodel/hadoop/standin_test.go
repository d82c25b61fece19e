//go:build unix

package hadoop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/sshtest"
)

var workers = []string{"node1", "node2", "node3"}

// standIn is a cluster played by testdata/standin.sh, which describes its files.
type standIn struct {
	t      *testing.T
	dir    string
	config Config
}

// newStandIn reaches no worker until overSSH is called.
func newStandIn(t *testing.T) *standIn {
	t.Helper()
	t.Parallel()
	script, err := filepath.Abs("testdata/standin.sh")
	require.NoError(t, err)
	// The directory's name has to survive the remote shell.
	s := &standIn{t: t, dir: filepath.Join(t.TempDir(), "it's $a cluster")}
	for _, name := range []string{"yarn.exclude", "yarn.seen", "hdfs.exclude", "hdfs.seen", "log"} {
		s.write(name, "")
	}
	for _, host := range workers {
		s.write("yarn/"+host, "RUNNING\n")
		s.write("hdfs/"+host, "Live Normal\n")
		s.write("datanode/"+host, "")
	}
	s.config = Config{
		ExcludeFile: s.path("yarn.exclude"),
		YARN:        []string{"sh", script, s.dir, "yarn"},
		SSH:         []string{"false"},
	}
	return s
}

func (s *standIn) overSSH() *standIn {
	s.config.SSH = sshtest.Start(s.t, workers...)
	return s
}

// withPower adds hooks that log their calls. A host stays off until the test boots it.
func (s *standIn) withPower() *standIn {
	note := func(line string) error {
		if _, err := os.Stat(s.path("broken/power")); err == nil {
			return errors.New("no answer from the BMC")
		}
		s.write("log", s.read("log")+line+"\n")
		return nil
	}
	s.config.Power = &Power{
		HDFSExcludeFile: s.path("hdfs.exclude"),
		HDFS:            []string{"sh", s.config.YARN[1], s.dir, "hdfs"},
		On:              func(_ context.Context, host string) error { return note("on " + host) },
		Off: func(_ context.Context, host string) error {
			s.write("off/"+host, "")
			return errors.Join(note("off "+host), os.RemoveAll(s.path("datanode/"+host)))
		},
	}
	return s
}

func (s *standIn) path(name string) string { return filepath.Join(s.dir, name) }

func (s *standIn) write(name, text string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s *standIn) remove(name string) { require.NoError(s.t, os.Remove(s.path(name))) }

func (s *standIn) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(text)
}

// commands returns what has been logged since the last call.
func (s *standIn) commands() []string {
	defer s.write("log", "")
	return strings.FieldsFunc(s.read("log"), func(r rune) bool { return r == '\n' })
}

// actuator is a new one every time, so every test is also a test of restarts.
func (s *standIn) actuator() *Actuator {
	a, err := New(s.config)
	require.NoError(s.t, err)
	return a
}

func (s *standIn) try(action loadmodel.Action, host string) error {
	return s.actuator().Apply(s.t.Context(), loadmodel.Decision{Action: action, Node: host})
}

func (s *standIn) sleep(host string) { require.NoError(s.t, s.try(loadmodel.Sleep, host)) }
func (s *standIn) wake(host string)  { require.NoError(s.t, s.try(loadmodel.Wake, host)) }
func (s *standIn) hold()             { require.NoError(s.t, s.try(loadmodel.Hold, "")) }

// putToSleep takes a host all the way, and clears the log.
func (s *standIn) putToSleep(host string) {
	s.sleep(host)
	s.write("yarn/"+host, "DECOMMISSIONED\n")
	s.write("hdfs/"+host, "Live Decommissioned\n")
	s.hold()
	s.commands()
}

func (s *standIn) nodes() string {
	nodes, err := s.actuator().Nodes(s.t.Context())
	require.NoError(s.t, err)
	words := make([]string, len(nodes))
	for i, node := range nodes {
		words[i] = fmt.Sprint(node.Name, " ", node.State)
	}
	return strings.Join(words, ", ")
}
