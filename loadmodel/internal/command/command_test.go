//go:build unix

package command

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func shell(t *testing.T, timeout time.Duration, script string) (string, error) {
	t.Helper()
	return Output(t.Context(), timeout, 1000, []string{"sh", "-c", script})
}

func TestOutput(t *testing.T) {
	text, err := shell(t, time.Minute, "echo out; echo log >&2")
	require.NoError(t, err)
	assert.Equal(t, "out\n", text)

	_, err = shell(t, time.Minute, "echo why >&2; exit 3")
	assert.EqualError(t, err, `exit status 3: "why"`)

	_, err = shell(t, time.Minute, "yes")
	assert.EqualError(t, err, "printed more than 1000 bytes")
}

func TestTimeoutStopsChildrenToo(t *testing.T) {
	survived := filepath.Join(t.TempDir(), "survived")
	_, err := shell(t, 50*time.Millisecond, "(sleep 0.7; touch "+Quote([]string{survived})+") & wait")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Never(t, func() bool {
		_, err := os.Stat(survived)
		return err == nil
	}, time.Second, 50*time.Millisecond)
}

func TestQuotedWordsSurviveAShell(t *testing.T) {
	words := []string{"", "two words", "it's", "$HOME", "`echo x`", "*", `\`, "a;b", "line\nbreak"}
	text, err := shell(t, time.Minute, `printf '%s|' `+Quote(words))
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "|")+"|", text)
}

func TestOnlyPlainHostsReachSSH(t *testing.T) {
	for _, host := range []string{"node-7.example.com", "a_b", "192.0.2.1", "2001:db8::1"} {
		argv, err := SSH(nil, host, "true")
		require.NoError(t, err)
		assert.Equal(t, []string{"ssh", "-T", "-o", "BatchMode=yes", "--", host, "true"}, argv)
	}
	for _, host := range []string{"", "-V", "a b", "a;b", "$(a)", "a\n", "root@a", "ssh://a", "a:22", "#a", "fe80::1%$x", strings.Repeat("a", 254)} {
		_, err := SSH(nil, host, "true")
		assert.ErrorIs(t, err, loadmodel.ErrInvalid, host)
	}
}
