package dispatch

import (
	"cmp"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/hybrid"
)

// Settings configures a [Dispatcher]. Its zero value works well for tasks of seconds to hours.
type Settings struct {
	_ [0]func()

	// MaxFailures is how often one task may fail before its job does. Attempts that are lost with their node, or that
	// you were told to stop, do not count. 0 means 4, not counting failures on a node that is failing other tasks too.
	// If all nodes are, that holds for 900 times RetryDelay.
	MaxFailures int

	// MaxLosses is how often one task may be lost with its node before its job fails, in case it is what crashes them.
	// A node that is draining does not count. If tasks of several jobs are lost together on their last chance, each
	// gets one more, apart from the others. See [Dispatcher.Receipts].
	//
	// 0 means 5, with the same exception as for MaxFailures, and with a loss after five times Expiry counting half. A
	// job that runs one attempt at a time, since several nodes have crashed under it, then counts as one task.
	MaxLosses int

	// RetryDelay is how long a task waits after its first failure, or its second loss. Each further delay is at least
	// twice as long, up to 360 times this before the last attempt, and all get up to a quarter more as jitter. 0 means
	// a second, which with four failures gives 1 s, 19 s and 6 min. In an outage, nodes pause for 1 to 16 times this.
	RetryDelay time.Duration

	// PromoteAfter is how long a job waits without a start before it may be promoted past higher priorities and other
	// tenants, so that none starves. 0 means half an hour. For strict priorities, set it to years.
	//
	// However much else arrives, a job that fits the working nodes and its caps starts within
	//
	//	PromoteAfter + 20 · L · tenants · (1 + jobs of its tenant that have waited longer)
	//
	// where L is the longest that a task runs or is predicted to, plus the time between pulls.
	PromoteAfter time.Duration

	// MinRunTime is how long an attempt runs before [Dispatcher.Preempt] may name it. Nil means a minute.
	MinRunTime *time.Duration

	// Speculation is how many times its predicted time an attempt must have run before a node that has nothing
	// else to do may start a copy. It is at least 1; 1.5 is a fair setting. 0 means no copies. A task has one copy at
	// a time, a job one for every ten tasks, and a kind none until one of its tasks has succeeded.
	Speculation float64

	// Expiry is how long a node may be silent. 0 means a minute.
	Expiry time.Duration

	// MaxPause guards against a master that stands still, as in a suspended machine; one that is restored needs no
	// guard. If it makes no call at all for longer than this, that time counts as no node's silence, and no run time
	// is learnt from the attempts that spanned it. Set it between the period of your timer and Expiry. 0 means no guard.
	MaxPause time.Duration

	// FirstID is the least ID of a new attempt, below 2⁶³. 0 means one that no earlier master has used, so that a late
	// report cannot complete another task: the time of the first call in microseconds, or for a dispatcher that was
	// stored, a random ID far above its last.
	FirstID AttemptID

	// HalfLife is the age at which a run time, a failure or a change of pheromone
	// counts half. It is why a node that has recovered gets work again. 0 means an hour.
	HalfLife time.Duration

	// Smoothing is ρ of MAG's equation 7, the weight of the latest run time in a
	// prediction, above 0 and at most 1. 0 means 0.2.
	Smoothing float64

	// Tolerance is the width of the valid-node interval, from 0 to 1,000: a node may
	// take a task if it would finish within 1+Tolerance times the time that the
	// other nodes need for it and for the tasks queued with it. Nil means 0.1.
	Tolerance *float64

	// Trail holds the rules by which each node's pheromone changes.
	Trail aco.TrailRules

	// PheromoneWeight is the say that pheromone has in placement, α/β of MAG's equation 8,
	// from 0 to 4: a node's times count as if divided by τ to this power. Nil means 0.1.
	PheromoneWeight *float64

	// Solver plans each batch. Nil means [hybrid.MAG].
	Solver metasched.Solver

	// Seed selects the solver's random streams and the jitter of retries; 0 is an ordinary seed.
	Seed uint64

	// Evaluations is the solver's budget for each 128 tasks of a batch. 0 means 100. To limit the
	// time as well, give [Dispatcher.Plan] a context with a deadline.
	Evaluations int64

	// Batch is how far down each pool's queue plans reach, in tasks, at most 4,096. 0 means 256.
	Batch int
}

const maxBatch = 1 << 12

// config is Settings with the defaults filled in and times in seconds.
type config struct {
	maxFailures, maxLosses int
	retryDelay             float64

	excusesFailures, excusesLosses bool // whether the limits are the defaults

	promoteAfter, minRunTime float64
	speculation              float64
	expiry, maxPause         float64
	leastID                  AttemptID

	halfLife, smoothing  float64
	tolerance, pheromone float64
	trail                aco.Trail // a fresh one: each new node gets a copy

	solver      metasched.Solver
	seed        uint64
	evaluations int64
	batch       int
}

