package instance

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/metasched/metasched/internal/sheet"
)

var statisticLabel = regexp.MustCompile(`(?i)^(average|avg|mean|median|min|minimum|max|maximum|count) ?:?$`)

// leastSummed is the fewest rows whose sum is unlikely to equal another row by chance.
const leastSummed = 5

// amounts are a row's CPU and memory, or the sums for some rows. A cell that has no whole number is unknown.
type amounts [2]float64

const unknown = -1

func amountsOf(r *row) (a amounts) {
	for k, column := range []string{cpuColumn, memoryColumn} {
		a[k] = unknown
		if value, err := r.parse(column, 0, mostAmount); err == nil {
			a[k] = float64(value)
		}
	}
	return a
}

func (a amounts) plus(b amounts) amounts { return amounts{a[0] + b[0], a[1] + b[1]} }

// shows reports whether a row has some of the sums, and nothing else in their columns.
func (a amounts) shows(sums amounts) bool {
	return a == sums || a == amounts{sums[0], unknown} || a == amounts{unknown, sums[1]}
}

// A totalFinder tells a list's records from the rows that add them up.
//
// A row is a total if it has a label such as "Total", or no name, and has the sums of all the records, of those above
// it, or of those since the last total. So is a row with a label that lacks an amount, since it can be no record.
type totalFinder struct {
	nameColumn string

	records         int
	sums, sinceLast amounts

	// unproven is a total that has to show the sums of the whole list, or nil.
	unproven *suspect

	// unlabelled is the latest row, if it has an ordinary name but shows the sums of all above it.
	unlabelled *suspect
}

// A suspect is a row that may be a total.
type suspect struct {
	line    int
	name    string
	amounts amounts
}

// see takes the next row that is not blank, and reports whether it is a total. It fails on a row that may be either.
func (f *totalFinder) see(r *row) (isTotal bool, err error) {
	s := suspect{line: r.Line, name: r.text(f.nameColumn), amounts: amountsOf(r)}
	label := s.name
	if label == "" || s.amounts.shows(f.sums) && sheet.MentionsTotal(r.firstText()) {
		label = r.firstText()
	}
	isStatistic := statisticLabel.MatchString(label)
	isLabelled := isStatistic || sheet.MentionsTotal(label)
	if !isLabelled && s.name != "" {
		f.addRecord(s)
		return false, nil
	}

	cannotBeRecord := isLabelled && slices.Contains(s.amounts[:], unknown)
	addsUp := f.records > 0 && (s.amounts.shows(f.sums) || s.amounts.shows(f.sinceLast))
	f.sinceLast = amounts{}
	f.unlabelled = nil
	switch {
	case cannotBeRecord:
		return true, nil
	case isStatistic:
		return false, errorAt(s.line,
			fmt.Errorf("%.40q may be a summary of other rows; delete the row, or give it another name", label))
	case addsUp:
		return true, nil
	case f.unproven != nil: // only one row may wait for the end of the list
		return false, errorAt(f.unproven.line, f.unproven.mismatch())
	default:
		f.unproven = &s
		return true, nil
	}
}

func (f *totalFinder) addRecord(s suspect) {
	f.unlabelled = nil
	if f.records >= leastSummed && s.amounts == f.sums && !strings.ContainsFunc(s.name, unicode.IsDigit) {
		f.unlabelled = &s
	}
	f.records++
	f.sums = f.sums.plus(s.amounts)
	f.sinceLast = f.sinceLast.plus(s.amounts)
}

// finish returns an error for a row that may be either a record or a total, now that all have been seen.
func (f *totalFinder) finish() error {
	if s := f.unproven; s != nil && (f.records == 0 || !s.amounts.shows(f.sums)) {
		return errorAt(s.line, s.mismatch())
	}
	if s := f.unlabelled; s != nil {
		return errorAt(s.line, fmt.Errorf(
			"%.40q has the sums of the rows above it; name it Total if it is one, or else move it up", s.name))
	}
	return nil
}

func (s suspect) mismatch() error {
	if s.name == "" {
		return errors.New("it has no name, and not the sums of the other rows; give it a name, or delete it")
	}
	return fmt.Errorf("%.40q does not have the sums of the other rows; delete the row, or give it another name", s.name)
}
