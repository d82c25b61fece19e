package remote

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestOnlyPlainHostsReachSSH(t *testing.T) {
	for _, host := range []string{"node-7.example.com", "a_b", "192.0.2.1", "2001:db8::1"} {
		argv, err := SSH(nil, host, "true")
		require.NoError(t, err)
		assert.Equal(t, []string{"ssh", "-T", "-o", "BatchMode=yes", "--", host, "true"}, argv)
	}
	for _, host := range []string{
		"", "-V", "a b", "a;b", "$(a)", "a\n", "root@a", "ssh://a", "a:22", "#a", "fe80::1%$x", strings.Repeat("a", 254),
	} {
		_, err := SSH(nil, host, "true")
		assert.ErrorIs(t, err, loadmodel.ErrInvalid, host)
	}
}
