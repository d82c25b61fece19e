package etc

import (
	"cmp"
	"slices"
	"strings"
)

// A size is what a line "tasks nodes" claims.
type size struct{ tasks, nodes int }

// parseSize reads the current line as "tasks nodes", with an optional third
// number. It declines the first row of a tab-separated table.
func parseSize(c cursor) (size, bool) {
	fields := c.fields(3)
	if len(fields) < 2 || len(fields) > 3 || len(fields) == 3 && isName(fields[2]) {
		return size{}, false
	}
	tasks, tasksOK := wholeNumber(fields[0])
	nodes, nodesOK := wholeNumber(fields[1])
	s := size{tasks, nodes}
	next := c.following()
	table := strings.Contains(c.text, "\t") && (next.done() || strings.Contains(next.raw, "\t"))
	return s, tasksOK && nodesOK && (!table || s.startsPairs(next))
}

// startsPairs reports whether the current line repeats the node count and the
// next starts with pairs from node 0.
func (s size) startsPairs(c cursor) bool {
	nodes, ok := wholeNumber(c.text)
	next := c.following()
	fields := next.fields(3)
	return ok && nodes == s.nodes && len(fields) >= 2 && fields[0] == "0" && (nodes == 1 || len(fields) > 3)
}

// readSized reads a file whose current line gives its size.
func readSized(c cursor, s size, options ReadOptions) (Matrix, error) {
	switch {
	case s.tasks == 0 || s.nodes == 0:
		return Matrix{}, errorAt(ErrFormat, c.number, "the size is %.40q, want at least 1 task and 1 node", c.text)
	case !fits(s.tasks, s.nodes):
		return Matrix{}, errorAt(ErrTooLarge, c.number, "the size is %.40q, want at most %d times", c.text, MaxTimes)
	case options.Transpose:
		return Matrix{}, errorAt(ErrFormat, c.number, `%.40q gives the size as "tasks nodes", but Transpose is set`, c.text)
	}
	if err := options.checkNodes(c.number, s.nodes); err != nil {
		return Matrix{}, err
	}
	if next := c.following(); next.done() {
		return Matrix{}, errorAt(ErrFormat, c.number,
			"the file ends after the size, %.40q: set Separator to ' ' if that is a row of times", c.text)
	}
	c.advance()

	read := readList
	if s.startsPairs(c) {
		c.advance()
		read = s.readPairs
	}
	want := s.tasks * s.nodes
	times, err := read(&c, want, options.Decimal)
	switch {
	case err != nil:
		return Matrix{}, err
	case len(times) < want:
		return Matrix{}, errorAt(ErrFormat, c.number,
			"the file ends after %d times, but %d tasks on %d nodes need %d", len(times), s.tasks, s.nodes, want)
	case !c.done():
		return Matrix{}, errorAt(ErrFormat, c.number,
			"%.40q follows the last time of %d tasks on %d nodes", c.text, s.tasks, s.nodes)
	}
	return Matrix{Times: byTask(times, s.nodes)}, nil
}

// readBare reads a list of times that does not give its size.
func readBare(c cursor, options ReadOptions) (Matrix, error) {
	first := c.number
	times, err := readList(&c, MaxTimes, options.Decimal)
	switch {
	case err != nil:
		return Matrix{}, err
	case !c.done():
		return Matrix{}, errorAt(ErrTooLarge, c.number, "the file has more than %d times", MaxTimes)
	case len(times) == 0:
		return Matrix{}, errorAt(ErrFormat, c.number, "the file ends before any time")
	case options.Nodes == 0:
		return Matrix{}, errorAt(ErrAmbiguous, first,
			`a list of %d times starts with no line "tasks nodes": set Nodes to the number of nodes`, len(times))
	case options.Transpose && len(times)%options.Nodes != 0:
		return Matrix{}, errorAt(ErrFormat, c.number,
			"%d times do not divide among %d nodes: the file is cut short, or Nodes is wrong", len(times), options.Nodes)
	case options.Transpose:
		times = transposed(times, options.Nodes)
	case len(times)%options.Nodes != 0:
		return Matrix{}, errorAt(ErrFormat, c.number,
			"the last task has %d of %d times: the file is cut short, or Nodes is wrong", len(times)%options.Nodes, options.Nodes)
	}
	return Matrix{Times: byTask(times, options.Nodes)}, nil
}

// readList reads a time per line, up to limit of them.
func readList(c *cursor, limit int, mark rune) (times []float64, err error) {
	if mark == 0 && (strings.Contains(c.text, ",") || strings.Contains(c.rest, ",")) {
		if mark, err = decimalMark(c.lines(), '.'); err != nil {
			return nil, err
		}
	}
	mark = cmp.Or(mark, '.')
	// The lines present bound the allocation, whatever size the file claims.
	times = make([]float64, 0, min(limit, 2+strings.Count(c.rest, "\n")))
	for ; !c.done() && len(times) < limit; c.advance() {
		time, err := timeAt(c.number, c.text, mark)
		if err != nil {
			if fields := c.fields(1); len(fields) > 1 && isValue(fields[1]) {
				err = errorAt(ErrFormat, c.number,
					"%.40q is not one time: set Separator to ' ' if the file is a table with spaces", c.text)
			}
			return nil, err
		}
		times = append(times, time)
	}
	return times, nil
}

// readPairs reads a line of "node time" pairs per task, up to limit times.
func (s size) readPairs(c *cursor, limit int, mark rune) (times []float64, err error) {
	if mark == 0 {
		cells := func(yield func(lineNumber, string) bool) {
			for number, line := range c.lines() {
				for field := range strings.FieldsSeq(line) {
					if !yield(number, field) {
						return
					}
				}
			}
		}
		if mark, err = decimalMark(cells, '.'); err != nil {
			return nil, err
		}
	}
	for ; !c.done() && len(times) < limit; c.advance() {
		if times, err = s.appendPairs(times, c, mark); err != nil {
			return nil, err
		}
	}
	return times, nil
}

// appendPairs appends the times of the current line.
func (s size) appendPairs(times []float64, c *cursor, mark rune) ([]float64, error) {
	if count(strings.FieldsSeq(c.text)) != 2*s.nodes {
		return nil, errorAt(ErrFormat, c.number, `%.40q is not %d pairs of "node time"`, c.text, s.nodes)
	}
	times = slices.Grow(times, s.nodes)
	at := 0
	for field := range strings.FieldsSeq(c.text) {
		if at%2 == 1 {
			time, err := timeAt(c.number, field, mark)
			if err != nil {
				return nil, err
			}
			times = append(times, time)
		} else if node, ok := wholeNumber(field); !ok || node != at/2 {
			return nil, errorAt(ErrFormat, c.number, "a pair starts with %.40q, want node %d", field, at/2)
		}
		at++
	}
	return times, nil
}
