package etc

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// Consistency says whether tasks agree on which nodes are fast.
type Consistency int

// The classes of Braun et al., written i, c and s in the names of instances.
const (
	// Inconsistent nodes are fast for some tasks and slow for others.
	Inconsistent Consistency = iota
	// Consistent nodes are ranked alike by every task, node 0 the fastest.
	Consistent
	// SemiConsistent nodes are consistent among nodes 0, 2, 4 and so on.
	SemiConsistent
)

// Spread says how widely times vary. The literature calls it heterogeneity.
type Spread int

// The spreads of Braun et al., written hi and lo in the names of instances.
const (
	// High is a factor of up to 3000 between tasks, or 1000 between nodes.
	High Spread = iota
	// Low is a factor of up to 100 between tasks, or 10 between nodes.
	Low
)

// A Spec describes an instance to generate. The zero value is the class
// u_i_hihi at the size of Braun et al.
type Spec struct {
	_ [0]func()

	// Tasks is the number of rows. Zero means 512.
	Tasks int
	// Nodes is the number of columns. Zero means 16.
	Nodes int
	// Consistency is the instance's class. Zero means Inconsistent.
	Consistency Consistency
	// TaskSpread is how much tasks differ. Zero means High.
	TaskSpread Spread
	// NodeSpread is how much one task's times differ. Zero means High.
	NodeSpread Spread
	// Seed selects the instance. Zero is an ordinary seed.
	Seed uint64
}

// Generate draws a matrix without names by the range-based method of Braun et
// al. (2001). Each task has a baseline, uniform between 1 and the task spread.
// Each of its times is the baseline times a factor, uniform between 1 and the
// node spread. Sorting within each row then gives the consistency.
//
// The same Spec gives the same matrix on every platform.
func Generate(spec Spec) (Matrix, error) {
	spec.Tasks, spec.Nodes = cmp.Or(spec.Tasks, 512), cmp.Or(spec.Nodes, 16)
	if err := spec.validate(); err != nil {
		return Matrix{}, err
	}
	taskRange := [...]float64{High: 3000, Low: 100}[spec.TaskSpread]
	nodeRange := [...]float64{High: 1000, Low: 10}[spec.NodeSpread]

	rng := rand.New(rand.NewPCG(spec.Seed, 0))
	times := byTask(make([]float64, spec.Tasks*spec.Nodes), spec.Nodes)
	for _, row := range times {
		baseline := uniform(rng, taskRange)
		for node := range row {
			row[node] = baseline * uniform(rng, nodeRange)
		}
		switch spec.Consistency {
		case Consistent:
			slices.Sort(row)
		case SemiConsistent:
			sortEven(row)
		}
	}
	return Matrix{Times: times}, nil
}

func (s Spec) validate() error {
	switch {
	case s.Tasks < 0:
		return errorf(metasched.ErrInvalid, "Tasks is %d, want at least 0", s.Tasks)
	case s.Nodes < 0:
		return errorf(metasched.ErrInvalid, "Nodes is %d, want at least 0", s.Nodes)
	case s.Consistency < Inconsistent || s.Consistency > SemiConsistent:
		return errorf(metasched.ErrInvalid, "Consistency is %d, want Inconsistent, Consistent or SemiConsistent", s.Consistency)
	case s.TaskSpread != High && s.TaskSpread != Low:
		return errorf(metasched.ErrInvalid, "TaskSpread is %d, want High or Low", s.TaskSpread)
	case s.NodeSpread != High && s.NodeSpread != Low:
		return errorf(metasched.ErrInvalid, "NodeSpread is %d, want High or Low", s.NodeSpread)
	case !fits(s.Tasks, s.Nodes):
		return errorf(ErrTooLarge, "Tasks × Nodes is %d × %d, want at most %d times", s.Tasks, s.Nodes, MaxTimes)
	}
	return nil
}

// uniform draws from [1, limit).
func uniform(rng *rand.Rand, limit float64) float64 {
	// The conversion forbids a fused multiply-add, which rounds differently.
	return 1 + float64((limit-1)*rng.Float64())
}

// sortEven sorts the elements at even indices among themselves.
func sortEven(row []float64) {
	even := make([]float64, (len(row)+1)/2)
	for i := range even {
		even[i] = row[2*i]
	}
	slices.Sort(even)
	for i, time := range even {
		row[2*i] = time
	}
}
