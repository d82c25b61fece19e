package slurm

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestStatesAndOrders(t *testing.T) {
	const up, down, refused = "NodeName=n State=POWER_UP", "NodeName=n State=POWER_DOWN", "refused"
	type outcome struct {
		state                   loadmodel.State
		onHold, onSleep, onWake string
	}
	leftAlone := outcome{0, "", refused, refused}
	for _, test := range []struct {
		state, reason string
		want          outcome
	}{
		{"idle", "", outcome{active, "", down, ""}},
		{"idle", "an old reason", outcome{active, "", refused, ""}},
		{"idle+planned", "", outcome{active, "", refused, ""}},
		{"idle+completing", "", outcome{active, "", refused, ""}},
		{"mixed", "", outcome{active, "", refused, ""}},
		{"mixed+power_down", "", outcome{active, "", refused, ""}},
		{"idle+power_down", "", outcome{draining, "", "", ""}},
		{"idle+powering_down", "", outcome{asleep, "", "", ""}},
		{"idle+cloud+powered_down", "", outcome{asleep, "", "", up}},
		{"idle+power_up+powered_down", "", outcome{waking, "", refused, ""}},
		{"mixed+powered_down", "", outcome{waking, "", refused, ""}},
		{"allocated+not_responding+powering_up", "", outcome{waking, "", refused, ""}},

		// The marks of earlier versions.
		{"allocated+drain+power_down", "metasched", outcome{draining, "", "", refused}},
		{"idle+drain+power_down", "metasched", outcome{draining, "", "", ""}},
		{"idle+powering_down", "metasched", outcome{asleep, "", "", ""}},
		{"idle+powered_down", "metasched", outcome{asleep, "", "", up}},
		{"idle+power_down+not_responding", "metasched: waking", outcome{waking, "", refused, ""}},
		{"idle+powering_down", "metasched: waking", outcome{waking, "", refused, ""}},
		{"idle+powered_down", "metasched: waking", outcome{waking, up, up + refused, up}},
		{"idle+power_up+powered_down", "metasched: waking", outcome{waking, "", refused, ""}},
		{"idle+drain", "metasched", leftAlone},
		{"idle+drain+powered_down", "metasched", leftAlone},
		{"down+powered_down", "metasched", leftAlone},
		{"idle+maintenance+powered_down", "metasched", leftAlone},

		{"idle+powered_down", "metasched broke it", leftAlone},
		{"idle+power_down", "fan", leftAlone},
		{"allocated+drain+power_down", "POWER_DOWN_ASAP", leftAlone},
		{"idle+not_responding", "", leftAlone},
		{"idle+reserved", "", leftAlone},
		{"idle+fail", "", leftAlone},
		{"mixed+reboot_requested", "", leftAlone},
		{"idle+a_flag_of_the_future", "", leftAlone},
		{"unknown", "", leftAlone},
	} {
		var got outcome
		for action, result := range map[loadmodel.Action]*string{
			loadmodel.Hold: &got.onHold, loadmodel.Sleep: &got.onSleep, loadmodel.Wake: &got.onWake,
		} {
			s := &standIn{nodes: []record{{"NodeList": "n", "StateComplete": test.state, "Reason": test.reason}}}
			synctest.Test(t, func(t *testing.T) {
				d := s.drive(t)
				got.state = d.states()["n"]
				err := d.try(action, "n")
				*result = strings.Join(s.updates, "; ")
				if err != nil {
					*result += refused
				}
			})
		}
		assert.Equal(t, test.want, got, "%s, with reason %q", test.state, test.reason)
	}
}

func TestANodeWithASuspendedJobStaysAwake(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n", "AllocMem": "100"}}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		assert.Equal(t, []string{"n"}, d.keptAwake())
		require.EqualError(t, d.try(loadmodel.Sleep, "n"), `slurm: will not sleep node "n": it has a job`)
	})
}

func TestASleepReadsTheSiteAgain(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "a"}, {"NodeList": "b"}}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		require.Empty(t, d.leftAlone())
		s.config = "SuspendExcNodes = a\n"
		s.reservations = reservationLine(time.Now().Add(time.Minute), "b")
		err := d.try(loadmodel.Sleep, "a", "b")
		require.ErrorContains(t, err, `will not sleep node "a": it is in SuspendExcNodes`)
		require.ErrorContains(t, err, `will not sleep node "b": it is in a reservation`)
		assert.Empty(t, s.updates)
	})
}

func TestADeferredWakeYieldsToAnOperator(t *testing.T) {
	s := &standIn{nodes: []record{
		{"NodeList": "a", "StateComplete": "idle+power_down"}, {"NodeList": "b", "StateComplete": "idle+powering_down"},
	}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		d.must(loadmodel.Wake, "a", "b")
		assert.Equal(t, states{"a": waking, "b": waking}, d.hold())
		s.set("a", "idle+powered_down", "")
		s.set("b", "idle+drain+powered_down", "fan")
		assert.Equal(t, states{"a": waking}, d.hold())
		assert.Equal(t, []string{"NodeName=a State=POWER_UP"}, s.updates)
	})
}

