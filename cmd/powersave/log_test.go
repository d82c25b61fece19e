package main

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/loadmodel"
)

func TestDecisionLogDoesNotRepeatItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		l := newDecisionLog(slog.New(slog.NewTextHandler(&out, nil)))
		cooling, inBand := loadmodel.Decision{Reason: loadmodel.CoolingDown}, loadmodel.Decision{Reason: loadmodel.LoadInBand}
		trouble := errors.New("no answer")
		for range 2 {
			l.observe(cooling, trouble)
			l.observe(cooling, trouble)
			l.observe(loadmodel.Decision{Action: loadmodel.Sleep, Node: "n1", Reason: loadmodel.LoadLow}, nil)
		}
		l.observe(cooling, nil)
		l.observe(inBand, nil)
		time.Sleep(reminder - time.Second)
		l.observe(inBand, trouble)
		time.Sleep(time.Second)
		l.observe(inBand, trouble)

		var messages []string
		for line := range strings.Lines(out.String()) {
			messages = append(messages, strings.TrimPrefix(strings.Fields(line)[2], "msg="))
		}
		assert.Equal(t, "hold problem sleep hold sleep hold hold hold problem", strings.Join(messages, " "))
	})
}

func TestDecisionLogNamesTheJob(t *testing.T) {
	var out strings.Builder
	d := loadmodel.Decision{Action: loadmodel.Wake, Node: "n4", Reason: loadmodel.JobWaiting, Job: "7", Sampled: 3, Load: 0.12345}
	newDecisionLog(slog.New(slog.NewJSONHandler(&out, nil))).observe(d, nil)
	assert.Contains(t, out.String(), `"msg":"wake","node":"n4","reason":"a job is waiting","job":"7","load":0.123,"sampled":3}`)
}
