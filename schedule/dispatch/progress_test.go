package dispatch

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/metasched/metasched/internal/longtest"
)

var (
	histories    = flag.Int("histories", 0, "how many random histories the test of progress plays")
	firstHistory = flag.Int("first-history", 0, "the seed of the first")
)

// Each history has four phases: one in which anything may happen, one of endless arrivals, one in which nothing
// arrives or ends, and one in which all the work is done.
func TestRandomHistoriesMakeProgress(t *testing.T) {
	count := *histories
	if count == 0 {
		count = longtest.Count(100, 1000)
	}
	var mu sync.Mutex
	var nearest float64
	t.Cleanup(func() { t.Logf("the longest wait took %.1f%% of its bound", 100*nearest) })
	const workers = 2
	for worker := range workers {
		t.Run(fmt.Sprint("worker ", worker), func(t *testing.T) {
			t.Parallel()
			for seed := *firstHistory + worker; seed < *firstHistory+count; seed += workers {
				part := playHistory(t, uint64(seed))
				mu.Lock()
				nearest = max(nearest, part)
				mu.Unlock()
			}
		})
	}
}

// playHistory returns the largest part of its bound that a job has waited.
func playHistory(t *testing.T, seed uint64) (nearest float64) {
	t.Helper()
	ended := false
	defer func() {
		if !ended {
			t.Logf("in the history of seed %d", seed)
		}
	}()
	h := newHistory(t, seed)
	preempts := !h.oneIn(3)

	h.failing = h.oneIn(2)
	for range 40 {
		h.disturb()
		h.step(preempts)
	}
	h.failing = false
	nearest = h.checkWaitsAreBounded(preempts)
	h.checkPreemptionSettles()
	h.checkAllIsDone()
	ended = true
	return nearest
}

// step lets a second pass.
func (h *randomHistory) step(preempts bool) {
	h.now = h.now.Add(time.Second)
	h.reportDue()
	h.maintain()
	h.pull()
	if h.oneIn(3) {
		h.checkNoNodeIdles(false)
	}
	if preempts && h.oneIn(3) {
		h.preempt(h.oneIn(2))
	}
}

// checkWaitsAreBounded goes on until each job that fits the cluster has started a task, while the streams keep
// arriving. No wait meanwhile may pass the bound of the manual.
func (h *randomHistory) checkWaitsAreBounded(preempts bool) (nearest float64) {
	for range 3 {
		h.submit(h.anyJob(min(2*len(h.nodes)+2, 20)), -1)
	}
	idle := h.idleRoom()
	starts := map[*historyJob]int{}
	for _, j := range h.jobs {
		if h.fits(j, idle) {
			starts[j] = j.starts
		}
	}
	for len(starts) > 0 {
		h.step(preempts)
		for _, j := range h.jobs {
			nearest = max(nearest, h.checkWait(j, idle))
		}
		for j, before := range starts {
			if j.ended || j.starts > before {
				delete(starts, j)
			}
		}
	}
	return nearest
}

// checkWait returns the part of its bound that a job has waited.
func (h *randomHistory) checkWait(j *historyJob, idle map[string]usage) float64 {
	if !h.fits(j, idle) {
		j.waitingSince = time.Time{}
		return 0
	}
	if j.waitingSince.IsZero() {
		j.waitingSince = h.now
		j.longerWaiting = 0
		for _, other := range h.jobs {
			if other != j && other.Tenant == j.Tenant && h.together(other) > 0 {
				j.longerWaiting++
			}
		}
	}
	round := h.longest + time.Second
	bound := h.settings.PromoteAfter + 20*round*time.Duration(len(h.tenants)*(j.longerWaiting+1))
	waited := h.now.Sub(j.waitingSince)
	h.must(waited <= bound, "a job starts within the bound", j.Name)
	return float64(waited) / float64(bound)
}

// checkNoNodeIdles follows a round of pulls. If a job fits what is free, there has to be a good reason for its wait.
// Once the cluster has stood still for long, no task waits for a better node any more.
func (h *randomHistory) checkNoNodeIdles(stoodStill bool) {
	free := h.room(func(*historyAttempt) bool { return true })
	idle := h.idleRoom()
	h.waits = map[string]Wait{}
	usable := map[string]bool{} // by detail, which names the holder
	for _, j := range h.jobs {
		if !h.fits(j, free) {
			continue
		}
		wait, good := h.why(j.Name), false
		switch wait.Reason {
		case WaitReserved, WaitCap:
			good = usable[wait.Detail] || h.canUseRoom(wait, free, idle)
			usable[wait.Detail] = good
		case WaitRetry:
			good = j.setBack
		case WaitQuarantine:
			good = slices.ContainsFunc(h.d.cluster.nodes, func(n *node) bool { return n.health.Streak >= 3 })
		case WaitTurn:
			good = h.mayWaitItsTurn(j, stoodStill)
		default:
		}
		h.must(good, "no node idles", j.Name, wait.Detail)
	}
}

func (h *randomHistory) why(job string) Wait {
	wait, known := h.waits[job]
	if !known {
		var err error
		wait, err = h.d.Why(job)
		h.check(err)
		h.waits[job] = wait
	}
	return wait
}

