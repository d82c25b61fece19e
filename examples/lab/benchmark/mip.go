package main

import (
	"fmt"
	"math"
	"time"

	"github.com/metasched/metasched/schedule"
)

// A mip is the usual model of a problem: minimise the makespan c, where the binary
// xI_J puts task I on node J, each task has one node, and no node's load exceeds c.
type mip struct {
	schedule.Problem
	unit  float64 // the seconds that 1 stands for
	whole bool    // all times are whole units, and so is c, which lets bounds round up
}

func newMIP(p schedule.Problem) mip {
	whole, least := true, 0.0
	for i := range p.Tasks {
		fastest := math.Inf(1)
		for j := range p.Nodes {
			if t, ok := timeOf(p, i, j); ok {
				whole, fastest = whole && t%time.Second == 0, min(fastest, t.Seconds())
			}
		}
		least += fastest
	}
	// A solver's tolerances are absolute, so a tiny makespan is scaled up. Others are left as
	// they are: HiGHS does worse on the public instances when they are scaled.
	if makespan := least / float64(len(p.Nodes)); !whole && makespan > 0 && makespan < 1 {
		return mip{p, makespan / 1000, false}
	}
	return mip{p, 1, whole}
}

// timeOf returns the time of task i on node j, from the problem's func or its matrix.
func timeOf(p schedule.Problem, i, j int) (time.Duration, bool) {
	if p.Time != nil {
		return p.Time(i, j)
	}
	t := p.Tasks[i].Times[j]
	return t, t != schedule.Never
}

const variableFormat = "x%d_%d"

// text returns the model in the LP file format.
func (m mip) text() []byte {
	var tasks, binaries []byte
	loads := make([][]byte, len(m.Nodes))
	for i := range m.Tasks {
		tasks = fmt.Appendf(tasks, "task%d:\n", i)
		for j := range m.Nodes {
			if t, ok := timeOf(m.Problem, i, j); ok {
				variable := fmt.Sprintf(variableFormat, i, j)
				tasks = fmt.Appendf(tasks, " + %s\n", variable)
				loads[j] = fmt.Appendf(loads[j], " + %v %s\n", t.Seconds()/m.unit, variable)
				binaries = fmt.Appendf(binaries, " %s\n", variable)
			}
		}
		tasks = append(tasks, " = 1\n"...)
	}
	text := fmt.Appendf(nil, "minimize\n makespan: c\nsubject to\n%s", tasks)
	for j, load := range loads {
		text = fmt.Appendf(text, "node%d:\n%s - c <= 0\n", j, load)
	}
	text = fmt.Appendf(text, "binary\n%s", binaries)
	if m.whole {
		text = append(text, "general\n c\n"...)
	}
	return append(text, "end\n"...)
}
