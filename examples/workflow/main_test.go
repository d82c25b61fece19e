package main

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/workflow"
)

func Example() {
	main()
	// Output:
	// makespan 1h17m0s, lower bound 1h10m0s, gap 10.00%
	// critical path: fetch east → fetch orders → clean west → train → report
	// gpu
	//   fetch west   from minute  0 to 16, slack 0s
	//   clean east   from minute 16 to 34, slack 0s
	//   train        from minute 39 to 67, slack 0s
	//   report       from minute 67 to 77, slack 0s
	// new
	//   fetch east   from minute  0 to 12, slack 0s
	//   fetch orders from minute 12 to 22, slack 0s
	//   clean west   from minute 22 to 38, slack 0s
	//   index        from minute 38 to 62, slack 4m0s
	// old
	//   bill         from minute 32 to 46, slack 5m0s
	//   archive      from minute 46 to 72, slack 5m0s
}

var update = flag.Bool("update", false, "draw the manual's picture again")

//go:generate go test -run TestTheManualsPicture . -update
func TestTheManualsPicture(t *testing.T) {
	const path = "../../docs/workflow.svg"
	problem := pipeline()
	plan, err := workflow.Solve(t.Context(), problem, nil, metasched.Options{})
	require.NoError(t, err)
	timeline, err := chart.FromWorkflow(problem, plan)
	require.NoError(t, err)
	var svg bytes.Buffer
	require.NoError(t, timeline.WriteSVG(&svg))
	if *update {
		require.NoError(t, os.WriteFile(path, svg.Bytes(), 0o644))
	}

	stored, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(stored, svg.Bytes()), "%s is out of date: run go generate ./examples/workflow", path)
}