// canUseRoom reports whether the job for which room is kept is waiting, and could start once attempts have ended.
func (h *randomHistory) canUseRoom(wait Wait, free, idle map[string]usage) bool {
	_, name, _ := strings.Cut(wait.Detail, `kept for job "`)
	holder := h.job(strings.TrimSuffix(name, `"`))
	if holder == nil || !h.fits(holder, idle) {
		return false
	}
	if !h.fits(holder, free) {
		return true
	}
	// It fits now, so it has to wait for something too. The first job of such a chain does not fit.
	return h.why(holder.Name).Reason != WaitTurn || h.mayWaitItsTurn(holder, false)
}

// mayWaitItsTurn reports whether MAG's rule may keep a job from room that admission allows it: it or the jobs ahead of
// it wait for a better node, or it would crowd a node. A pull also passes only so many jobs that are held back.
func (h *randomHistory) mayWaitItsTurn(j *historyJob, stoodStill bool) bool {
	own := h.d.tracker.jobs[j.Name]
	if own.refused && !stoodStill {
		return true
	}
	refusing, held := 0, 0
	for _, other := range h.d.tracker.jobs {
		if other.refused && other.waiting() && other.pool == own.pool {
			refusing++
		}
		if slices.Contains([]Reason{WaitReserved, WaitCap, WaitRetry, WaitQuarantine}, h.why(other.name).Reason) {
			held++
		}
	}
	lookahead, _ := own.pool.effort()
	forBetterNode := !stoodStill && refusing > lookahead
	crowds := own.queued >= 10 && slices.ContainsFunc(h.nodes, func(n *historyNode) bool { return n.Cores > 0 })
	reserved := slices.ContainsFunc(own.pool.nodes, func(n *node) bool { return !n.holds.empty() })
	return forBetterNode || crowds || reserved && held+refusing >= mostConflicts || held >= mostDeclined
}

// preempt checks the victims of a call, and returns their number. If they stop at once, it checks what starts too.
func (h *randomHistory) preempt(atOnce bool) int {
	victims := h.d.Preempt(h.now)
	if len(victims) == 0 {
		return 0
	}
	h.stop(victims)

	// What is left once the victims have stopped and the claims are used.
	room := h.room(func(a *historyAttempt) bool { return !a.stopping })
	claimed := map[*historyJob]int{}
	for _, j := range h.jobs {
		for _, c := range h.d.tracker.jobs[j.Name].standing.holds[claim] {
			claimed[j] += c.tasks
			room[c.node.spec.Name] = room[c.node.spec.Name].less(j.usage(), c.tasks)
			room[j.Tenant] = room[j.Tenant].less(j.usage(), c.tasks)
		}
	}
	for _, n := range h.nodes {
		left := room[n.Name]
		h.must(slices.Min(left[:]) >= 0, "the victims make enough room", n.Name)
	}
	for _, victim := range victims {
		h.checkVictim(h.attempt(victim.ID), room, claimed)
	}
	if !atOnce {
		return len(victims)
	}

	for j := range claimed {
		claimed[j] += j.starts
	}
	for _, a := range slices.Clone(h.running) {
		if a.stopping {
			h.report(a, false)
		}
	}
	h.pull()
	for j, starts := range claimed {
		h.must(j.starts >= starts, "the job starts that victims were stopped for", j.Name)
	}
	return len(victims)
}

func (h *randomHistory) checkVictim(victim *historyAttempt, room map[string]usage, claimed map[*historyJob]int) {
	j := victim.job
	h.must(h.now.Sub(victim.began) >= *h.settings.MinRunTime, "a victim has run for long enough", j.Name)
	hasRight := false
	for claimant := range claimed {
		hasRight = hasRight || claimant.Tenant != j.Tenant || claimant.Priority > j.Priority
	}
	h.must(hasRight, "a job has a better right than the victim", j.Name)

	tasks := map[string]int{} // that would run on if it were spared, by node and by tenant
	for _, a := range h.running {
		if a == victim || j.Gang && a.job == j {
			tasks[a.Node]++
			tasks[j.Tenant]++
		}
	}
	needed := false
	for name, count := range tasks {
		needed = needed || room[name].holds(j.usage()) < count
	}
	h.must(needed, "each victim is needed", j.Name)
}

// checkPreemptionSettles lets nothing arrive or end but the victims.
func (h *randomHistory) checkPreemptionSettles() {
	for range 1 + h.rng.IntN(4) {
		h.submit(h.anyJob(min(2*len(h.nodes)+2, 20)), -1)
	}
	h.streams = nil
	for round, quiet := 0, 0; quiet < 5; round++ {
		h.must(round < 100, "pre-emption settles")
		h.now = h.now.Add(time.Hour)
		before := h.d.counts.starts
		h.pull()
		quiet++
		if h.preempt(true) > 0 || h.d.counts.starts > before {
			quiet = 0
		}
	}
	h.checkNoNodeIdles(true)
}

// checkAllIsDone runs what fits, and cancels the rest.
func (h *randomHistory) checkAllIsDone() {
	idle := h.idleRoom()
	for round := 0; len(h.running) > 0 || slices.ContainsFunc(h.jobs, func(j *historyJob) bool { return h.fits(j, idle) }); round++ {
		h.must(round < 5000, "all that fits is done")
		h.now = h.now.Add(time.Hour)
		h.reportDue()
		h.pull()
	}
	for len(h.jobs) > 0 {
		receipt, err := h.d.Cancel(h.now, h.jobs[0].Name)
		h.check(err)
		h.take(receipt)
	}
	requireNothingLeft(h.t, h.d)
}
