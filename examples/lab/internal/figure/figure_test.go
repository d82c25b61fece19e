package figure

import (
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/examples/lab/internal/estimate"
)

func TestSaveDrawsWhatALogarithmCannotTake(t *testing.T) {
	log := Axis{Floor: 0.01}
	zero := Line{Name: "zero", Points: []Point{{X: 0, Y: estimate.Mean{Margin: 3}}}}
	path := filepath.Join(t.TempDir(), "figure.png")
	require.NoError(t, Save(path, Panel{X: log, Y: log, Lines: []Line{zero}}, Panel{X: log, Y: log, Lines: []Line{{Name: "empty"}}}))

	file, err := os.Open(path)
	require.NoError(t, err)
	picture, err := png.Decode(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	assert.Greater(t, picture.Bounds().Dx(), 2*picture.Bounds().Dy(), "the panels stand side by side")
}

func TestMarks(t *testing.T) {
	assert.InDeltaSlice(t, []float64{0, 50, 100, 150}, evenValues(-8, 170), 1e-12)
	assert.InDeltaSlice(t, []float64{0.3, 0.4, 0.5}, roundValues(0.25, 0.6), 1e-12)
	assert.InDeltaSlice(t, []float64{0.5, 1, 2, 5, 10}, roundValues(0.3, 15), 1e-12)
	assert.InDeltaSlice(t, []float64{0.01, 0.1, 1, 10}, roundValues(0.005, 50), 1e-12)
}
