package loadmodel

import "fmt"

// Job is work that waits for nothing but room on nodes.
type Job struct {
	_ [0]func()

	// Name appears in decisions and errors. It may be empty.
	Name string
	// Demand is what the job needs on each of its nodes.
	Demand Resources
	// Nodes is how many different nodes it needs at once. 0 means 1.
	Nodes int
	// Exclusive says that it needs its nodes to itself, so each must use none of its CPU.
	Exclusive bool
	// Count is how many such jobs wait, as in a job array. Many that are alike cost a
	// step far less as one Job. 0 means 1.
	Count int
	// Eligible reports whether the job may run on the named node. Nil allows all.
	Eligible func(node string) bool
}

func (j *Job) allows(node string) bool { return j.Eligible == nil || j.Eligible(node) }

func (j *Job) check() error {
	switch {
	case j.Nodes < 0:
		return invalid("Nodes of job %q is %d, want at least 0", j.Name, j.Nodes)
	case j.Count < 0:
		return invalid("Count of job %q is %d, want at least 0", j.Name, j.Count)
	case !j.Demand.valid():
		return j.Demand.fault(fmt.Sprintf("Demand of job %q", j.Name))
	}
	return nil
}

func checkJobs(jobs []Job) error {
	for i := range jobs {
		if err := jobs[i].check(); err != nil {
			return err
		}
	}
	return nil
}
