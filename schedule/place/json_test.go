package place_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place"
)

// readStored reads a file that release c40e5f9 wrote, and checks that nothing of it is lost.
func readStored[T any](t *testing.T, name string) (value T) {
	t.Helper()
	stored, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(stored, &value))
	again, err := json.Marshal(value)
	require.NoError(t, err)
	require.JSONEq(t, string(stored), string(again))
	return value
}

func TestVersion1OfTheJSONMeansTheSame(t *testing.T) {
	p := readStored[place.Problem](t, "problem-1.json")
	stored := readStored[place.Plan](t, "plan-1.json")
	assert.Equal(t, []int{1, 1}, waveSizes(stored), "moves without waves run one after another")

	checked, err := place.Evaluate(t.Context(), p, stored.Assignment, stored.Devices)
	require.NoError(t, err)
	assert.Equal(t, stored.Objective, checked.Objective)
	assert.Equal(t, stored.Unplaced, checked.Unplaced)
	assert.Equal(t, stored.Objective, solveAndAudit(t, p).Objective)
}

func TestAProblemAndItsPlanSurviveJSON(t *testing.T) {
	p := generate(3, 40, 12, everything&^selectors)
	plan := solve(t, p, 500)
	require.NotEmpty(t, plan.Violations)

	var decoded struct {
		Problem place.Problem
		Plan    place.Plan
	}
	text, err := json.Marshal(map[string]any{"Problem": p, "Plan": plan})
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &decoded))
	assert.Equal(t, p, decoded.Problem)
	assert.Equal(t, plan.String(), decoded.Plan.String())
}
