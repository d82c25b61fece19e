package gang

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
)

var errRefused = errors.New("refused")

func quiet() Config {
	return Config{Reject: func(types.UID, error) {}, Retry: func(string) bool { return false }}
}

// join has a whole gang join its round.
func join(t *testing.T, c *Coordinator, gang string, size int) (members []types.UID) {
	t.Helper()
	for i := range size {
		var err error
		members, err = c.Join(gang, types.UID(fmt.Sprint(gang, i)), i == size-1)
		require.NoError(t, err)
	}
	require.Len(t, members, size)
	return members
}

// Members take random times, fail at random before or in their preparation, and the scheduler stops at a random time.
func TestAllAreBoundOrNone(t *testing.T) {
	const size = 6
	outcomes := map[int32]int{}
	for seed := range uint64(500) {
		synctest.Test(t, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			delay := func() time.Duration { return time.Duration(rng.IntN(4)) * time.Second }
			c := New(quiet())
			var bound atomic.Int32
			var cycles sync.WaitGroup
			for _, member := range join(t, c, "job", size) {
				preparing, binding, fate := delay(), delay(), rng.IntN(30)
				cycles.Go(func() {
					defer c.Leave(member)
					time.Sleep(preparing)
					if fate == 0 { // its volume fails
						return
					}
					refusal := map[int]error{1: errRefused}[fate]
					if c.Prepare(t.Context(), member, func() error { return refusal }) == nil {
						time.Sleep(binding)
						bound.Add(1)
					}
				})
			}
			time.Sleep(delay() + delay())
			require.NoError(t, c.Drain(t.Context()))
			atExit := bound.Load()
			cycles.Wait()
			require.Equal(t, atExit, bound.Load(), "seed %d: bound after the drain", seed)
			outcomes[atExit]++

			time.Sleep(time.Minute)
			synctest.Wait()
			assert.Empty(t, c.open)
			assert.Empty(t, c.joined)
		})
	}
	assert.Len(t, outcomes, 2)
	assert.Positive(t, outcomes[0])
	assert.Positive(t, outcomes[size])
}

func TestTryReturnsWhenAFailedGangHasFreedItsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c *Coordinator
		config := quiet()
		config.Reject = func(member types.UID, _ error) { time.AfterFunc(time.Second, func() { c.Leave(member) }) }
		c = New(config)
		began := time.Now()
		c.Try(t.Context(), "job", func() {
			_, err := c.Join("job", "first", false)
			require.NoError(t, err)
			c.Fail("job", errRefused)
		})
		assert.Equal(t, time.Second, time.Since(began))
		_, err := c.Join("job", "second", true)
		assert.ErrorIs(t, err, errRefused)
	})
}

func TestAGangThatFailsIsTriedForEverWithBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c *Coordinator
		var tries atomic.Int32
		config := quiet()
		config.Retry = func(gang string) bool {
			c.Try(t.Context(), gang, func() {
				assert.NoError(t, c.Failure(gang))
				tries.Add(1)
				c.Fail(gang, errRefused)
			})
			return true
		}
		c = New(config)
		c.Fail("job", errRefused)
		time.Sleep(1200 * time.Second)
		assert.InDelta(t, 112, tries.Load(), 12, "one try every 10 to 12 s")
	})
}

func TestAReplicaThatDoesNotLeadKeepsNoRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(quiet())
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		c.Try(ctx, "job", func() {})
		assert.Empty(t, c.open)
	})
}
