package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/metasched/metasched"
)

// Limits, far above the published instances. They keep every sum exact.
const (
	mostBytes  = 64 << 20
	mostItems  = 5000 // cities, facilities, jobs, machines or agents
	mostFigure = 100_000_000
)

const suffixes = ".tsp, .qap, .fsp, .gap, .vrp, .col or .txt"

// readProblem reads a file in the format that its suffix names. A graph gets so many colours.
func readProblem(path string, colours int) (metasched.Problem, error) {
	parse, ok := map[string]func(string) (metasched.Problem, error){
		".tsp": parseTour,
		".qap": parseQuadratic,
		".fsp": parseFlowShop,
		".gap": parseAssignment,
		".vrp": parseRouting,
		".col": func(text string) (metasched.Problem, error) { return parseColouring(text, colours) },
		".txt": parseRoster,
	}[suffix(path)]
	if !ok {
		return metasched.Problem{}, fmt.Errorf("%s: want a name that ends in %s", path, suffixes)
	}
	text, err := readText(path)
	if err != nil {
		return metasched.Problem{}, err
	}
	problem, err := parse(text)
	if err != nil {
		return problem, fmt.Errorf("%s: %w", path, err)
	}
	return problem, nil
}

func suffix(path string) string { return strings.ToLower(filepath.Ext(path)) }

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // it is only read
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), mostBytes+1))
	if len(data) > mostBytes {
		return "", fmt.Errorf("%s has over %d bytes, want at most that", path, mostBytes)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), err
}

// A scanner reads whole numbers, and keeps its first error.
type scanner struct {
	words []string
	err   error
}

func newScanner(text string) *scanner { return &scanner{words: strings.Fields(text)} }

func (s *scanner) word(what string) string {
	if s.err == nil && len(s.words) == 0 {
		s.err = fmt.Errorf("it ends early, want %s", what)
	}
	if s.err != nil {
		return ""
	}
	word := s.words[0]
	s.words = s.words[1:]
	return word
}

func (s *scanner) number(what string, least, most int) int {
	word := s.word(what)
	if s.err != nil {
		return least
	}
	value, err := strconv.Atoi(word)
	if err != nil || value < least || value > most {
		s.err = fmt.Errorf("%s is %.40q, want a whole number from %d to %d", what, word, least, most)
		return least
	}
	return value
}

func (s *scanner) count(what string) int { return s.number("the number of "+what, 1, mostItems) }

func (s *scanner) matrix(what string, rows, columns int) [][]int {
	var matrix [][]int
	for len(matrix) < rows && s.err == nil {
		row := make([]int, columns)
		for k := range row {
			row[k] = s.number(what, 0, mostFigure)
		}
		matrix = append(matrix, row)
	}
	return matrix
}

// end returns the first error, or one for anything that is left.
func (s *scanner) end() error {
	if s.err == nil && len(s.words) > 0 {
		return errors.New("the file has more than its sizes say, want one instance")
	}
	return s.err
}

func transpose(matrix [][]int) [][]int {
	columns := make([][]int, len(matrix[0]))
	for _, row := range matrix {
		for k, value := range row {
			columns[k] = append(columns[k], value)
		}
	}
	return columns
}
