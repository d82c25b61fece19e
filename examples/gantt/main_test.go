package main

import (
	"bytes"
	"encoding/xml"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func texts(t *testing.T, svg []byte) []string {
	t.Helper()
	var picture struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &picture))
	return picture.Texts
}

func TestBothPlansAreDrawn(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(t.Context(), &out))
	const titles, nodes, busySlots, tasks = 1, 3, 1, 12
	assert.Len(t, texts(t, out.Bytes()), 2*(titles+nodes+busySlots+tasks))
}

func TestANameStaysText(t *testing.T) {
	c := chart{longest: time.Second, rows: 1}
	c.bar(1, 0, time.Second, "gray", "<b>&")
	assert.Equal(t, []string{"<b>&"}, texts(t, []byte(c.svg())))
}
