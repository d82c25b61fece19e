package slurm

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func TestAShortSuspendTimeHasItsWayUntilAJobStarts(t *testing.T) {
	s := &standIn{nodes: []record{
		{"NodeList": "spare"}, {"NodeList": "busy", "StateComplete": "mixed", "CPUsState": "2/6/0/8"},
		{"NodeList": "sleeper", "StateComplete": "idle+powered_down"},
		{"NodeList": "apart", "StateComplete": "idle+powered_down", "PartitionName": "other"},
	}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		d.hold()
		s.set("spare", "idle+powering_down", "")
		assert.Equal(t, states{"busy": active, "apart": asleep}, d.hold())
		assert.Equal(t, map[string]string{"spare": withheldReason, "sleeper": withheldReason}, d.leftAlone())

		s.nodes[1]["CPUsState"] = "1/7/0/8"
		assert.Len(t, d.hold(), 2)
		s.nodes[1]["CPUsState"] = "2/6/0/8"
		assert.Len(t, d.hold(), 4)
	})
}

func TestTheControllersOwnSleepWithholdsNothing(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n"}}}
	s.onUpdate = func() error {
		s.set("n", "idle+powering_down", "")
		return nil
	}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		d.must(loadmodel.Sleep, "n")
		assert.Equal(t, states{"n": asleep}, d.hold())
	})
}

// The controller wants one node of an idle cluster awake for a day, and Slurm keeps suspending it.
func TestPowerCyclesOfASpareAreBounded(t *testing.T) {
	const bootTime = 2*time.Minute + time.Second
	for suspendTime, want := range map[time.Duration]int{time.Second: 1, 10 * time.Minute: 1, time.Hour: 24} {
		s := &standIn{nodes: []record{
			{"NodeList": "a", "StateComplete": "idle+powered_down"},
			{"NodeList": "b", "StateComplete": "idle+powered_down"},
		}}
		synctest.Test(t, func(t *testing.T) {
			d := s.drive(t)
			bootedAt := map[string]time.Time{}
			d.run = func(ctx context.Context, argv ...string) (string, error) {
				if argv[1] == "update" {
					bootedAt[strings.TrimPrefix(argv[2], "NodeName=")] = time.Now().Add(bootTime)
				}
				for name, at := range bootedAt {
					switch idle := time.Since(at); {
					case idle < 0:
						s.set(name, "idle+not_responding+powering_up", "")
					case idle <= suspendTime:
						s.set(name, "idle", "")
					default:
						s.set(name, "idle+powered_down", "")
					}
				}
				return s.run(ctx, argv...)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 24*time.Hour)
			defer cancel()
			loop := loadmodel.Loop{Source: d, Actuator: d, Settings: loadmodel.Settings{MinAwake: 1}}
			require.ErrorIs(t, loop.Run(ctx), context.DeadlineExceeded)
			assert.Len(t, s.updates, want, "with a SuspendTime of %v", suspendTime)
		})
	}
}
