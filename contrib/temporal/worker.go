package temporal

import (
	"context"
	"runtime"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/metasched/metasched"
)

// NewWorker returns a worker that evaluates cost for the searches that have the same id. Run or Start it.
//
// The cost returns one value, or one for each objective. It is called from several goroutines at
// once, may be called again for a vector, and should return when its context ends. It need send no heartbeats.
//
// The worker's slots are options.MaxConcurrentActivityExecutionSize. Here 0 means GOMAXPROCS: with
// the SDK's 1,000, the first worker would take all the work. Under Worker Versioning with no default behaviour,
// workflows are pinned to the version that began them. Options that the SDK refuses give an error that matches
// [metasched.ErrInvalid].
func NewWorker[V float64 | []float64](
	c client.Client, id ID, cost func(ctx context.Context, x []int) (V, error), options worker.Options,
) (worker.Worker, error) {
	if err := id.validate(); err != nil {
		return nil, err
	}
	switch slots := options.MaxConcurrentActivityExecutionSize; {
	case c == nil:
		return nil, errNoClient
	case cost == nil:
		return nil, metasched.Invalidf("temporal: the cost is nil")
	case slots < 0:
		return nil, metasched.Invalidf("temporal: MaxConcurrentActivityExecutionSize is %d, want at least 0", slots)
	case slots == 0 && options.Tuner == nil:
		options.MaxConcurrentActivityExecutionSize = runtime.GOMAXPROCS(0)
	}
	values := costFunc(func(ctx context.Context, x []int) ([]float64, error) {
		v, err := cost(ctx, x)
		if one, ok := any(v).(float64); ok {
			return []float64{one}, err
		}
		return any(v).([]float64), err
	})
	return newWorker(c, id, values, options)
}

func newWorker(c client.Client, id ID, cost costFunc, options worker.Options) (_ worker.Worker, err error) {
	defer func() {
		if cause := recover(); cause != nil { // that is how the SDK refuses options
			err = metasched.Invalidf("temporal: the worker's options are refused: %v", cause)
		}
	}()
	registration := workflow.RegisterOptions{Name: workflowType}
	deployment := options.DeploymentOptions
	if deployment.UseVersioning && deployment.DefaultVersioningBehavior == workflow.VersioningBehaviorUnspecified {
		registration.VersioningBehavior = workflow.VersioningBehaviorPinned
	}
	w := worker.New(c, id.taskQueue(), options)
	w.RegisterWorkflowWithOptions(evaluateWorkflow, registration)
	w.RegisterActivityWithOptions(cost.attempt, activity.RegisterOptions{Name: activityType})
	return w, nil
}
