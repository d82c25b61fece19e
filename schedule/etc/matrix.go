package etc

// Limits on what the package reads, writes and generates.
const (
	// MaxTimes is the most times in a matrix: tasks × nodes.
	MaxTimes = 20_000_000
	// MaxBytes is the most text in a file.
	MaxBytes = 512 << 20
)

// A Matrix holds the expected time of each task on each node, in whatever
// unit its author chose.
type Matrix struct {
	_ [0]func()

	// Times is indexed [task][node]. A time is 0 or more, and +Inf means that
	// the task cannot run on the node.
	Times [][]float64
	// Tasks and Nodes name the rows and the columns. Nil means no names.
	Tasks, Nodes []string
}

// fits reports whether tasks × nodes is within MaxTimes, without overflow.
// nodes must be positive.
func fits(tasks, nodes int) bool {
	return tasks <= MaxTimes/nodes
}

// byTask cuts times into rows. Each row's capacity ends with the row, so
// appending to one never overwrites the next.
func byTask(times []float64, nodes int) [][]float64 {
	rows := make([][]float64, len(times)/nodes)
	for task := range rows {
		end := (task + 1) * nodes
		rows[task] = times[end-nodes : end : end]
	}
	return rows
}

// transposed returns, task by task, times that are listed node by node.
func transposed(times []float64, nodes int) []float64 {
	tasks := len(times) / nodes
	result := make([]float64, len(times))
	for k, time := range times {
		result[k%tasks*nodes+k/tasks] = time
	}
	return result
}
