package etc

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
)

// A table is a sheet on its way to becoming a Matrix. It keeps the file's own
// orientation, and ends with only the rows of times in rows.
type table struct {
	sheet
	options      ReadOptions
	separator    rune
	down, across axis           // what the rows stand for, and the columns
	heading      *regexp.Regexp // matches the heading of the rows' names

	header  *row // nil if the columns have no names
	left    int  // the first column with a cell filled in
	columns []content
	names   int // the column that names the rows, or -1
}

// An axis is the tasks or the nodes.
type axis struct {
	noun   string
	option string // the field of ReadOptions that says whether they have names
	named  *bool  // its value
}

func readTable(text string, separator rune, options ReadOptions) (Matrix, error) {
	s, err := splitCells(text, separator)
	if err != nil {
		return Matrix{}, err
	}
	t := table{
		sheet: s, options: options, separator: separator, heading: taskHeading, names: -1,
		down: axis{"task", "TaskNames", options.TaskNames}, across: axis{"node", "NodeNames", options.NodeNames},
	}
	if options.Transpose {
		t.down, t.across, t.heading = t.across, t.down, taskOrNodeHeading
	}
	for _, step := range []func() error{
		t.findHeader, t.checkSizeLine, t.checkSplitNames, t.findNumberedHeader,
		t.findText, t.checkWidths, t.findNames, t.dropMargins, t.checkRows, t.checkColumns,
	} {
		if err := step(); err != nil {
			return Matrix{}, err
		}
	}
	m, err := t.matrix()
	if err != nil {
		return Matrix{}, err
	}
	// A doubt about numbers comes last, since no option would settle a damaged file.
	if err := t.checkNumbering(); err != nil {
		return Matrix{}, err
	}
	return m, nil
}

// top returns the header, or else the first row of times.
func (t *table) top() row {
	if t.header != nil {
		return *t.header
	}
	return t.rows[0]
}

// headingOf returns the header's cell in column j, or "" without a header.
func (t *table) headingOf(j int) string {
	if t.header == nil {
		return ""
	}
	return t.cell(*t.header, j)
}

// timeCells yields the cells of r in the columns of times.
func (t *table) timeCells(r row) iter.Seq[string] {
	return func(yield func(string) bool) {
		for j, c := range t.columns {
			if c.holdsTimes() && !yield(t.cell(r, j)) {
				return
			}
		}
	}
}

// timeColumns returns the number of columns of times.
func (t *table) timeColumns() int { return count(t.timeCells(t.rows[0])) }

func (t *table) matrix() (m Matrix, err error) {
	line, tasks, nodes := t.top().line, len(t.rows), t.timeColumns()
	switch {
	case nodes == 0:
		return m, errorAt(ErrFormat, line, "the table has names and no times")
	case !fits(tasks, nodes):
		return m, errorAt(ErrTooLarge, line, "the table has %d × %d times, want at most %d", tasks, nodes, MaxTimes)
	case t.options.Transpose:
		nodes = tasks
	}
	if err := t.options.checkNodes(line, nodes); err != nil {
		return m, err
	}
	times, err := t.times()
	if err != nil {
		return m, err
	}
	if m.Tasks, err = t.rowNames(); err != nil {
		return m, err
	}
	if m.Nodes, err = t.columnNames(); err != nil {
		return m, err
	}
	if t.options.Transpose {
		m.Tasks, m.Nodes, times = m.Nodes, m.Tasks, transposed(times, nodes)
	}
	if name := repeated(m.Nodes); name != "" {
		if t.options.Transpose {
			line = t.rows[slices.Index(m.Nodes, name)].line
		}
		return m, errorAt(ErrFormat, line, "two nodes are named %.40q", name)
	}
	m.Times = byTask(times, nodes)
	return m, nil
}

// times returns the times row by row.
func (t *table) times() ([]float64, error) {
	var columns []int32
	for j, c := range t.columns {
		if c.holdsTimes() {
			columns = append(columns, int32(j))
		}
	}
	cells := func(yield func(lineNumber, string) bool) {
		for _, r := range t.rows {
			for _, j := range columns {
				if !yield(r.line, t.cell(r, int(j))) {
					return
				}
			}
		}
	}
	mark := t.options.Decimal
	if mark == 0 {
		var err error
		usual := map[rune]rune{',': '.', ' ': '.', '|': '.', ';': ','}[t.separator] // tabs go with either
		if mark, err = decimalMark(cells, usual); err != nil {
			return nil, err
		}
	}
	times := make([]float64, 0, len(t.rows)*len(columns))
	for line, cell := range cells {
		time, err := timeAt(line, cell, mark)
		if err != nil {
			return nil, withDetail(err, t.columnLabel(int(columns[len(times)%len(columns)])))
		}
		times = append(times, time)
	}
	return times, nil
}

// columnLabel names column j in an error, counting from 1.
func (t *table) columnLabel(j int) string {
	if heading := t.headingOf(j); heading != "" {
		return fmt.Sprintf("column %d, %.40q", j+1, heading)
	}
	return fmt.Sprint("column ", j+1)
}

func (t *table) rowNames() (names []string, err error) {
	if t.names < 0 {
		return nil, nil
	}
	names = make([]string, len(t.rows))
	for i, r := range t.rows {
		cell := t.cell(r, t.names)
		if cell == "" {
			return nil, errorAt(ErrFormat, r.line, "the %s has no name", t.down.noun)
		}
		if names[i], err = nameAt(r.line, cell); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (t *table) columnNames() ([]string, error) {
	if t.header == nil {
		return nil, nil
	}
	line, names := t.header.line, make([]string, 0, t.timeColumns())
	for cell := range t.timeCells(*t.header) {
		if cell == "" {
			return nil, errorAt(ErrFormat, line, "%s %d of %d has no name", t.across.noun, len(names)+1, t.timeColumns())
		}
		name, err := nameAt(line, cell)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}
