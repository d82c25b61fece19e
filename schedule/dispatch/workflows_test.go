package dispatch

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// A buildStep takes whole seconds, and comes after earlier steps.
type buildStep struct {
	seconds int
	after   []int
}

// randomBuild returns 80 steps. One in so many, beside the first few, waits for no other.
func randomBuild(seed uint64, lone int) (steps []buildStep) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for k := range 80 {
		step := buildStep{seconds: 1 + int(20*math.Exp(0.9*rng.NormFloat64()))}
		if k >= 6 && rng.IntN(lone) > 0 {
			for range 1 + rng.IntN(3) {
				step.after = append(step.after, rng.IntN(k))
			}
		}
		steps = append(steps, step)
	}
	return steps
}

// criticalPathList returns the seconds that a build takes if each free worker starts the ready step with the longest
// path to the end.
func criticalPathList(steps []buildStep, workers int) int {
	paths, finishes := make([]int, len(steps)), make([]int, len(steps))
	for k, step := range slices.Backward(steps) {
		paths[k] += step.seconds
		for _, parent := range step.after {
			paths[parent] = max(paths[parent], paths[k])
		}
	}
	free := make([]int, workers)
	for now := 0; slices.Contains(finishes, 0); now++ {
		for w := range free {
			best := -1
			for k, step := range steps {
				waits := slices.ContainsFunc(step.after, func(p int) bool { return finishes[p] == 0 || finishes[p] > now })
				if free[w] <= now && finishes[k] == 0 && !waits && (best < 0 || paths[k] > paths[best]) {
					best = k
				}
			}
			if best >= 0 {
				finishes[best] = now + steps[best].seconds
				free[w] = finishes[best]
			}
		}
	}
	return slices.Max(finishes)
}

func (w *world) submitBuild(steps []buildStep) {
	for k, step := range steps {
		j := uniform(fmt.Sprint(k), 1, time.Duration(step.seconds)*time.Second)
		for _, parent := range step.after {
			j.After = append(j.After, fmt.Sprint(parent))
		}
		w.submit(j)
	}
}

func TestBuildsEndAboutAsSoonAsByACriticalPathList(t *testing.T) {
	for _, lone := range []int{1000, 2} {
		const builds, workers = 10, 6
		ratio := 0.0
		for seed := range uint64(builds) {
			steps := randomBuild(seed, lone)
			w := newWorld(t, nodes(workers, Node{Name: "n"})...)
			w.submitBuild(steps)
			seconds := -1
			for ; len(w.ended) < len(steps); seconds++ {
				w.step()
			}
			ratio += float64(seconds) / float64(criticalPathList(steps, workers)) / builds
		}
		assert.Less(t, ratio, 1.02)
	}
}

func TestALaterSmallJobOvertakesABuild(t *testing.T) {
	w := newWorld(t, a, b)
	w.submitBuild(randomBuild(1, 1000))
	w.step()
	w.step()
	w.submit(uniform("small", 1, time.Second))
	for len(w.ended) < 2 {
		w.step()
	}
	assert.Equal(t, 1, w.starts["small"])
}
