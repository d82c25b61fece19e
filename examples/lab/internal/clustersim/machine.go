package clustersim

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/dispatch"
)

// A machine is a worker during a run.
type machine struct {
	*Worker
	index   int
	up      bool
	crashes *rand.Rand
	used    map[string]int // slots, by pool
	running []*running
	updated time.Duration // when the running attempts' progress was last counted
	version int           // outdates the event for the next end of an attempt
}

type running struct {
	dispatch.Attempt
	stage *stage
	left  float64 // the seconds until it ends, if it ran alone
	fails bool
}

func (m *machine) hasRoom(pool string) bool {
	if pool == MapPool {
		return m.used[pool] < m.MapSlots
	}
	return m.used[pool] < m.ReduceSlots
}

// boot starts a machine. After a short repair the master may not have missed it yet.
func (s *simulation) boot(m *machine) error {
	lost, err := s.master.Leave(s.now(), m.Name)
	if err != nil && !errors.Is(err, dispatch.ErrUnknownNode) {
		return err
	}
	s.takeBack(lost)
	m.up = true
	if s.cluster.Uptime > 0 {
		s.after(seconds(m.crashes.ExpFloat64()*s.cluster.Uptime.Seconds()), func() error { return s.crash(m) })
	}
	return s.master.Join(s.now(), m.node())
}

// crash tells the master nothing.
func (s *simulation) crash(m *machine) error {
	s.progress(m)
	m.up, m.running = false, nil
	m.version++
	clear(m.used)
	s.after(seconds(m.crashes.ExpFloat64()*s.cluster.Repair.Seconds()), func() error { return s.boot(m) })
	return nil
}

func (s *simulation) beat(m *machine) error {
	s.after(Heartbeat, func() error { return s.beat(m) })
	if !m.up {
		return nil
	}
	if err := s.master.Heartbeat(s.now(), m.Name, m.resources()); err != nil {
		return err
	}
	return s.fill([]*machine{m})
}

// offer lets a machine that has just reported pull, if there is one. Unless the cluster
// is polled, newly queued tasks wake all the others too.
func (s *simulation) offer(from *machine) error {
	everyone := s.news && !s.cluster.Polled
	s.news = false
	var free []*machine
	for _, m := range s.machines {
		if (m == from || everyone) && s.wants(m) {
			free = append(free, m)
		}
	}
	s.offers.Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
	return s.fill(free)
}

func (s *simulation) enqueue(pool string, tasks int) {
	s.queued[pool] += tasks
	s.news = true
}

// wants spares the master the pulls that cannot succeed.
func (s *simulation) wants(m *machine) bool {
	return m.up && (s.queued[MapPool] > 0 && m.hasRoom(MapPool) || s.queued[ReducePool] > 0 && m.hasRoom(ReducePool))
}

// fill lets the machines pull in turn, a task at a time, until none gets one.
func (s *simulation) fill(machines []*machine) error {
	for again := true; again; {
		again = false
		for _, m := range machines {
			if !s.wants(m) {
				continue
			}
			attempt, ok, err := s.master.Pull(s.now(), m.Name)
			if ok {
				again, err = true, s.start(m, attempt)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *simulation) start(m *machine, a dispatch.Attempt) error {
	st := s.stages[a.Job]
	if st == nil || st.taken[a.Task] || !m.hasRoom(st.pool) {
		return fmt.Errorf("%s got task %d of %s, which is not queued or has no slot", m.Name, a.Task, a.Job)
	}
	st.taken[a.Task] = true
	st.tries[a.Task]++
	s.queued[st.pool]--

	luck := rand.New(rand.NewPCG(st.luck, uint64(a.Task)<<32|uint64(st.tries[a.Task])))
	r := &running{Attempt: a, stage: st}
	r.left = st.work * st.sizes[a.Task] * m.pace(&s.jobs[st.job].Type) * logNormal(luck, s.cluster.TaskNoise)
	if input := st.tasks[a.Task].Input; !slices.Contains(input.Nodes, m.Name) {
		r.left += float64(input.Size) / (m.Network * typicalBandwidth * m.Efficiency)
		if st.pool == MapPool {
			s.results[st.job].Remote++
		}
	}
	rate := m.FailureRate
	if s.degraded(m) {
		r.left, rate = 3*r.left, rate+1.0/300
	}
	if failure := luck.ExpFloat64() / rate; failure < r.left {
		r.left, r.fails = failure, true
	}
	s.progress(m)
	m.used[st.pool]++
	m.running = append(m.running, r)
	s.awaitEnd(m)
	return nil
}

// degraded reports whether a machine is in a bad spell, which holds for the attempts that start in it.
func (s *simulation) degraded(m *machine) bool {
	const spell = 10 * time.Minute
	workers := len(s.machines)
	count := int((s.clock + spell*time.Duration(m.index)/time.Duration(workers)) / spell)
	return s.cluster.Degraded > 0 && stream(s.seed, forSpells, count*workers+m.index).Float64() < s.cluster.Degraded
}

// progress brings m's attempts up to the present. It must precede any change to them.
func (s *simulation) progress(m *machine) {
	elapsed := (s.clock - m.updated).Seconds()
	done := elapsed / m.slowdown(len(m.running))
	for _, r := range m.running {
		r.left -= done
	}
	s.busy += elapsed * float64(len(m.running))
	m.updated = s.clock
}

// awaitEnd schedules the next end of an attempt on m, in place of any other.
func (s *simulation) awaitEnd(m *machine) {
	m.version++
	if len(m.running) == 0 {
		return
	}
	version := m.version
	next := slices.MinFunc(m.running, func(a, b *running) int { return cmp.Compare(a.left, b.left) })
	s.after(seconds(max(next.left, 0)*m.slowdown(len(m.running))), func() error {
		if m.version != version {
			return nil
		}
		s.progress(m)
		m.used[next.stage.pool]--
		m.running = slices.DeleteFunc(m.running, func(r *running) bool { return r == next })
		s.awaitEnd(m)
		if err := s.report(next); err != nil {
			return err
		}
		return s.offer(m)
	})
}
