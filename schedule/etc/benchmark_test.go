package etc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/metasched/metasched/schedule/etc"
)

// BenchmarkRead reads 512 × 16 times with six decimals, as in Braun's files.
func BenchmarkRead(b *testing.B) {
	var list, table strings.Builder
	list.WriteString("512 16 0\n")
	for task, row := range generate(b, etc.Spec{}) {
		fmt.Fprint(&table, "t", task)
		for _, time := range row {
			fmt.Fprintf(&list, "%f\n", time)
			fmt.Fprintf(&table, ",%f", time)
		}
		fmt.Fprintln(&table)
	}
	for _, form := range []struct{ name, text string }{{"list", list.String()}, {"table", table.String()}} {
		b.Run(form.name, func(b *testing.B) {
			b.SetBytes(int64(len(form.text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := etc.Read(strings.NewReader(form.text), options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
