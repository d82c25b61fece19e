package main

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/temporal/internal/testserver"
)

func TestASecondRunTakesItsAnswerFromTheJournal(t *testing.T) {
	s, journal := testserver.Start(t), filepath.Join(t.TempDir(), "journal")
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- work(ctx, s.Client) }()
	options := metasched.Options{Evaluations: 32, Workers: 8}
	var first, second strings.Builder
	require.NoError(t, search(t.Context(), s.Client, journal, options, &first))
	assert.Regexp(t, `gains map\[d:[\d.]+ i:[\d.]+ p:[\d.]+\], error \d\.\d+\n$`, first.String())
	require.NoError(t, search(t.Context(), s.Client, journal, options, &second))
	assert.True(t, strings.HasSuffix(first.String(), second.String()), "%s after %s", &second, &first)
	stop()
	require.NoError(t, <-stopped)
}
