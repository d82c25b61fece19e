// Package progress draws the progress bar of the lab's programs.
package progress

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A Bar counts finished steps. It is safe for concurrent use, and draws only when it
// is called, so that it takes no time from a measurement. A bar that cannot be drawn
// is no reason to stop the work, so it reports no errors.
type Bar struct {
	bar *progressbar.ProgressBar
}

// New returns a bar of so many steps, drawn on w.
func New(w io.Writer, title string, steps int) Bar {
	return Bar{progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(title),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(250*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

// Step counts one step.
func (b Bar) Step() { _ = b.bar.Add(1) }

// Close removes the bar.
func (b Bar) Close() { _ = b.bar.Finish() }
