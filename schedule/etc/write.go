package etc

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/metasched/metasched"
)

// Write writes m so that [Read] with zero options returns it exactly. A matrix
// with names becomes a comma-separated table. One without takes the form of
// the public instances: a line "tasks nodes", then a time per line.
//
// A name that a spreadsheet would run as a formula, or that looks like a time
// or a heading, is written after an apostrophe, which Read removes. Names must
// be printable UTF-8 with no space at either end, and those of nodes distinct.
// If m is invalid or empty, nothing is written.
func Write(w io.Writer, m Matrix) error {
	if err := m.validate(); err != nil {
		return err
	}
	var text []byte
	if m.Tasks == nil && m.Nodes == nil {
		text = m.formatList()
	} else {
		text = m.formatTable()
	}
	if len(text) > MaxBytes {
		return errorf(ErrTooLarge, "the file would have %d bytes, want at most %d", len(text), MaxBytes)
	}
	if _, err := w.Write(text); err != nil {
		return fmt.Errorf("etc: %w", err)
	}
	return nil
}

func (m Matrix) formatList() []byte {
	text := fmt.Appendf(nil, "%d %d\n", len(m.Times), len(m.Times[0]))
	for _, row := range m.Times {
		for _, time := range row {
			text = append(appendTime(text, time), '\n')
		}
	}
	return text
}

func (m Matrix) formatTable() []byte {
	// Without a comma, a single column would read as a list under a title.
	end := "\n"
	if m.Tasks == nil && len(m.Nodes) == 1 {
		end = ",\n"
	}
	var text []byte
	if m.Nodes != nil {
		if m.Tasks != nil {
			text = append(text, "task,"...)
		}
		for _, name := range m.Nodes {
			text = append(append(text, quoteName(name)...), ',')
		}
		text = append(text[:len(text)-1], end...)
	}
	for task, row := range m.Times {
		if m.Tasks != nil {
			text = append(append(text, quoteName(m.Tasks[task])...), ',')
		}
		for node, time := range row {
			text = appendTime(text, time)
			// Where names are missing, whole numbers on the edge could pass for them.
			edge := m.Tasks == nil && node == 0 || m.Nodes == nil && task == 0
			if edge && time == math.Trunc(time) && time < exponentFrom {
				text = append(text, ".0"...)
			}
			text = append(text, ',')
		}
		text = append(text[:len(text)-1], end...)
	}
	return text
}

// exponentFrom is the least large time that is written with an exponent.
const exponentFrom = 1e21

// appendTime appends the shortest digits that read back as time.
func appendTime(text []byte, time float64) []byte {
	switch {
	case math.IsInf(time, 1):
		return append(text, "inf"...)
	case time == 0:
		return append(text, '0')
	case time < 1e-6 || time >= exponentFrom:
		return strconv.AppendFloat(text, time, 'e', -1, 64)
	}
	return strconv.AppendFloat(text, time, 'f', -1, 64)
}

func (m Matrix) validate() error {
	if len(m.Times) == 0 || len(m.Times[0]) == 0 {
		return errorf(metasched.ErrInvalid, "Times is empty, want at least 1 task and 1 node")
	}
	tasks, nodes := len(m.Times), len(m.Times[0])
	if !fits(tasks, nodes) {
		return errorf(ErrTooLarge, "Times is %d × %d, want at most %d times", tasks, nodes, MaxTimes)
	}
	for task, row := range m.Times {
		if len(row) != nodes {
			return errorf(metasched.ErrInvalid, "Times[%d] has %d times, want %d", task, len(row), nodes)
		}
		for node, time := range row {
			if time < 0 || math.IsNaN(time) {
				return errorf(metasched.ErrInvalid, "Times[%d][%d] is %v, want at least 0", task, node, time)
			}
		}
	}
	if err := validateNames("Tasks", m.Tasks, tasks); err != nil {
		return err
	}
	if err := validateNames("Nodes", m.Nodes, nodes); err != nil {
		return err
	}
	if name := repeated(m.Nodes); name != "" {
		return errorf(metasched.ErrInvalid, "Nodes has %q twice, want distinct names", name)
	}
	return nil
}

func validateNames(field string, names []string, want int) error {
	if names != nil && len(names) != want {
		return errorf(metasched.ErrInvalid, "%s has %d names, want %d or nil", field, len(names), want)
	}
	for i, name := range names {
		if !isWritable(name) {
			return errorf(metasched.ErrInvalid, "%s[%d] is %q, want printable UTF-8 with no space at either end", field, i, name)
		}
	}
	return nil
}
