package etc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadTextStopsAtTheLimit(t *testing.T) {
	text, err := readText(strings.NewReader("1234"), 4)
	require.NoError(t, err)
	assert.Equal(t, "1234", text)

	long := strings.NewReader(strings.Repeat("1", 1<<20))
	_, err = readText(long, 4)
	assert.ErrorIs(t, err, ErrTooLarge)
	assert.Positive(t, long.Len(), "the rest is left unread")
}
