package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/metasched/metasched"
)

type city struct{ x, y float64 }

// parseTour reads the TSPLIB format, with EUC_2D distances.
func parseTour(text string) (metasched.Problem, error) {
	head, body, _ := strings.Cut(text, "NODE_COORD_SECTION")
	header := map[string]string{}
	for line := range strings.Lines(head) {
		key, value, _ := strings.Cut(line, ":")
		header[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	if kind := header["EDGE_WEIGHT_TYPE"]; kind != "EUC_2D" {
		return metasched.Problem{}, fmt.Errorf("EDGE_WEIGHT_TYPE is %.40q, want EUC_2D", kind)
	}
	dimension := scanner{words: []string{header["DIMENSION"]}}
	n := dimension.number("DIMENSION", 1, mostItems)
	if dimension.err != nil {
		return metasched.Problem{}, dimension.err
	}
	body, _, _ = strings.Cut(strings.TrimLeft(body, " :"), "EOF")
	words := strings.Fields(body)
	if len(words) != 3*n {
		return metasched.Problem{}, fmt.Errorf("NODE_COORD_SECTION has %d figures, want 3 for each of %d cities", len(words), n)
	}
	cities := make([]city, n)
	for k := range cities {
		x, xErr := strconv.ParseFloat(words[3*k+1], 64)
		y, yErr := strconv.ParseFloat(words[3*k+2], 64)
		if errors.Join(xErr, yErr) != nil || !(max(math.Abs(x), math.Abs(y)) <= mostFigure) {
			return metasched.Problem{}, fmt.Errorf("city %d is at %.40q, want two numbers within ±%d", k+1, words[3*k+1:3*k+3], mostFigure)
		}
		cities[k] = city{x, y}
	}
	return newTours(cities).problem(), nil
}
