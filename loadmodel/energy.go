package loadmodel

import (
	"cmp"
	"time"
)

// PowerModel is what one node draws, in watts. The zero value is the paper's
// node, with 5 W added for sleep: sleeping saves nothing unless it draws less
// than idling.
type PowerModel struct {
	_ [0]func()

	// Idle is the paper's Pmin, drawn awake with no work. Nil means 50.
	Idle *float64
	// Full is the paper's Pmax, drawn at full use, at least Idle. 0 means 300.
	Full float64
	// Asleep is drawn while asleep. Nil means 5.
	Asleep *float64
	// Waking is drawn while waking. Nil means the same as Idle.
	Waking *float64
}

// Watts is the power of a node in the given state. An active or draining node
// draws Idle + (Full − Idle)·utilization, with utilization from 0 to 1.
func (m PowerModel) Watts(state State, utilization float64) (float64, error) {
	w := m.filled()
	if err := cmp.Or(w.check(""), checkFraction("utilization", utilization)); err != nil {
		return 0, err
	}
	switch state {
	case Active, Draining:
		return w.at(utilization), nil
	case Asleep:
		return w.asleep, nil
	case Waking:
		return w.waking, nil
	default:
		return 0, invalid("state is %v, want %s", state, validStates)
	}
}

// wattage is a PowerModel with its defaults filled in.
type wattage struct{ idle, full, asleep, waking float64 }

func (m *PowerModel) filled() wattage {
	idle := valueOr(m.Idle, 50)
	return wattage{idle, cmp.Or(m.Full, 300), valueOr(m.Asleep, 5), valueOr(m.Waking, idle)}
}

func (w wattage) at(utilization float64) float64 { return w.idle + (w.full-w.idle)*utilization }

func (w wattage) valid() bool {
	return isAmount(w.idle) && isAmount(w.full) && isAmount(w.asleep) && isAmount(w.waking) && w.full >= w.idle
}

// check puts the owner after each field's name.
func (w wattage) check(owner string) error {
	if w.valid() {
		return nil
	}
	return cmp.Or(
		checkNonNegative("Idle"+owner, w.idle),
		checkNonNegative("Full"+owner, w.full),
		checkNonNegative("Asleep"+owner, w.asleep),
		checkNonNegative("Waking"+owner, w.waking),
		invalid("Full%s is %v, want at least Idle, which is %v", owner, w.full, w.idle),
	)
}

// Joules is [PowerModel.Watts] held for a time d. For an active node it is the
// paper's equation 6.
func (m PowerModel) Joules(state State, utilization float64, d time.Duration) (float64, error) {
	watts, err := m.Watts(state, utilization)
	if err := cmp.Or(err, checkDuration("the duration", d)); err != nil {
		return 0, err
	}
	return watts * d.Seconds(), nil
}

// Meter adds up the energy of any number of nodes. The zero value is ready to
// use. A Meter is not safe for concurrent use.
type Meter struct {
	_ [0]func()

	// Model prices each call of Add. The zero value is described at [PowerModel].
	Model PowerModel

	joules float64
	// A Duration would overflow after 11 days of 10,000 nodes.
	hours [Waking + 1]float64
}

// Add records that one node spent a time d in a state, at a mean utilization.
// An error leaves the meter unchanged.
func (m *Meter) Add(state State, utilization float64, d time.Duration) error {
	joules, err := m.Model.Joules(state, utilization, d)
	if err != nil {
		return err
	}
	m.joules += joules
	m.hours[state] += d.Hours()
	return nil
}

// Joules is the energy so far. A kilowatt-hour is 3.6e6 joules.
func (m *Meter) Joules() float64 { return m.joules }

// NodeHours is the time recorded in a state, summed over the nodes.
func (m *Meter) NodeHours(state State) float64 {
	if !state.valid() {
		return 0
	}
	return m.hours[state]
}
