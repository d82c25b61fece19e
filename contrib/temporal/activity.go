package temporal

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/metasched/metasched"
)

// A worker sends a heartbeat when half of the time-out has passed. With the default, that is the rate to which the SDK
// throttles its own. One that fails is repeated sooner, so that an outage may last nearly the other half.
const (
	heartbeatsPerTimeout = 2
	retriesPerTimeout    = 40
)

// A costFunc is a user's cost, with one value or several.
type costFunc func(ctx context.Context, x []int) ([]float64, error)

// attempt is the activity. It decides whether a failure is the last, so that the spare attempts go only to lost workers.
func (f costFunc) attempt(ctx context.Context, vector []byte, p policy) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		info := activity.GetInfo(ctx)
		heartbeat(ctx, info.HeartbeatTimeout, func() error {
			return activity.GetClient(ctx).RecordActivityHeartbeat(ctx, info.TaskToken)
		})
		cancel()
	}()
	costs, err := f.call(ctx, vector, p.Timeout)
	if err == nil {
		return costs, nil
	}
	own, ok := errors.AsType[*temporal.ApplicationError](err)
	last := activity.GetInfo(ctx).Attempt >= p.Attempts || ok && own.NonRetryable()
	kind := failureType(errors.Is(err, metasched.ErrUnavailable))
	return nil, temporal.NewApplicationErrorWithOptions(shorten(err.Error()), kind, temporal.ApplicationErrorOptions{
		NonRetryable: last && ctx.Err() == nil, // a worker that stops is lost, like one that is killed
	})
}

// call runs the cost, and turns a panic or a time-out into an error.
func (f costFunc) call(ctx context.Context, vector []byte, timeout time.Duration) (_ []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	x, err := decodeVector(vector)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no result within the Timeout of %v", timeout))
	defer cancel()
	costs, err := f(ctx, x)
	if ctx.Err() != nil {
		// What an interrupted cost returns may be partial, and the server would keep it.
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	return encodeCosts(costs)
}

// heartbeat calls send until ctx ends, or the server has ended this attempt. It takes the place of
// [activity.RecordHeartbeat], which gives up hours of work when one heartbeat does not get through.
func heartbeat(ctx context.Context, timeout time.Duration, send func() error) {
	pause := timeout / heartbeatsPerTimeout
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		err := send()
		if _, ended := errors.AsType[*serviceerror.NotFound](err); ended {
			return
		}
		pause = timeout / heartbeatsPerTimeout
		if err != nil {
			pause = timeout / retriesPerTimeout
		}
	}
}

// shorten makes a message fit a failure, which must be valid UTF-8.
func shorten(message string) string {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	return strings.ToValidUTF8(message, "?")
}
