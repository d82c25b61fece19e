package stored

import (
	"cmp"
	"slices"
)

// migrateVersion1 fills in what version 1 lacks. It kept no waiting times, so all waits begin at the time of the save.
func migrateVersion1(s *State) {
	for k := range s.Jobs {
		j := &s.Jobs[k]
		j.State.ReadyAt = s.Clock.Now
		j.State.Since = s.Clock.Now
		j.State.WaitTicket = j.State.Ticket
		for i := range j.Tasks {
			t := &j.Tasks[i]
			t.ReadyAt = max(t.FailedAt, t.LostAt)
			t.FirstSetback = t.ReadyAt
			t.LostOn = make([]uint64, t.Losses) // no node has the serial 0
		}

		// A gang kept the rest of its reservations when it lost one.
		reserved := 0
		for _, r := range j.Reservations {
			reserved += r.State
		}
		if j.State.Gang && reserved != j.Queued {
			j.Reservations = nil
		}
	}

	s.Workflows = linkedJobs(s.Jobs)

	// Tenants that had started nothing shared the ticket 0.
	slices.SortStableFunc(s.Tenants, func(a, b Tenant) int { return cmp.Compare(a.State.Served, b.State.Served) })
	for k := range s.Tenants {
		s.Tickets++
		s.Tenants[k].State.Served = s.Tickets
	}
}

// linkedJobs returns the sets of active jobs that wait for each other, marked so that they are ranked at once.
func linkedJobs(jobs []Job) (workflows []Workflow) {
	const active = 1
	unvisited := map[uint64]bool{}
	for _, j := range jobs {
		unvisited[j.State.Serial] = j.State.State == active
	}
	links := map[uint64][]uint64{}
	for _, j := range jobs {
		for _, child := range j.Children {
			parent := j.State.Serial
			links[parent] = append(links[parent], child)
			links[child] = append(links[child], parent)
		}
	}
	for _, j := range jobs {
		var members []uint64
		for next := []uint64{j.State.Serial}; len(next) > 0; next = next[1:] {
			if serial := next[0]; unvisited[serial] {
				unvisited[serial] = false
				members = append(members, serial)
				next = append(next, links[serial]...)
			}
		}
		if len(members) > 1 {
			workflows = append(workflows, Workflow{Jobs: members, Size: len(members), Changes: len(members)})
		}
	}
	return workflows
}
