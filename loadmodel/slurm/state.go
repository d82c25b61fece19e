package slurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/metasched/metasched/loadmodel"
)

// Earlier versions of this package left these Reasons on nodes. They are read, and never written.
const (
	sleepMark = "metasched"         // on a node that was ordered to drain and then power down
	wakeMark  = "metasched: waking" // on a node that is to wake once it has powered down
)

// ordinaryWords lists the words of StateComplete that an operator, a fault or a reservation does not
// cause alone. A node with any other, such as one that a later Slurm adds, is left alone.
var ordinaryWords = []string{
	"idle", "mixed", "allocated", "completing", "planned", "cloud", "dynamic", "dynamic_future", "dynamic_norm",
	"drain", "not_responding", "power_down", "powering_down", "powered_down", "power_up", "powering_up",
}

// is reports whether a word is the node's base state or one of its flags. The flags power_down and power_up
// are orders that Slurm has yet to carry out.
func (n *node) is(word string) bool { return slices.Contains(n.state, word) }

func (n *node) marked() bool { return n.reason == sleepMark || n.reason == wakeMark }

func (n *node) hasOperatorReason() bool { return n.reason != "" && !n.marked() }

func (n *node) outOfService() bool { return n.is("drain") || n.is("fail") || n.is("down") }

func (n *node) off() bool { return n.is("powering_down") || n.is("powered_down") }

// hasJob is also true of a node whose job is suspended, which leaves it idle but holds its memory.
func (n *node) hasJob() bool { return !n.is("idle") || n.is("completing") || n.allocated.Memory > 0 }

// stopping is true of a node that is off, or that Slurm is about to power down.
func (n *node) stopping() bool { return n.off() || n.is("power_down") && !n.hasJob() }

// starting is true of a node that is booting, or that Slurm is about to power up for an order or a job.
func (n *node) starting() bool {
	return n.is("power_up") || n.is("powering_up") || n.is("powered_down") && !n.is("idle")
}

// canPowerUp is true of a node that would obey POWER_UP. Slurm ignores it until SuspendTimeout is over.
func (n *node) canPowerUp() bool { return n.is("powered_down") && !n.starting() }

// keepAwakeReason says why an active node must not be ordered to power down. It may be "".
func (n *node) keepAwakeReason() string {
	switch {
	case n.hasJob(): // the order cannot be taken back, however long the job runs
		return "it has a job"
	case n.is("planned"):
		return "Slurm has planned a job on it"
	case n.hasOperatorReason(): // it would then pass for a node whose drain was lifted
		return n.describe()
	}
	return ""
}

// classify returns the node's state, or 0 if it is not the controller's to count or command.
func (n *node) classify() loadmodel.State {
	unusual := slices.ContainsFunc(n.state, func(word string) bool { return !slices.Contains(ordinaryWords, word) })
	switch {
	case unusual:
		return 0
	case n.is("drain") && n.is("power_down") && n.reason == sleepMark:
		return loadmodel.Draining
	case n.is("drain"):
		return 0
	case n.starting():
		return loadmodel.Waking
	case n.stopping() && n.hasOperatorReason():
		return 0
	case n.off():
		return loadmodel.Asleep
	case n.stopping():
		return loadmodel.Draining
	case n.is("not_responding"):
		return 0
	}
	return loadmodel.Active
}

func (n *node) describe() string {
	text := "its state is " + strings.Join(n.state, "+")
	if n.reason != "" {
		text += fmt.Sprintf(", with reason %q", n.reason)
	}
	return text
}
