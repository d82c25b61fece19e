package textfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
)

func TestTheLimitCountsDecodedBytes(t *testing.T) {
	for _, file := range []string{"12", "\xef\xbb\xbf12", "\xff\xfe1\x002\x00", "\xfe\xff\x001\x002"} {
		text, err := Read(strings.NewReader(file), 2)
		require.NoError(t, err)
		assert.Equal(t, "12", string(text))

		_, err = Read(strings.NewReader(file), 1)
		assert.ErrorIs(t, err, ErrTooLarge)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.EqualError(t, err, "instance: the file has over 1 bytes, want at most that")
	}
}
