package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A tsplib is a file in the format of TSPLIB or CVRPLIB: the words of each of its keys and sections.
type tsplib map[string][]string

func parseTSPLIB(text string) tsplib {
	file := tsplib{}
	section := ""
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.Replace(line, ":", " ", 1))
		switch {
		case len(words) == 0:
		case words[0] == "EOF":
			return file
		case strings.HasSuffix(words[0], "_SECTION"):
			section = words[0]
			file[section] = words[1:]
		case section == "":
			file[words[0]] = words[1:]
		default:
			file[section] = append(file[section], words...)
		}
	}
	return file
}

// number returns the value of a key.
func (f tsplib) number(key string, least, most int) (int, error) {
	s := scanner{words: f[key]}
	return s.number(key, least, most), s.err
}

// distances returns the rounded distance between each two cities.
func (f tsplib) distances() ([][]int32, error) {
	cities, err := f.cities()
	if err != nil {
		return nil, err
	}
	distances := make([][]int32, len(cities))
	for a, from := range cities {
		distances[a] = make([]int32, len(cities))
		for b, to := range cities {
			distances[a][b] = int32(math.Round(math.Hypot(to.x-from.x, to.y-from.y)))
		}
	}
	return distances, nil
}

type city struct{ x, y float64 }

func (f tsplib) cities() ([]city, error) {
	if kind := strings.Join(f["EDGE_WEIGHT_TYPE"], " "); kind != "EUC_2D" {
		return nil, fmt.Errorf("EDGE_WEIGHT_TYPE is %.40q, want EUC_2D", kind)
	}
	n, err := f.number("DIMENSION", 1, mostItems)
	if err != nil {
		return nil, err
	}
	words := f["NODE_COORD_SECTION"]
	if len(words) != 3*n {
		return nil, fmt.Errorf("NODE_COORD_SECTION has %d figures, want 3 for each of %d cities", len(words), n)
	}
	cities := make([]city, n)
	for k := range cities {
		figures := words[3*k+1 : 3*k+3]
		x, xErr := strconv.ParseFloat(figures[0], 64)
		y, yErr := strconv.ParseFloat(figures[1], 64)
		if errors.Join(xErr, yErr) != nil || !(max(math.Abs(x), math.Abs(y)) <= mostFigure) {
			return nil, fmt.Errorf("city %d is at %.40q, want two numbers within ±%d", k+1, figures, mostFigure)
		}
		cities[k] = city{x, y}
	}
	return cities, nil
}
