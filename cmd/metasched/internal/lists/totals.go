package lists

import (
	"math"
	"regexp"
	"slices"

	"github.com/metasched/metasched/internal/sheet"
)

var (
	// totalLabel is never a name.
	totalLabel = regexp.MustCompile(`^(?i)(grand |sub[- ]?)?totals?( *\(.*\))? *:?$`)

	// sumLabel may be a name, as in "sum" or "Total recall".
	sumLabel = regexp.MustCompile(`(?i)\b(totals?|sum|summe|gesamt)\b`)
)

// dropTotals takes out the rows that add others up, and says so.
func (t *table) dropTotals(reading *Reading) {
	var kept []sheet.Row
	for k, row := range t.rows {
		label := t.labelOf(row)
		isLast := k == len(t.rows)-1
		if totalLabel.MatchString(label) || (isLast && sumLabel.MatchString(label) && t.addsUp(row, kept)) {
			reading.notef("%s: line %d: the row %q is left out, as a total", t.file, row.Line, label)
			continue
		}
		kept = append(kept, row)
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

// addsUp reports whether a quantity of a row that waits for nothing is the sum of two or more above it.
func (t *table) addsUp(row sheet.Row, above []sheet.Row) bool {
	if after := t.column(afterField); len(above) < 2 || (after != nil && row.Cell(after.index) != "") {
		return false
	}
	return slices.ContainsFunc(t.columns, func(c column) bool {
		if !c.field.isQuantity() {
			return false
		}
		sum := 0.0
		for _, r := range above {
			sum += t.quantity(r, c)
		}
		return sum > 0 && math.Abs(t.quantity(row, c)-sum) < 1e-6*sum
	})
}

// quantity returns the size of a duration or an amount, or 0 if the cell holds none.
func (t *table) quantity(row sheet.Row, c column) float64 {
	if c.field.isTime() {
		d, _ := t.notation.Duration(row.Cell(c.index), c.timeUnit())
		return float64(d)
	}
	amount, _ := t.notation.Amount(row.Cell(c.index), c.unit)
	return amount.Value
}
