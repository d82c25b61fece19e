package cell

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var english = Notation{Usual: '.'}

func TestNumbersShowTheirOwnMark(t *testing.T) {
	for text, want := range map[string]float64{
		"90": 90, "1.5": 1.5, "1,5": 1.5, ".5": 0.5, "0,125": 0.125, "1234,567": 1234.567, "1.2E+04": 12000, "-3": -3,
		"1,234.5": 1234.5, "1.234,5": 1234.5, "1,234,567": 1234567, "1.234.567": 1234567, "1 234,5": 1234.5,
		"1'234": 1234,
	} {
		got, err := Notation{}.Number(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", ".", "-", "1,2,3", "1 2", "inf", "NaN", "0x10", "1_000", "1e999", "5%"} {
		assert.False(t, IsNumber(text), text)
	}
}

func TestANumberWithTwoReadingsNeedsANotation(t *testing.T) {
	_, err := english.Number("1,234")
	require.ErrorIs(t, err, ErrTwoReadings)
	_, err = Notation{Usual: ','}.Duration("1.234 h", 0)
	require.ErrorIs(t, err, ErrTwoReadings)

	for notation, want := range map[Notation]float64{{Usual: ','}: 1.234, {Decimal: ','}: 1.234, {Decimal: '.'}: 1234} {
		got, err := notation.Number("1,234")
		require.NoError(t, err)
		assert.Equal(t, want, got, notation)
	}
}

func TestDurations(t *testing.T) {
	for _, c := range []struct {
		text       string
		unit, want time.Duration
	}{
		{"90", 0, 90 * time.Second},
		{"1,5", 0, 1500 * time.Millisecond},
		{"1.5", time.Hour, 90 * time.Minute},
		{"2m", time.Hour, 2 * time.Minute},
		{"2 Min.", 0, 2 * time.Minute},
		{"1h30m", 0, 90 * time.Minute},
		{"1 hour, 30 minutes", 0, 90 * time.Minute},
		{"250ms", 0, 250 * time.Millisecond},
		{"3d", 0, 72 * time.Hour},
		{"-5m", 0, -5 * time.Minute},
		{"0:01:30", time.Hour, 90 * time.Second},
		{"36:00:00.5", 0, 36*time.Hour + 500*time.Millisecond},
		{"1:30", time.Hour, 90 * time.Minute},
		{"1:30", time.Minute, 90 * time.Second},
		{"0 days 00:01:30", 0, 90 * time.Second}, // as pandas writes it
		{"1 day, 2:00:00", 0, 26 * time.Hour},    // as Python does
	} {
		got, err := english.Duration(c.text, c.unit)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, got, c.text)
	}
}

func TestBadDurationsSayWhatToWrite(t *testing.T) {
	for text, want := range map[string]string{
		"1:30":     "write 1h30m or 1m30s",
		"1h30":     "want a duration",
		"2 months": "want a duration",
		"2-3h":     "want a duration",
		"1h-5m":    "want a duration",
		"0:75:00":  "want a duration",
		"":         "want a duration",
		"1e30":     "at most 36 years",
	} {
		_, err := english.Duration(text, 0)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestDates(t *testing.T) {
	day := time.Date(2027, time.March, 5, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"2027-03-05": 0, "2027/3/5": 0, "05.03.2027": 0, "5 Mar 2027": 0, "Mar 5, 2027": 0,
		"2027-03-05 17:00": 17 * time.Hour, "2027-03-05T17:00:30": 17*time.Hour + 30*time.Second,
	} {
		assert.True(t, IsDate(text), text)
		date, hasTime, err := Date(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, date.Sub(day), text)
		assert.Equal(t, want > 0, hasTime, text)
	}
	assert.True(t, IsDate("05/03/2027"))
	_, _, err := Date("05/03/2027")
	assert.ErrorContains(t, err, "year first")
}

func TestAmounts(t *testing.T) {
	for text, want := range map[string]Amount{
		"2": {2, ""}, "500m": {0.5, ""}, "2 cores": {2, ""}, "4 GB": {4e9, "bytes"}, "512Mi": {512 << 20, "bytes"},
		"128M": {128e6, "bytes"}, "3 kW": {3, "kw"},
	} {
		got, err := english.Amount(text, "")
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"-1", "lots", "2-4", "50%"} {
		_, err := english.Amount(text, "")
		assert.ErrorContains(t, err, "want an amount", text)
	}
}
