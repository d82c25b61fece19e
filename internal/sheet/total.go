package sheet

import "regexp"

var totalWord = regexp.MustCompile(`(?i)(^|\s)((grand|sub)[-_]?|zwischen|gesamt)?` +
	`(totals?|totale|totaal|sum|suma|summe|somme|gesamt|ergebnis|合计|总计|合計)($|[\s:(])`)

// MentionsTotal reports whether a label has a word that spreadsheets put on a row of sums, as "Grand total:" and
// "Kitchen Total" do. A name such as "sum-1" has none, but "Total recall" does, so check the amounts too.
func MentionsTotal(label string) bool { return totalWord.MatchString(label) }
