package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// leastEnergy bounds the energy of a plan that meets a deadline. If tasks could be split, the best plan would fill the
// most frugal nodes first.
func leastEnergy(work, deadline float64) float64 {
	energy := 0.0
	for _, n := range nodes {
		minutes := min(deadline, work/n.speed)
		work -= minutes * n.speed
		energy += n.kilowatts * minutes / 60
	}
	return energy
}

func TestTheFrontLiesNearItsBounds(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	front, choice, _ := strings.Cut(out.String(), "\n\n")
	assert.Contains(t, choice, "ending within 180 minutes takes 1.1")

	work := 0.0
	for _, minutes := range randomBatch() {
		work += minutes
	}
	var times, energies []float64
	for line := range strings.Lines(front) {
		var minutes, energy float64
		_, err := fmt.Sscanf(line, "%f minutes, %f kWh", &minutes, &energy)
		require.NoError(t, err)
		assert.InEpsilon(t, leastEnergy(work, minutes), energy, 0.04, line)
		times = append(times, minutes)
		energies = append(energies, energy)
	}

	require.Len(t, times, 25)
	const totalSpeed = 9.5
	assert.InEpsilon(t, work/totalSpeed, times[0], 0.06, "all nodes work to the end")
	assert.InDelta(t, work*0.06/60, energies[24], 0.001, "only the most frugal nodes work")
}
