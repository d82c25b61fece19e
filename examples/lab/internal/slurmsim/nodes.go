package slurmsim

import (
	"fmt"
	"time"
)

type powerState int

const (
	up powerState = iota
	booting
	off
	poweringDown
)

type node struct {
	name      string
	power     powerState
	until     time.Duration // when it has booted or powered down
	idleSince time.Duration
	allocated int  // cores
	recalled  bool // it is to boot once it has powered down
}

func newNode(index int, power powerState) *node {
	return &node{name: fmt.Sprintf("n%04d", index), power: power}
}

func (n *node) idle() bool { return n.power == up && n.allocated == 0 }

func (s *simulation) powerUp(n *node) {
	if n.power != off {
		return
	}
	n.power = booting
	n.until = s.now + s.cluster.Boot
	if s.now >= s.warmUp {
		s.boots++
	}
}

func (s *simulation) powerDown(n *node) {
	n.power = poweringDown
	n.until = s.now + powerDownTime
}

func (s *simulation) endTransitions() {
	for _, n := range s.nodes {
		switch {
		case n.until > s.now:
		case n.power == booting:
			n.power = up
			n.idleSince = s.now
		case n.power == poweringDown:
			n.power = off
			if n.recalled {
				n.recalled = false
				s.powerUp(n)
			}
		}
	}
}
