package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/metasched/metasched/cmd/metasched/internal/report"
	"github.com/metasched/metasched/schedule/chart"
	"github.com/metasched/metasched/schedule/workflow/instance"
)

// errWrite matches the error of a run that has a plan, but could not write all that was asked for.
var errWrite = errors.New("could not write")

// checkOutputs finds, before any search, a picture that could not be written or that would overwrite another file
// of this run. It changes no file.
func (c *config) checkOutputs(std streams) error {
	input, _ := instance.SplitPath(c.file)
	inUse := filesInUse(std, input, c.nodesFile)
	for _, path := range []string{c.svg, c.trace} {
		if path == "" {
			continue
		}
		if path == "-" {
			return errors.New("a picture cannot go to standard output, which has the plan; name a file")
		}
		info, created, err := probe(path)
		if err != nil {
			return fmt.Errorf("%w a picture: %w", errWrite, err)
		}
		if created {
			defer os.Remove(path) //nolint:errcheck // an empty file does no harm
		}
		for _, other := range inUse {
			if info.Mode().IsRegular() && os.SameFile(info, other) {
				return fmt.Errorf("a picture would overwrite %s, which is an input or another output; name another file", path)
			}
		}
		inUse = append(inUse, info)
	}
	return nil
}

// filesInUse describes the files behind the standard streams and some paths, as far as there are any.
func filesInUse(std streams, paths ...string) []fs.FileInfo {
	var inUse []fs.FileInfo
	add := func(info fs.FileInfo, err error) {
		if err == nil {
			inUse = append(inUse, info)
		}
	}
	for _, path := range paths {
		add(os.Stat(path))
	}
	if file, ok := std.in.(*os.File); ok {
		add(file.Stat())
	}
	if file, ok := std.out.(*os.File); ok {
		add(file.Stat())
	}
	return inUse
}

// probe opens a path for writing, and closes it again. It creates the file if there is none.
func probe(path string) (info fs.FileInfo, created bool, err error) {
	info, err = os.Stat(path)
	if err == nil && info.Mode()&fs.ModeNamedPipe != 0 { // whose reader would take the closing for the end
		return info, false, nil
	}
	_, err = os.Lstat(path)
	created = errors.Is(err, fs.ErrNotExist)

	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, false, err
	}
	info, err = file.Stat()
	return info, created, errors.Join(err, file.Close())
}

// write writes all that it can. The pictures come first, since a reader such as head may end the program.
func (c *config) write(r result, stdout io.Writer) error {
	writePlan := r.WriteTable
	switch {
	case c.json:
		writePlan = r.WriteJSON
	case c.csv:
		writePlan = r.WriteCSV
	}
	err := errors.Join(writePicture(c.svg, r.drawSVG), writePicture(c.trace, r.drawTrace), writePlan(stdout))
	if err != nil {
		return fmt.Errorf("%w all the output: %w", errWrite, err)
	}
	return nil
}

// writePicture does nothing if the path is "". It leaves an old file as it is if the picture cannot be drawn.
func writePicture(path string, draw func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var picture bytes.Buffer
	if err := draw(&picture); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, picture.Bytes(), 0o666)
}

// withTimeline returns the result with the pictures of a timeline, which is made only if one is asked for.
func (r result) withTimeline(timeline func() (chart.Timeline, error)) result {
	drawer := func(write func(chart.Timeline, io.Writer) error) func(io.Writer) error {
		return func(w io.Writer) error {
			t, err := timeline()
			if err != nil {
				return err
			}
			return write(t, w)
		}
	}
	r.drawSVG = drawer(chart.Timeline.WriteSVG)
	r.drawTrace = drawer(chart.Timeline.WriteTrace)
	return r
}

// dated puts dates on a timeline's axis, if the plan starts at a date.
func dated(timeline chart.Timeline, times report.Times) chart.Timeline {
	if !times.Start.IsZero() {
		timeline.FormatTime = times.Moment
	}
	return timeline
}