func (s Settings) config() (config, error) {
	c := config{
		maxFailures:     cmp.Or(s.MaxFailures, 4),
		maxLosses:       cmp.Or(s.MaxLosses, 5),
		excusesFailures: s.MaxFailures == 0,
		excusesLosses:   s.MaxLosses == 0,
		retryDelay:      cmp.Or(s.RetryDelay, time.Second).Seconds(),
		promoteAfter:    cmp.Or(s.PromoteAfter, 30*time.Minute).Seconds(),
		minRunTime:      cmp.Or(s.MinRunTime, new(time.Minute)).Seconds(),
		speculation:     s.Speculation,
		expiry:          cmp.Or(s.Expiry, time.Minute).Seconds(),
		maxPause:        s.MaxPause.Seconds(),
		leastID:         s.FirstID,
		halfLife:        cmp.Or(s.HalfLife, time.Hour).Seconds(),
		smoothing:       cmp.Or(s.Smoothing, 0.2),
		tolerance:       *cmp.Or(s.Tolerance, new(0.1)),
		pheromone:       *cmp.Or(s.PheromoneWeight, new(0.1)),
		solver:          s.Solver,
		seed:            s.Seed,
		evaluations:     cmp.Or(s.Evaluations, 100),
		batch:           cmp.Or(s.Batch, 256),
	}
	if c.solver == nil {
		c.solver = hybrid.MAG{}
	}
	if err := cmp.Or(s.checkSigns(), c.checkRanges()); err != nil {
		return c, err
	}
	trail, err := aco.NewTrail(1, s.Trail)
	if err != nil {
		return c, err
	}
	c.trail = *trail
	return c, metasched.ValidateSolver(c.solver)
}

func (s Settings) checkSigns() error {
	return cmp.Or(
		checkSign("MaxFailures", s.MaxFailures),
		checkSign("MaxLosses", s.MaxLosses),
		checkSign("RetryDelay", s.RetryDelay),
		checkSign("PromoteAfter", s.PromoteAfter),
		checkSign("MinRunTime", *cmp.Or(s.MinRunTime, new(time.Duration))),
		checkSign("Expiry", s.Expiry),
		checkSign("MaxPause", s.MaxPause),
		checkSign("HalfLife", s.HalfLife),
		checkSign("Evaluations", s.Evaluations),
	)
}

func checkSign[T int | int64 | time.Duration](field string, value T) error {
	if value < 0 {
		return metasched.Invalidf("dispatch: %s is %v, want at least 0", field, value)
	}
	return nil
}

func (c *config) checkRanges() error {
	switch {
	case c.batch < 0 || c.batch > maxBatch:
		return metasched.Invalidf("dispatch: Batch is %d, want 0 to %d", c.batch, maxBatch)
	case !(c.speculation == 0 || c.speculation >= 1):
		return metasched.Invalidf("dispatch: Speculation is %v, want 0, or at least 1", c.speculation)
	case c.leastID >= 1<<63:
		return metasched.Invalidf("dispatch: FirstID is %d, want below 2⁶³", c.leastID)
	case !(c.smoothing > 0 && c.smoothing <= 1):
		return metasched.Invalidf("dispatch: Smoothing is %v, want 0 to 1", c.smoothing)
	case !(c.tolerance >= 0 && c.tolerance <= 1000):
		return metasched.Invalidf("dispatch: Tolerance is %v, want 0 to 1000", c.tolerance)
	case !(c.pheromone >= 0 && c.pheromone <= 4):
		return metasched.Invalidf("dispatch: PheromoneWeight is %v, want 0 to 4", c.pheromone)
	}
	return nil
}

// firstID returns the first ID of a dispatcher that is first called at a time. By default it is below 2⁵³, so that
// any reader of JSON keeps it whole.
func (c *config) firstID(now time.Time) AttemptID {
	return cmp.Or(c.leastID, AttemptID(now.UnixMicro())%(1<<53)+1)
}

// longest bounds every prediction in a plan, in seconds, so that a whole batch in one slot
// still fits a Duration. It is 11 days for the largest batch.
func (c *config) longest() float64 { return 4e9 / float64(c.batch+1) }

// memory is how long a node that is gone, and a job that has ended, are remembered.
func (c *config) memory() float64 { return 4 * c.halfLife }

// heartbeat is the longest that a node should wait between pulls.
func (c *config) heartbeat() float64 { return c.expiry / 4 }
