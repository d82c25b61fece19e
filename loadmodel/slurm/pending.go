package slurm

import "github.com/metasched/metasched/loadmodel"

// pendingOrders follows the orders that Slurm has yet to carry out.
//
// scontrol has no conditional update, so an operator may drain a node that has such an order. Slurm lifts
// the drain when it carries out a POWER_DOWN, and leaves the reason. Slurm 22.05 clears the reason when it
// carries out a POWER_UP, and leaves the drain. What is lost is put back.
type pendingOrders struct {
	powerDowns    map[string]bool
	powerUps      map[string]string // to the reason of a drain that has been seen since the order, or ""
	deferredWakes map[string]bool   // the nodes that were woken before they had powered down
}

func newPendingOrders() pendingOrders {
	return pendingOrders{map[string]bool{}, map[string]string{}, map[string]bool{}}
}

// adopt takes over the orders to power down that an earlier controller may have given.
func (p *pendingOrders) adopt(inv *inventory) {
	for _, n := range inv.nodes {
		if n.is("power_down") && !n.hasOperatorReason() {
			p.powerDowns[n.name] = true
		}
	}
}

// update forgets the orders that need no more attention.
func (p *pendingOrders) update(v *view) {
	next := newPendingOrders()
	for _, n := range v.nodes {
		if p.powerDowns[n.name] && n.is("power_down") || p.lostDrain(n) {
			next.powerDowns[n.name] = true
		}

		reason, poweringUp := p.powerUps[n.name]
		if poweringUp && n.is("power_up") {
			next.powerUps[n.name] = n.reason
		} else if p.lostReason(n) {
			next.powerUps[n.name] = reason
		}

		state := v.states[n.name]
		woken := p.deferredWakes[n.name] || n.reason == wakeMark
		if woken && (state == loadmodel.Asleep || state == loadmodel.Draining) {
			next.deferredWakes[n.name] = true
		}
	}
	*p = next
}

// lostDrain is true of a node that an operator drained before Slurm powered it down for the controller.
// It is false once the node has been given a job, which a drain would now end.
func (p *pendingOrders) lostDrain(n *node) bool {
	return p.powerDowns[n.name] && n.off() && n.hasOperatorReason() && !n.outOfService() && n.is("idle")
}

// lostReason is true of a node that an operator drained before Slurm powered it up for the controller.
func (p *pendingOrders) lostReason(n *node) bool {
	return p.powerUps[n.name] != "" && n.outOfService() && n.reason == ""
}

// repairs returns the updates that put back what Slurm has dropped of operators' drains.
func (p *pendingOrders) repairs(v *view) []update {
	var updates []update
	for _, n := range v.nodes {
		switch {
		case p.lostDrain(n):
			updates = append(updates, update{[]string{n.name}, []string{"State=DRAIN", reasonSetting(n.reason)}})
		case p.lostReason(n):
			updates = append(updates, update{[]string{n.name}, []string{reasonSetting(p.powerUps[n.name])}})
		}
	}
	return updates
}

// reasonSetting quotes a reason, since scontrol strips one pair of quotes.
func reasonSetting(reason string) string { return `Reason="` + reason + `"` }

// dueWakes returns the nodes whose deferred wake Slurm would now obey.
func (p *pendingOrders) dueWakes(v *view) []string {
	var names []string
	for _, n := range v.nodes {
		if p.deferredWakes[n.name] && n.canPowerUp() {
			names = append(names, n.name)
		}
	}
	return names
}