func TestOnlyADrainThatTheOrderLiftedIsRestored(t *testing.T) {
	type sight struct{ state, reason string }
	for name, test := range map[string]struct {
		sights   []sight
		restored bool
	}{
		"lifted":           {[]sight{{"mixed+drain+power_down", "fan"}, {"idle+powering_down", "fan"}}, true},
		"lifted unseen":    {[]sight{{"idle+powered_down", "fan"}}, true},
		"not drained":      {[]sight{{"idle+powering_down", ""}}, false},
		"resumed":          {[]sight{{"mixed+drain+power_down", "fan"}, {"idle+powering_down", ""}}, false},
		"drained late":     {[]sight{{"idle+drain+powering_down", "fan"}}, false},
		"failed":           {[]sight{{"idle+fail+powering_down", "fan"}}, false},
		"given a job":      {[]sight{{"mixed+powered_down", "fan"}}, false},
		"not yet lifted":   {[]sight{{"idle+power_down", "fan"}}, false},
		"a later shutdown": {[]sight{{"idle+powered_down", ""}, {"idle+powering_down", "fan"}}, false},
	} {
		s := &standIn{nodes: []record{{"NodeList": "n"}}}
		s.onUpdate = func() error {
			s.set("n", "mixed+power_down", "") // a job has just landed
			return nil
		}
		synctest.Test(t, func(t *testing.T) {
			d := s.drive(t)
			d.must(loadmodel.Sleep, "n")
			for _, seen := range test.sights {
				s.set("n", seen.state, seen.reason)
				d.hold()
			}
			want := []string{"NodeName=n State=POWER_DOWN"}
			if test.restored {
				want = append(want, `NodeName=n State=DRAIN Reason="fan"`)
			}
			assert.Equal(t, want, s.updates, name)
		})
	}
}

func TestANewControllerFollowsOrdersThatMayBeItsOwn(t *testing.T) {
	s := &standIn{nodes: []record{
		{"NodeList": "plain", "StateComplete": "mixed+power_down"},
		{"NodeList": "marked", "StateComplete": "mixed+drain+power_down", "Reason": "metasched"},
		{"NodeList": "operators", "StateComplete": "mixed+drain+power_down", "Reason": "fan"},
	}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		d.hold()
		for _, name := range []string{"plain", "marked", "operators"} {
			s.set(name, "idle+powering_down", "fan")
		}
		d.hold()
		want := []string{`NodeName=plain State=DRAIN Reason="fan"`, `NodeName=marked State=DRAIN Reason="fan"`}
		assert.Equal(t, want, s.updates)
	})
}

func TestADrainIsRestoredEvenIfTheControllerIsStopping(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n"}}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		ctx, stop := context.WithCancel(t.Context())
		s.onUpdate = func() error {
			stop()
			s.set("n", "idle+powering_down", "fan")
			return nil
		}
		require.NoError(t, d.Apply(ctx, loadmodel.Decision{Action: loadmodel.Sleep, Node: "n"}))
		assert.Equal(t, []string{"NodeName=n State=POWER_DOWN", `NodeName=n State=DRAIN Reason="fan"`}, s.updates)
	})
}

func TestAReasonThatAWakeClearedIsRestoredWhileTheDrainLasts(t *testing.T) {
	for laterState, want := range map[string][]string{
		"idle+drain+powering_up": {"NodeName=n State=POWER_UP", `NodeName=n Reason="fan"`},
		"idle+powering_up":       {"NodeName=n State=POWER_UP"},
	} {
		s := &standIn{nodes: []record{{"NodeList": "n", "StateComplete": "idle+powered_down"}}}
		s.onUpdate = func() error {
			s.set("n", "idle+drain+power_up+powered_down", "fan")
			return nil
		}
		synctest.Test(t, func(t *testing.T) {
			d := s.drive(t)
			start := time.Now()
			d.must(loadmodel.Wake, "n")
			assert.Equal(t, followUpLimit, time.Since(start), "ResumeRate holds the order up")
			s.set("n", laterState, "")
			d.hold()
			assert.Equal(t, want, s.updates)
		})
	}
}

func TestADeletedNodeDoesNotHoldUpTheRest(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "a"}, {"NodeList": "b"}, {"NodeList": "c"}}}
	s.onUpdate = func() error {
		s.nodes = []record{{"NodeList": "a", "StateComplete": "idle+powering_down"}, {"NodeList": "c"}}
		s.onUpdate = nil
		return errors.New("Invalid node name specified")
	}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		err := d.try(loadmodel.Sleep, "a", "b", "c")
		require.EqualError(t, err, `slurm: will not sleep node "b": sinfo does not list it`)
		assert.Equal(t, "NodeName=c State=POWER_DOWN", s.updates[1])

		s.onUpdate = func() error { return errors.New("Invalid user id") }
		require.EqualError(t, d.try(loadmodel.Sleep, "c"), "slurm: State=POWER_DOWN of c: Invalid user id")
		require.ErrorIs(t, d.try(7, "c"), loadmodel.ErrInvalid)
	})
}
