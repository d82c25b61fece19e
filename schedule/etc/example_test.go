package etc_test

import (
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"github.com/metasched/metasched/schedule/etc"
)

func ExampleRead() {
	const file = `Run times in seconds

task;small;large
sort;12,5;4
train;-;90,25
`
	m, err := etc.Read(strings.NewReader(file), etc.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Tasks, m.Nodes, m.Times)
	// Output: [sort train] [small large] [[12.5 4] [+Inf 90.25]]
}

func ExampleRead_ambiguous() {
	const file = "1,250\t980\n"
	_, err := etc.Read(strings.NewReader(file), etc.ReadOptions{})
	fmt.Println(err)

	m, err := etc.Read(strings.NewReader(file), etc.ReadOptions{Decimal: '.'})
	fmt.Println(m.Times, err)
	// Output:
	// etc: line 1: "1,250" may be a fraction or thousands: set Decimal to the decimal mark, '.' or ','
	// [[1250 980]] <nil>
}

func ExampleWrite() {
	m := etc.Matrix{
		Times: [][]float64{{12.5, 4}, {math.Inf(1), 90.25}},
		Tasks: []string{"sort", "train"},
		Nodes: []string{"small", "large"},
	}
	if err := etc.Write(os.Stdout, m); err != nil {
		log.Fatal(err)
	}
	// Output:
	// task,"small","large"
	// "sort",12.5,4
	// "train",inf,90.25
}

func ExampleGenerate() {
	m, err := etc.Generate(etc.Spec{
		Tasks: 2, Nodes: 3, Consistency: etc.Consistent, TaskSpread: etc.Low, NodeSpread: etc.Low, Seed: 1,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", m.Times)
	// Output: [[35.68 132.99 135.53] [79.09 153.40 463.04]]
}
