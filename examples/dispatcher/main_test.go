package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tests run this program as the service, so that they can kill it.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_SERVICE") != "" {
		main()
	}
	os.Exit(m.Run())
}

type service struct {
	t               *testing.T
	folder, address string
	process         *exec.Cmd
}

func newService(t *testing.T) *service {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	s := &service{t: t, folder: t.TempDir(), address: listener.Addr().String()}
	t.Cleanup(s.kill)
	return s
}

func (s *service) start(timeout string) {
	out, err := os.OpenFile(filepath.Join(s.folder, "out"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(s.t, err)
	s.process = exec.Command(os.Args[0], "-state", filepath.Join(s.folder, "state"), "-listen", s.address, "-timeout", timeout)
	s.process.Env = append(os.Environ(), "RUN_AS_SERVICE=1")
	s.process.Stdout, s.process.Stderr = out, os.Stderr
	require.NoError(s.t, s.process.Start())
	require.NoError(s.t, out.Close())
	s.await(func() bool { return s.call(http.MethodGet, "none", "") == http.StatusNotFound })
}

func (s *service) kill() {
	_ = s.process.Process.Kill() // it may have been killed already
	_ = s.process.Wait()
}

func (s *service) await(done func() bool) {
	require.Eventually(s.t, done, time.Minute, 5*time.Millisecond)
}

// call returns the status, or 0 if the service does not answer.
func (s *service) call(method, job, body string) int {
	request, err := http.NewRequest(method, "http://"+s.address+"/jobs/"+job, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	require.NoError(s.t, response.Body.Close())
	return response.StatusCode
}

func (s *service) output() string {
	out, err := os.ReadFile(filepath.Join(s.folder, "out"))
	require.NoError(s.t, err)
	return string(out)
}

func TestNoAcceptedJobIsLostToAKill(t *testing.T) {
	s := newService(t)
	var accepted []string
	for round := range 8 {
		s.start("1m")
		process := s.process.Process
		for k := 0; ; k++ {
			if k == 3+round { // the kill comes in the middle of whatever it does next
				go process.Kill() //nolint:errcheck // the loop sees whether it worked
			}
			name := fmt.Sprint(round, "-", k)
			if s.call(http.MethodPost, name, "12000") != http.StatusOK {
				break
			}
			accepted = append(accepted, name)
		}
		s.kill()
	}

	s.start("1m")
	for _, name := range accepted {
		s.await(func() bool { return s.call(http.MethodGet, name, "") == http.StatusNotFound })
	}
	out := s.output()
	for _, name := range accepted {
		assert.Contains(t, out, fmt.Sprintf("%q: 1438 primes", name), "π(12,000) is 1,438")
		_, later, _ := strings.Cut(out, fmt.Sprintf("%q has succeeded", name))
		assert.NotContains(t, later, fmt.Sprintf("%q", name), "a finished job does not run again")
	}
}

func TestBadInputFailsAtOnceAndATimeOutIsRetried(t *testing.T) {
	s := newService(t)
	s.start("1ms")
	require.Equal(t, http.StatusOK, s.call(http.MethodPost, "slow", "100000"))
	require.Equal(t, http.StatusOK, s.call(http.MethodPost, "bad", "many"))
	s.await(func() bool { return strings.Contains(s.output(), `"bad" has failed`) })
	assert.Equal(t, http.StatusConflict, s.call(http.MethodPost, "slow", "1"), "it is still active")

	s.kill()
	s.start("1m")
	s.await(func() bool { return strings.Contains(s.output(), `"slow": 9592 primes`) })
}
