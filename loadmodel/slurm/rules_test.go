package slurm

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/loadmodel"
)

func reservationLine(start time.Time, nodes string) string {
	const line = "ReservationName=a StartTime=%d EndTime=2 Duration=1-00:00:00 Nodes=%s NodeCnt=1\n"
	return fmt.Sprintf(line, start.Unix(), nodes)
}

func TestNodesOutOfScope(t *testing.T) {
	s := &standIn{
		nodes: []record{
			{"NodeList": "n", "StateComplete": "idle+powered_down"}, {"NodeList": "n", "PartitionName": "other"},
			{"NodeList": "apart", "PartitionName": "other"},
			{"NodeList": "closed", "Available": "inactive"}, {"NodeList": "closed", "PartitionName": "other"},
			{"NodeList": "ALL"}, {"NodeList": "r1"},
		},
		reservations: reservationLine(time.Now(), "(null)") + reservationLine(time.Now(), "r[1-2]"),
	}
	d := driver{s.cluster(Config{Partitions: []string{"main"}}), t}
	assert.Equal(t, map[string]string{
		"apart":  "it is in none of the chosen partitions",
		"closed": "its partitions are down",
		"r1":     "it is in a reservation",
		"ALL":    "scontrol would not read its name as one node's",
	}, d.leftAlone())
	assert.Equal(t, states{"n": asleep}, d.states())

	require.ErrorContains(t, d.try(loadmodel.Wake, "r1,n", "n"), `node "r1,n": sinfo does not list it`)
	assert.Equal(t, []string{"NodeName=n State=POWER_UP"}, s.updates)
}

func TestPartitionsAreThoseThatAreControlledAndStartJobs(t *testing.T) {
	s := &standIn{nodes: []record{
		{"NodeList": "n"},
		{"NodeList": "n", "PartitionName": "other", "Available": "drain"},
		{"NodeList": "n", "PartitionName": "closed", "Available": "down"},
	}}
	all := s.drive(t)
	assert.Equal(t, []string{"main", "other"}, all.nodes()[0].Partitions)
	one := driver{s.cluster(Config{Partitions: []string{"other"}}), t}
	assert.Equal(t, []string{"other"}, one.nodes()[0].Partitions)
}

func TestExemptNodesCountButGetNoOrders(t *testing.T) {
	s := &standIn{
		version: "26.05.5",
		config:  "SuspendExcNodes = k[01-10]:4\nSuspendExcParts = other\nSuspendExcStates = DOWN,dynamic_n\n",
		nodes: []record{
			{"NodeList": "k07"}, {"NodeList": "k08", "StateComplete": "idle+powered_down"},
			{"NodeList": "shared"}, {"NodeList": "shared", "PartitionName": "other"},
			{"NodeList": "dynamic", "StateComplete": "idle+dynamic_norm"},
			{"NodeList": "own"}, {"NodeList": "unshown"}, {"NodeList": "plain"},
		},
		shownNodes: "NodeName=own Extra=a SuspendTime=5\nb SuspendTime=INFINITE Comment= SuspendTime=5\n" +
			"NodeName=plain SuspendTime=600\n",
	}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		assert.Equal(t, map[string]string{
			"k07":     "it is in SuspendExcNodes",
			"k08":     "it is in SuspendExcNodes",
			"shared":  "it is in SuspendExcParts",
			"dynamic": "its state is in SuspendExcStates",
			"own":     "its SuspendTime is infinite",
			"unshown": "scontrol does not show its SuspendTime",
		}, d.leftAlone())
		exempt := []string{"dynamic", "k07", "own", "shared", "unshown"}
		assert.Equal(t, exempt, d.keptAwake())
		require.Error(t, d.try(loadmodel.Sleep, exempt...))
		require.Error(t, d.try(loadmodel.Wake, "k08"))
		assert.Empty(t, s.updates)
	})
}

func TestANodesOwnSuspendTimeIsEnough(t *testing.T) {
	s := &standIn{
		version:    "26.05.5",
		config:     "SuspendTime = INFINITE\n",
		nodes:      []record{{"NodeList": "n"}},
		shownNodes: "NodeName=n SuspendTime=600\n",
	}
	assert.Empty(t, s.drive(t).leftAlone())
}

func TestAReservationCountsOnlyOnceItIsNear(t *testing.T) {
	s := &standIn{nodes: []record{{"NodeList": "n"}}}
	synctest.Test(t, func(t *testing.T) {
		d := s.drive(t)
		s.reservations = reservationLine(time.Now().Add(61*time.Minute), "n")
		assert.Empty(t, d.leftAlone())
		time.Sleep(time.Minute)
		assert.Contains(t, d.leftAlone(), "n")
	})
}

func TestNodesRefusesWhatItCannotJudge(t *testing.T) {
	for want, s := range map[string]*standIn{
		"slurm.conf has no ResumeProgram":         {config: "ResumeProgram = (null)\n"},
		"slurm.conf has no finite SuspendTime":    {config: "SuspendTime = NONE\n"},
		`SuspendExcNodes has "logins", want name`: {config: "SuspendExcNodes = logins:2\n"},
		`SuspendExcNodes has "rack[1-2]", want`:   {config: "SuspendExcNodes = rack[1-2]\n"},
		`"ReservationName=a", want reservations`:  {reservations: "ReservationName=a"},
		`SLURM_VERSION of "next", want one`:       {version: "next"},
	} {
		d := s.drive(t)
		_, err := d.Nodes(t.Context())
		require.ErrorContains(t, err, want)
		*s = standIn{}
		assert.Empty(t, d.nodes(), "a correction shows at once")
	}
	_, err := new(standIn).cluster(Config{Partitions: []string{"mian"}}).Nodes(t.Context())
	require.EqualError(t, err, `slurm: Partitions has "mian", want one of ["main" "other"]`)
}
