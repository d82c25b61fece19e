package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/metasched/metasched"
)

// A rosterReader reads the format of Curtois and Qu, whose files explain their sections. Its scanner holds one row.
type rosterReader struct {
	scanner
	roster
	sections               map[string][][]string // their rows' fields
	shiftNames, nurseNames []string
}

func parseRoster(text string) (metasched.Problem, error) {
	r := &rosterReader{sections: map[string][][]string{}, shiftNames: []string{""}}
	section := ""
	for line := range strings.Lines(text) {
		line = strings.Join(strings.Fields(line), "")
		if name, found := strings.CutPrefix(line, "SECTION_"); found {
			section = name
		} else if line != "" && line[0] != '#' {
			r.sections[section] = append(r.sections[section], strings.Split(line, ","))
		}
	}
	for _, section := range []string{"HORIZON", "SHIFTS", "STAFF"} {
		if rows := len(r.sections[section]); rows < 1 || rows > mostItems {
			const text = "SECTION_%s has %d rows, want a roster with 1 to %d"
			return metasched.Problem{}, fmt.Errorf(text, section, rows, mostItems)
		}
	}
	r.read()
	return r.problem(), r.err
}

func (r *rosterReader) read() {
	r.shifts = []shift{{}}
	for _, row := range r.sections["SHIFTS"] {
		r.shiftNames = append(r.shiftNames, row[0])
	}
	r.eachRow("HORIZON", func() { r.days = r.count("days") })
	r.eachRow("SHIFTS", r.readShift)
	r.eachRow("STAFF", r.readNurse)
	r.eachRow("DAYS_OFF", r.readDaysOff)
	r.eachRow("SHIFT_ON_REQUESTS", func() { r.readWish(true) })
	r.eachRow("SHIFT_OFF_REQUESTS", func() { r.readWish(false) })
	r.eachRow("COVER", r.readCover)
}

func (r *rosterReader) eachRow(section string, read func()) {
	for _, row := range r.sections[section] {
		if r.err != nil {
			return
		}
		r.words = row
		read()
		if r.err != nil {
			r.err = fmt.Errorf("SECTION_%s, row %.40q: %w", section, strings.Join(row, ","), r.err)
		}
	}
}

func (r *rosterReader) readShift() {
	r.word("a shift")
	s := shift{minutes: r.figure("a length")}
	for _, name := range splitList(r.word("the shifts that may not follow")) {
		s.notNext = append(s.notNext, r.indexOf("shift", name, r.shiftNames))
	}
	r.shifts = append(r.shifts, s)
}

func (r *rosterReader) readNurse() {
	r.nurseNames = append(r.nurseNames, r.word("a nurse"))
	mostOf := slices.Repeat([]int{r.days}, len(r.shifts))
	for _, limit := range splitList(r.word("the most of each shift")) {
		name, count, _ := strings.Cut(limit, "=")
		s := scanner{words: []string{count}}
		mostOf[r.indexOf("shift", name, r.shiftNames)] = s.number("the most of a shift", 0, mostFigure)
		r.err = cmp.Or(r.err, s.err)
	}
	r.nurses = append(r.nurses, nurse{
		mostOf:       mostOf,
		mostMinutes:  r.figure("the most minutes"),
		leastMinutes: r.figure("the least minutes"),
		longestRun:   r.figure("the longest run"),
		shortestRun:  r.figure("the shortest run"),
		shortestRest: r.figure("the shortest rest"),
		mostWeekends: r.figure("the most weekends"),
	})
}

func (r *rosterReader) readDaysOff() {
	n := &r.nurses[r.nurse()]
	for len(r.words) > 0 && r.err == nil {
		n.daysOff = append(n.daysOff, r.day())
	}
}

func (r *rosterReader) readWish(wanted bool) {
	position := r.nurse()*r.days + r.day()
	r.wishes = append(r.wishes, wish{position: position, shift: r.shift(), weight: r.figure("a weight"), wanted: wanted})
}

func (r *rosterReader) readCover() {
	r.covers = append(r.covers, cover{
		day:    r.day(),
		shift:  r.shift(),
		wanted: r.number("the nurses wanted", 0, mostItems),
		under:  r.figure("a weight"),
		over:   r.figure("a weight"),
	})
}

func (r *rosterReader) figure(what string) int { return r.number(what, 0, mostFigure) }
func (r *rosterReader) day() int               { return r.number("a day", 0, r.days-1) }
func (r *rosterReader) shift() int             { return r.indexOf("shift", r.word("a shift"), r.shiftNames) }
func (r *rosterReader) nurse() int             { return r.indexOf("nurse", r.word("a nurse"), r.nurseNames) }

// indexOf returns 0 with an error.
func (r *rosterReader) indexOf(what, name string, names []string) int {
	k := slices.Index(names, name)
	if k < 0 && r.err == nil {
		r.err = fmt.Errorf("there is no %s %.40q", what, name)
	}
	return max(k, 0)
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '|' })
}
