package dispatch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// joinAndFill adds a node of four slots, and returns how many attempts it is given.
func (r *rig) joinAndFill(node string) int {
	require.NoError(r.t, r.Join(r.clock, Node{Name: node, Slots: 4}))
	return len(r.fill(node))
}

func (r *rig) crash(node string) {
	_, err := r.Leave(r.clock, node)
	require.NoError(r.t, err)
}

func TestOneCrashDelaysNoTaskHoweverManyItLoses(t *testing.T) {
	r := newRig(t, Settings{})
	r.submit(uniform("j", 4, time.Minute))
	require.Equal(t, 4, r.joinAndFill("a"))
	r.crash("a")
	assert.Equal(t, 4, r.joinAndFill("b"))
}

// probing returns a rig whose job has crashed three nodes, and runs one probe on node d.
func probing(t *testing.T) *rig {
	t.Helper()
	r := newRig(t, Settings{})
	r.submit(uniform("j", 40, time.Hour))
	for _, node := range []string{"a", "b", "c"} {
		require.Equal(t, 4, r.joinAndFill(node))
		r.crash(node)
	}
	r.pass(2 * time.Second)
	require.Equal(t, 1, r.joinAndFill("d"))
	return r
}

func TestAProbeThatIsLostDelaysTheWholeJob(t *testing.T) {
	r := probing(t)
	r.crash("d")
	require.Zero(t, r.joinAndFill("e"))
	r.pass(time.Minute)
	assert.Len(t, r.fill("e"), 1)
}

func TestAProbeThatSurvivesEndsTheProbation(t *testing.T) {
	r := probing(t)
	r.pass(time.Minute)
	require.Len(t, r.fill("d"), 3)
	r.crash("d")
	assert.Equal(t, 4, r.joinAndFill("e"))
}
