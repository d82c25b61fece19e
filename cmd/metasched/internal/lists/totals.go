package lists

import (
	"math"
	"regexp"
	"slices"

	"github.com/metasched/metasched/internal/sheet"
)

// totalLabel is never a name.
var totalLabel = regexp.MustCompile(`^(?i)(grand |sub[- ]?)?totals?( *\(.*\))? *:?$`)

// leastSummed is the fewest rows whose sum is unlikely to equal another row by chance.
const leastSummed = 5

// A tally adds up the quantities of some rows.
type tally struct {
	rows int
	sums []float64 // by column
}

func (t *tally) add(quantities []float64) {
	if t.sums == nil {
		t.sums = make([]float64, len(quantities))
	}
	for k, quantity := range quantities {
		t.sums[k] += quantity
	}
	t.rows++
}

// isShownBy reports whether one of a row's quantities is the sum of its column.
func (t *tally) isShownBy(quantities []float64) bool {
	for k, sum := range t.sums {
		if sum > 0 && math.Abs(quantities[k]-sum) < 1e-6*sum {
			return true
		}
	}
	return false
}

// dropTotals takes out the rows that add others up, and says so. Such a row is labelled "Total", or else its label has
// a word like that, and it has the sum of all rows above it or of those since the last total.
func (t *table) dropTotals(reading *Reading) {
	var kept []sheet.Row
	var all, section tally
	for k, row := range t.rows {
		label := t.labelOf(row)
		quantities := t.quantities(row)
		sumsAll := all.rows > 1 && all.isShownBy(quantities)
		sumsSection := section.isShownBy(quantities) && (section.rows > 1 || section.rows < all.rows)
		addsUp := (sumsAll || sumsSection) && !t.waits(row)
		if totalLabel.MatchString(label) || (addsUp && sheet.MentionsTotal(label)) {
			reading.notef("%s: line %d: the row %q is left out, as a total", t.file, row.Line, label)
			section = tally{}
			continue
		}

		if isLast := k == len(t.rows)-1; isLast && addsUp && sumsAll && all.rows >= leastSummed {
			reading.notef("%s: line %d: the row %q is kept, but has the sum of the others; name it Total if it is one",
				t.file, row.Line, label)
		}
		kept = append(kept, row)
		all.add(quantities)
		section.add(quantities)
	}
	t.rows = kept
}

// labelOf returns a row's name, or its first cell if that says "Total" or there is no name.
func (t *table) labelOf(row sheet.Row) string {
	first := row.Cells[slices.IndexFunc(row.Cells, func(text string) bool { return text != "" })]
	names := t.column(nameField)
	if names == nil || row.Cell(names.index) == "" || totalLabel.MatchString(row.Cell(0)) {
		return first
	}
	return row.Cell(names.index)
}

// waits reports whether a row has a dependency, which no total does.
func (t *table) waits(row sheet.Row) bool {
	after := t.column(afterField)
	return after != nil && row.Cell(after.index) != ""
}

// quantities returns the size of the duration or amount in each of a row's cells, or 0 if the cell holds none.
func (t *table) quantities(row sheet.Row) []float64 {
	quantities := make([]float64, len(t.columns))
	for k, c := range t.columns {
		switch {
		case c.field.isTime() || c.field == timeOnNodeField:
			d, _ := t.notation.Duration(row.Cell(k), c.timeUnit())
			quantities[k] = float64(d)
		case c.field.isQuantity():
			amount, _ := t.notation.Amount(row.Cell(k), c.unit)
			quantities[k] = amount.Value
		}
	}
	return quantities
}
