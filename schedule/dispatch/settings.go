package dispatch

import (
	"cmp"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/hybrid"
)

// Settings configures a [Dispatcher]. Its zero value works well.
type Settings struct {
	_ [0]func()

	// Solver plans each batch. Nil means [hybrid.MAG].
	Solver metasched.Solver

	// Seed selects the solver's random streams; 0 is an ordinary seed.
	Seed uint64

	// Evaluations is the solver's budget for each 128 tasks of a batch. 0 means 100. To limit the
	// time as well, give [Dispatcher.Plan] a context with a deadline.
	Evaluations int64

	// Batch is how far down each pool's queue plans reach, in tasks, at most 4,096.
	// 0 means 256.
	Batch int

	// MaxFailures is how often one task may fail before its job does. Attempts that
	// are lost with their node do not count. 0 means 4.
	MaxFailures int

	// MaxLosses is how often one task may be lost with its node before its job fails, in case it is what
	// crashes them. A node that is draining does not count. Tasks on their last chance are kept on different nodes for up to five
	// minutes, so that one does not take another with it. 0 means no limit; 3 is a fair one. See [Dispatcher.Receipts].
	MaxLosses int

	// Speculation is how many times its predicted time an attempt must have run before a node that has nothing
	// else to do may start a copy. It is at least 1; 1.5 is a fair setting. 0 means no copies.
	Speculation float64

	// Expiry is how long a node may be silent. 0 means a minute.
	Expiry time.Duration

	// MaxPause guards against a master that stands still, or is down until [Restore]. If it makes no call at
	// all for longer than this, that time counts as no node's silence, and no run time is learnt from the
	// attempts that spanned it. Set it between the period of your timer and Expiry. 0 means no guard.
	MaxPause time.Duration

	// FirstID is the least ID of a new attempt, below 2⁶³. For [New], 0 means 1; a master that starts afresh
	// while nodes may still report should pass its time in microseconds. For [Restore], 0 means a random one, far
	// above any that was issued.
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
}

// config is Settings with the defaults filled in and times in seconds.
type config struct {
	solver                     metasched.Solver
	seed                       uint64
	evaluations                int64
	batch                      int
	maxFailures, maxLosses     int
	expiry, maxPause, halfLife float64
	smoothing, speculation     float64
	tolerance, pheromone       float64
	trail                      aco.Trail // a fresh one: each new node gets a copy
}

const maxBatch = 1 << 12

func (s Settings) config() (config, error) {
	c := config{
		solver:      s.Solver,
		seed:        s.Seed,
		evaluations: cmp.Or(s.Evaluations, 100),
		batch:       cmp.Or(s.Batch, 256),
		maxFailures: cmp.Or(s.MaxFailures, 4),
		maxLosses:   s.MaxLosses,
		speculation: s.Speculation,
		maxPause:    s.MaxPause.Seconds(),
		expiry:      cmp.Or(s.Expiry, time.Minute).Seconds(),
		halfLife:    cmp.Or(s.HalfLife, time.Hour).Seconds(),
		smoothing:   cmp.Or(s.Smoothing, 0.2),
		tolerance:   *cmp.Or(s.Tolerance, new(0.1)),
		pheromone:   *cmp.Or(s.PheromoneWeight, new(0.1)),
	}
	if c.solver == nil {
		c.solver = hybrid.MAG{}
	}
	switch {
	case c.evaluations < 0:
		return c, metasched.Invalidf("dispatch: Evaluations is %d, want at least 0", s.Evaluations)
	case c.batch < 0 || c.batch > maxBatch:
		return c, metasched.Invalidf("dispatch: Batch is %d, want 0 to %d", s.Batch, maxBatch)
	case c.maxFailures < 0:
		return c, metasched.Invalidf("dispatch: MaxFailures is %d, want at least 0", s.MaxFailures)
	case c.maxLosses < 0:
		return c, metasched.Invalidf("dispatch: MaxLosses is %d, want at least 0", s.MaxLosses)
	case !(c.speculation == 0 || c.speculation >= 1):
		return c, metasched.Invalidf("dispatch: Speculation is %v, want 0, or at least 1", s.Speculation)
	case c.maxPause < 0:
		return c, metasched.Invalidf("dispatch: MaxPause is %v, want at least 0", s.MaxPause)
	case s.FirstID >= 1<<63:
		return c, metasched.Invalidf("dispatch: FirstID is %d, want below 2⁶³", s.FirstID)
	case c.expiry < 0:
		return c, metasched.Invalidf("dispatch: Expiry is %v, want at least 0", s.Expiry)
	case c.halfLife < 0:
		return c, metasched.Invalidf("dispatch: HalfLife is %v, want at least 0", s.HalfLife)
	case !(c.smoothing > 0 && c.smoothing <= 1):
		return c, metasched.Invalidf("dispatch: Smoothing is %v, want 0 to 1", s.Smoothing)
	case !(c.tolerance >= 0 && c.tolerance <= 1000):
		return c, metasched.Invalidf("dispatch: Tolerance is %v, want 0 to 1000", c.tolerance)
	case !(c.pheromone >= 0 && c.pheromone <= 4):
		return c, metasched.Invalidf("dispatch: PheromoneWeight is %v, want 0 to 4", c.pheromone)
	}
	trail, err := aco.NewTrail(1, s.Trail)
	if err != nil {
		return c, err
	}
	c.trail = *trail
	return c, metasched.ValidateSolver(c.solver)
}

// longest bounds every prediction in a plan, in seconds, so that a whole batch in one slot
// still fits a Duration. It is 11 days for the largest batch.
func (c *config) longest() float64 { return 4e9 / float64(c.batch+1) }

// memory is how long a node that is gone, and a job that has ended, are remembered.
func (c *config) memory() float64 { return 4 * c.halfLife }
