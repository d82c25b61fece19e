package slurmsim

import (
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel"
)

func (s *simulation) savePower() error {
	if s.policy.SuspendTime > 0 {
		s.suspendIdleNodes()
	}
	if s.policy.Refill {
		s.refillSpares()
	}
	if s.controller != nil {
		return s.control()
	}
	return nil
}

// suspendIdleNodes is Slurm's own saving, which exempts the first idle nodes.
func (s *simulation) suspendIdleNodes() {
	exempt := s.policy.Spare
	for _, n := range s.nodes {
		switch {
		case !n.idle():
		case exempt > 0:
			exempt--
		case s.now-n.idleSince >= s.policy.SuspendTime:
			s.powerDown(n)
		}
	}
}

func (s *simulation) refillSpares() {
	missing := s.policy.Spare
	for _, n := range s.nodes {
		if n.allocated == 0 && (n.power == up || n.power == booting) {
			missing--
		}
	}
	for _, n := range s.nodes {
		if missing > 0 && n.power == off {
			s.powerUp(n)
			missing--
		}
	}
}

// control runs a period of the controller.
func (s *simulation) control() error {
	decisions, err := s.controller.Decide(s.observation())
	for _, d := range decisions {
		if d.Action == loadmodel.Hold {
			continue
		}
		n := s.nodes[slices.IndexFunc(s.nodes, func(n *node) bool { return n.name == d.Node })]
		switch {
		case d.Action == loadmodel.Sleep:
			s.powerDown(n)
		case n.power == poweringDown:
			n.recalled = true
		default:
			s.powerUp(n)
		}
	}
	return err
}

// observation is what package slurm would report.
func (s *simulation) observation() loadmodel.Observation {
	states := [...]loadmodel.State{
		up: loadmodel.Active, booting: loadmodel.Waking, off: loadmodel.Asleep, poweringDown: loadmodel.Asleep,
	}
	o := loadmodel.Observation{Time: time.Unix(0, 0).Add(s.now), QueueKnown: true}
	for _, n := range s.nodes {
		state := states[n.power]
		if n.recalled {
			state = loadmodel.Waking
		}
		o.Nodes = append(o.Nodes, loadmodel.Node{
			Name:      n.name,
			State:     state,
			KeepAwake: n.allocated > 0,
			Capacity:  loadmodel.Resources{CPU: CoresPerNode},
		})
		if n.power == up || n.power == booting {
			share := float64(n.allocated) / CoresPerNode
			usage := loadmodel.Usage{CPU: share, Memory: share}
			o.Samples = append(o.Samples, loadmodel.Sample{Node: n.name, Time: o.Time, Usage: usage})
		}
	}
	for _, job := range s.pending {
		demand := loadmodel.Resources{CPU: float64(job.Cores)}
		o.Waiting = append(o.Waiting, loadmodel.Job{Nodes: job.Nodes, Demand: demand})
	}
	return o
}
