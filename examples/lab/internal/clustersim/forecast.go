package clustersim

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

// A forecast is what the greedy master learns.
type forecast struct {
	best  dispatch.Hardware
	load  map[string]float64 // the share of each pool's slots that there is work for
	kinds map[string]*paces
}

type paces struct {
	fleet mean // on a host with the best hardware
	hosts map[*host]*mean
}

// A mean is exponentially weighted, once it has enough samples.
type mean struct{ value, samples float64 }

func (m *mean) add(x, weight float64) {
	m.samples++
	m.value += max(weight, 1/m.samples) * (x - m.value)
}

type record struct {
	failures, exposure float64
	crowded            float64 // the integral of the host's crowding, up to at
	at                 time.Time
}

func newForecast() forecast {
	return forecast{load: map[string]float64{}, kinds: map[string]*paces{}}
}

func (f *forecast) survey(hosts []*host) {
	for _, h := range hosts {
		r := h.Hardware
		f.best = dispatch.Hardware{
			CPU: max(f.best.CPU, r.CPU), Memory: max(f.best.Memory, r.Memory),
			Disk: max(f.best.Disk, r.Disk), Bandwidth: max(f.best.Bandwidth, r.Bandwidth),
		}
	}
}

func (f *forecast) paces(kind string) *paces {
	if f.kinds[kind] == nil {
		f.kinds[kind] = &paces{fleet: mean{value: 1}, hosts: map[*host]*mean{}}
	}
	return f.kinds[kind]
}

// terms are a host's figures for the tasks of one stage.
type terms struct {
	host                        *host
	pace, crowding, failureRate float64
}

func (f *forecast) terms(w *waiting, h *host) terms {
	p := f.paces(w.Kind)
	t := terms{host: h, failureRate: h.failures / (h.exposure + 100)} // so that one early failure damns nobody
	if own := p.hosts[h]; own != nil {
		t.pace = own.value
	} else {
		t.pace = p.fleet.value / h.Hardware.Pheromone(f.best, w.Weights)
	}
	slots := h.Pools[w.Pool]
	inPool := slots - h.free(w.Pool)
	sharing := max(float64(min(inPool+1, slots)), float64(slots)*f.load[w.Pool])
	t.crowding = h.crowding(sharing + float64(len(h.running)-inPool))
	return t
}

func (h *host) crowding(running float64) float64 { return max(running/float64(h.Cores), 1) }

func (h *host) holds(it *item) bool { return slices.Contains(it.Input.Nodes, h.Name) }

func (h *host) transfer(w *waiting, local bool) float64 {
	if local {
		return 0
	}
	return float64(w.Tasks[0].Input.Size) / h.Hardware.Bandwidth
}

func (t *terms) time(w *waiting, local bool) float64 {
	return (w.Tasks[0].Duration.Seconds()*t.pace + t.host.transfer(w, local)) * t.crowding
}

// expected includes the time lost if every failure makes the task start again.
func (t *terms) expected(w *waiting, local bool) float64 {
	time := t.time(w, local)
	if risk := min(t.failureRate*time, 10); risk > 0 {
		return time * math.Expm1(risk) / risk
	}
	return time
}

// count brings a host's record up to now. It must precede a change to what the host runs.
func (h *host) count(now time.Time) *record {
	if len(h.running) > 0 {
		h.crowded += now.Sub(h.at).Seconds() * h.crowding(float64(len(h.running)))
	}
	h.at = now
	return &h.record
}

func (f *forecast) started(now time.Time, p *placed) {
	t := f.terms(p.stage, p.host)
	p.attempt.Predicted = seconds(t.time(p.stage, p.host.holds(p.item)))
	p.crowded = p.host.count(now).crowded
}

func (f *forecast) learn(now time.Time, p *placed, succeeded bool) {
	r, elapsed := p.host.count(now), now.Sub(p.began).Seconds()
	crowded := r.crowded - p.crowded
	r.exposure += elapsed
	if !succeeded {
		r.failures++
		return
	}
	alone := elapsed * elapsed / crowded
	observed := max(alone-p.host.transfer(p.stage, p.host.holds(p.item)), alone/10) / p.Duration.Seconds()
	paces, fitness := f.paces(p.stage.Kind), p.host.Hardware.Pheromone(f.best, p.stage.Weights)
	paces.fleet.add(observed*fitness, 0.025)
	if paces.hosts[p.host] == nil {
		paces.hosts[p.host] = &mean{value: paces.fleet.value / fitness, samples: 1}
	}
	paces.hosts[p.host].add(observed, 0.2)
}
