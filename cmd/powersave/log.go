package main

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

// reminder is how often a decisionLog repeats what is still so.
const reminder = 10 * time.Minute

// A decisionLog logs every action. It logs a hold when the reason changes, and an error
// when it is new, since those come again every period.
type decisionLog struct {
	log *slog.Logger

	since time.Time // when the two below were last cleared
	hold  string
	seen  map[string]bool
}

func newDecisionLog(log *slog.Logger) *decisionLog {
	return &decisionLog{log: log, since: time.Now(), seen: map[string]bool{}}
}

func (l *decisionLog) observe(d loadmodel.Decision, err error) {
	if time.Since(l.since) >= reminder {
		l.since = time.Now()
		l.hold = ""
		clear(l.seen)
	}
	if l.isNews(d) {
		l.log.LogAttrs(context.Background(), slog.LevelInfo, d.Action.String(), attributes(d)...)
	}
	if err != nil && l.isFirst(err.Error()) {
		l.log.Warn("problem", "error", err)
	}
}

func (l *decisionLog) isNews(d loadmodel.Decision) bool {
	previous := l.hold
	switch {
	case d.Reason == 0: // nothing was decided, and the next hold shows that the trouble has passed
		l.hold = ""
		return false
	case d.Action == loadmodel.Hold:
		l.hold = d.String()
		return l.hold != previous
	}
	l.hold = ""
	return true
}

func (l *decisionLog) isFirst(text string) bool {
	first := !l.seen[text]
	l.seen[text] = true
	return first
}

func attributes(d loadmodel.Decision) []slog.Attr {
	var attrs []slog.Attr
	if d.Node != "" {
		attrs = append(attrs, slog.String("node", d.Node))
	}
	attrs = append(attrs, slog.String("reason", d.Reason.String()))
	if d.Job != "" {
		attrs = append(attrs, slog.String("job", d.Job))
	}
	if d.Sampled > 0 {
		attrs = append(attrs, slog.Float64("load", math.Round(1000*d.Load)/1000), slog.Int("sampled", d.Sampled))
	}
	return attrs
}

// some sorts names, and returns as many as suit a line of the log.
func some(names []string) []string {
	slices.Sort(names)
	if len(names) > 20 {
		return append(names[:20:20], "...")
	}
	return names
}
