package clustersim

import (
	"context"
	"math"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

// A Master schedules a cluster. These are the methods of [dispatch.Dispatcher], so
// the baselines get exactly the information that it gets.
type Master interface {
	Join(now time.Time, node dispatch.Node) error
	Heartbeat(now time.Time, node string, resources dispatch.Hardware) error
	Leave(now time.Time, node string) ([]dispatch.Attempt, error)
	Expire(now time.Time) (nodes []string, lost []dispatch.Attempt)
	Submit(now time.Time, job dispatch.Job) error
	Plan(ctx context.Context, now time.Time) (int, error)
	Pull(now time.Time, node string) (dispatch.Attempt, bool, error)
	Succeed(now time.Time, id dispatch.AttemptID) (dispatch.Receipt, error)
	Fail(now time.Time, id dispatch.AttemptID) (dispatch.Receipt, error)
}

// NewDispatcher returns a dispatcher that, like the baselines, expires workers after
// [Expiry] and never gives a task up: dropping a job would flatter the mean.
func NewDispatcher(settings dispatch.Settings) (Master, error) {
	settings.Expiry = Expiry
	settings.MaxFailures, settings.MaxLosses = math.MaxInt, math.MaxInt
	return dispatch.New(settings)
}

// WithoutPlans returns m with its Plan method disabled.
func WithoutPlans(m Master) Master { return unplanned{m} }

type unplanned struct{ Master }

func (unplanned) Plan(context.Context, time.Time) (int, error) { return 0, nil }

// InArrivalOrder returns m with priorities that serve jobs as [FIFO] does. It is for
// the dispatcher.
func InArrivalOrder(m Master) Master { return arrivalOrder{m} }

type arrivalOrder struct{ Master }

func (a arrivalOrder) Submit(now time.Time, job dispatch.Job) error {
	job.Priority = -arrival(job.Name)
	return a.Master.Submit(now, job)
}
