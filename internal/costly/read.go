package costly

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/internal/vector"
)

// Read returns the problem that a journal's header describes, and its records up to any torn end. It takes no lock
// and changes nothing. Its errors match [ErrJournal].
func Read(path string) (Config, []Trial, error) {
	file, err := os.Open(path)
	if err != nil {
		return Config{}, nil, journalError(path, err)
	}
	config, trials, err := readFile(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return Config{}, nil, journalError(path, err)
	}
	return config, trials, nil
}

func readFile(file *os.File) (Config, []Trial, error) {
	info, err := file.Stat()
	if err != nil {
		return Config{}, nil, err
	}
	if !info.Mode().IsRegular() {
		return Config{}, nil, errNotRegular
	}
	config, err := readHeader(file)
	if err != nil {
		return Config{}, nil, err
	}

	packing := newPacking(config.Sizes)
	length := recordLength(packing.length, config.Values)
	j := journal{file: file, first: int64(len(header(config))), length: int64(length)}
	records, err := j.countIntact(info.Size())
	if err != nil {
		return Config{}, nil, err
	}
	trials := make([]Trial, 0, records)
	err = j.read(0, records, func(r record) error {
		trial := Trial{X: packing.vector(r[:packing.length]), Values: make([]float64, config.Values)}
		r.readValues(trial.Values)
		trials = append(trials, trial)
		if err := vector.Check(trial.X, config.Sizes, config.Shape != 0); err != nil {
			return fmt.Errorf("record %d %w", len(trials), err)
		}
		return nil
	})
	return config, trials, err
}

// readHeader returns the problem whose header the file begins with.
func readHeader(file io.Reader) (Config, error) {
	const mostValues = 1 << 16
	reader := bufio.NewReader(io.LimitReader(file, longestHeader))
	var text []byte
	for range headerLines {
		line, err := reader.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return Config{}, err
		}
		text = append(text, line...)
	}
	if err := checkVersion(text); err != nil {
		return Config{}, err
	}

	var c Config
	rest := bytes.NewBuffer(text)
	_, err := fmt.Fscanf(rest, magic+"1\nname %q\nshape %d\nvalues %d\nsizes [", &c.Name, &c.Shape, &c.Values)
	list, _, _ := strings.Cut(rest.String(), "]")
	for field := range strings.FieldsSeq(list) {
		size, _ := strconv.Atoi(field) // a bad one gives 0
		c.Sizes = append(c.Sizes, size)
	}
	badSize := slices.ContainsFunc(c.Sizes, func(size int) bool { return size < 1 })
	inRange := c.Values >= 1 && c.Values <= mostValues && !badSize
	if err != nil || !inRange || !bytes.Equal(text, header(c)) {
		return Config{}, errDamagedHeader
	}
	return c, nil
}
