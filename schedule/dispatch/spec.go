package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A Job is a set of independent tasks of one kind. It succeeds when all of them
// have. For work in stages, make each stage a job that comes After the one before.
type Job struct {
	_ [0]func()

	// Name is unique among the active jobs, and not empty.
	Name string

	// Kind is the type of work. Run times are learnt per node and kind, so jobs that
	// run the same code should share one. "" is a kind too.
	Kind string

	// Pool names the slots, of [Node.Pools], that the tasks run in. "" means [Node.Slots].
	Pool string

	// Tenant is whose share of the cluster the job uses; see [Tenant]. "" is a tenant too.
	Tenant string

	// Priority puts the job ahead of all of its tenant's with a lower one, in any pool, until one of those has waited
	// for [Settings.PromoteAfter]. Among equals, the least work goes first. 0 is an ordinary priority.
	Priority int

	// After names the jobs that have to succeed first. If one fails or is canceled, this one
	// is Skipped. Each is active, or ended within four times [Settings.HalfLife] and is
	// among the last 100,000 that did.
	//
	// Jobs that are linked this way form a workflow, with the others that the tenant submits at the same moment. Its
	// jobs start in the order of their critical paths, and it counts as one job against the rest of the queue.
	After []string

	// Gang makes the tasks start all together or not at all: they get their slots at one moment, and each
	// node learns of its own at its next pull. If one fails or is lost, the others are stopped, and
	// those that have not succeeded start together again.
	Gang bool

	// Weights says which of a node's Hardware matters to the tasks, as in MAG's
	// equation 4. The zero value weighs all equally.
	Weights Hardware

	// Demand is the amount of each resource, of [Node.Capacity], that a task holds
	// while it runs. Nil means none.
	Demand map[string]int64

	// Tasks holds at least one task.
	Tasks []Task
}

// A Task is a piece of work for one slot.
type Task struct {
	_ [0]func()

	// Payload is yours: it comes back in each [Attempt] at the task, and is stored with the job.
	Payload string

	// Duration is a guess at the run time. It need only be in proportion among the
	// tasks of a kind, since the scale is learnt. 0 means a second.
	Duration time.Duration

	// Input is the data that the task reads. A node that does not hold it is expected
	// to fetch it at its bandwidth. The zero value means none.
	Input schedule.Data
}

func (j *Job) validate() error {
	if j.Name == "" {
		return metasched.Invalidf("dispatch: a job's Name is empty, want a unique one")
	}
	if err := cmp.Or(j.checkTasks(), resource.Check("Demand", j.Demand), j.Weights.Validate()); err != nil {
		return metasched.Invalidf("dispatch: job %q: %w", j.Name, err)
	}
	return nil
}

func (j *Job) checkTasks() error {
	if len(j.Tasks) == 0 {
		return errors.New("it has no Tasks, want at least 1")
	}
	for i, t := range j.Tasks {
		if t.Duration < 0 {
			return fmt.Errorf("its Tasks[%d].Duration is %v, want at least 0", i, t.Duration)
		}
		if t.Input.Size < 0 {
			return fmt.Errorf("its Tasks[%d].Input.Size is %d, want at least 0", i, t.Input.Size)
		}
	}
	return nil
}
