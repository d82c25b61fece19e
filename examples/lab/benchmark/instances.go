package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

// An instance is a problem that is loaded only while it is in use, so that it does not
// count in the memory of the others.
type instance struct {
	perNode int // the tasks for each node, in the sweep; otherwise 0

	set, name string // the set is its folder or its family
	load      func() (schedule.Problem, error)
	record
}

func (s *settings) instances() ([]instance, error) {
	var files []string
	for _, path := range s.paths {
		found, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	known, err := readRecords(s.records)
	if err != nil {
		return nil, err
	}

	var all []instance
	for _, file := range files {
		set := filepath.Base(filepath.Dir(file))
		in := instance{set: set, name: set + "/" + filepath.Base(file), record: known.of(file)}
		in.load = func() (schedule.Problem, error) { return readProblem(file) }
		// A bad file should stop the run now, and not after an hour.
		if _, err := in.load(); err != nil {
			return nil, err
		}
		all = append(all, in)
	}
	if s.records != "" && !slices.ContainsFunc(all, func(in instance) bool { return in.record != record{} }) {
		return nil, fmt.Errorf("%s has a record for none of the instances", s.records)
	}
	for _, spec := range s.families {
		generated, err := generate(spec, s.familySeed, s.draws)
		if err != nil {
			return nil, err
		}
		all = append(all, generated...)
	}
	return all, nil
}

// filesAt returns the absolute path of a file, or those of a folder's visible files.
func filesAt(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		if strings.HasPrefix(path, "-") {
			return nil, fmt.Errorf("%s comes after a file or folder: put the flags first", path)
		}
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, e := range entries {
		if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no files", path)
	}
	return files, nil
}

func readProblem(path string) (schedule.Problem, error) {
	m, err := etc.ReadFile(path, etc.ReadOptions{})
	if err != nil {
		return schedule.Problem{}, err
	}
	for i, row := range m.Times {
		if math.IsInf(slices.Min(row), 1) {
			return schedule.Problem{}, fmt.Errorf("%s: task %d can run on no node", path, i)
		}
	}
	p, err := schedule.FromMatrix(m.Times, time.Second)
	if err != nil {
		return p, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}
