package dispatch

import (
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
)

// retries decides when and where a task runs again, after it has failed or was lost.
type retries struct {
	*shared
	health  *health.Monitor
	delayed fittree.Tree[*task] // soonest first
}

// delayGrowth is the longest delay over the first. By default that delay alone outlasts an outage of five minutes.
const delayGrowth = 360

// delayAfter returns the delay after so many setbacks, of which a limit of those that count ends the task. It doubles
// with each setback. With each that counts, it grows by the factor that brings it to its longest before the last attempt.
func (r *retries) delayAfter(t *task, setbacks, counted, limit int) float64 {
	factor := math.Pow(delayGrowth, 1/float64(max(limit-2, 1)))
	growth := min(max(math.Exp2(float64(setbacks-1)), math.Pow(factor, float64(counted-1))), delayGrowth)
	random := rand.New(rand.NewPCG(r.config.seed+uint64(setbacks), t.key()))
	return r.config.retryDelay * growth * (1 + random.Float64()/4)
}

// key tells a task from all others.
func (t *task) key() uint64 { return t.job.serial<<32 + uint64(t.index) }

// delay keeps a task until it is ready.
func (r *retries) delay(t *task) {
	t.delay = new(fittree.Entry[*task])
	t.delay.Init(t, nil)
	t.delay.Key = fittree.Key{Rank: t.readyAt, Serial: t.key()}
	r.delayed.Insert(t.delay)
	t.job.delayed++
}

// endDelay undoes delay.
func (r *retries) endDelay(t *task) {
	r.delayed.Delete(t.delay)
	t.delay = nil
	t.job.delayed--
}

// forget drops the delayed tasks of a job.
func (r *retries) forget(j *job) {
	for k := 0; j.delayed > 0; k++ {
		if t := &j.tasks[k]; t.delay != nil {
			r.endDelay(t)
		}
	}
}

// nextDue returns when the next delay is over, or +Inf.
func (r *retries) nextDue() float64 {
	if r.delayed.Empty() {
		return never
	}
	return r.delayed.First().readyAt
}
