package clustersim

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadTrace(t *testing.T) {
	jobs, err := ReadTrace(strings.NewReader("\ufeffa\t1\t1\t10\t20\t3\r\n\r\nb 2 1 0 0 50\nc\t9\t7\t10\t1\t0"))
	require.NoError(t, err)
	types := PaperTypes()
	assert.Equal(t, []Job{
		{Type: types[0], Submit: time.Second, Input: 10, Shuffle: 20, Output: 3},
		{Type: types[1], Submit: 2 * time.Second, Output: 50},
		{Type: types[2], Submit: 9 * time.Second, Input: 10, Shuffle: 1},
	}, jobs)
}

func TestBadTraceNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "no jobs",
		"a 1 1 1 1 1\nb 1 1":         "line 2: it has 3 fields, want 6",
		"a 1 1 -5 1 1":               `line 1: the input is "-5"`,
		"a soon 1 1 1 1":             `line 1: the submit time is "soon"`,
		"a 1 1 1000000000000000 1 1": "line 1: the trace is too large",
	} {
		_, err := ReadTrace(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}
