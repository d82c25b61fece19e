package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
)

// calendars holds the calendar that each task follows on each node. The search and the check both rest on it.
//
// That calendar joins the periods of the node and of the task's shared resources. Tasks that demand the same resources
// with periods, and that may all pause or all not, form a group. Group 0 has no such resources, and does not pause.
type calendars struct {
	problem *Problem
	from    int64 // before which no period matters

	// These are nil if the problem has no periods.
	groups [][]int                // by task and mode
	byNode [][]*calendar.Calendar // by node and group; nodes with the same periods share a row
}

// A calendarGroup describes one group of tasks.
type calendarGroup struct {
	resources []string
	pausable  bool
}

// newCalendars takes a problem whose fields are in range.
func newCalendars(p *Problem) (*calendars, error) {
	c := &calendars{problem: p, from: int64(p.Now)}
	hasPeriods := func(n Node) bool { return len(n.Unavailable) > 0 }
	if len(p.Unavailable) == 0 && !slices.ContainsFunc(p.Nodes, hasPeriods) {
		return c, nil
	}

	for i := range p.Tasks {
		if t := &p.Tasks[i]; t.Pausable && t.Begun != nil && t.Begun.Finish == nil {
			c.from = min(c.from, int64(t.Begun.Start))
		}
	}

	groups := c.groupTasks()
	rows := map[string][]*calendar.Calendar{}
	for j, n := range p.nodesOrOne() {
		key := fmt.Sprint(convertPeriods(n.Unavailable))
		if rows[key] == nil {
			row, err := c.newRow(n.Unavailable, groups)
			if err != nil && len(p.Nodes) == 0 {
				return nil, metasched.Invalidf("workflow: %w", err)
			}
			if err != nil {
				return nil, metasched.Invalidf("workflow: %s: %w", p.describeNode(j), err)
			}
			rows[key] = row
		}
		c.byNode = append(c.byNode, rows[key])
	}
	return c, nil
}

// groupTasks gives each mode of each task its group, and returns the groups.
func (c *calendars) groupTasks() []calendarGroup {
	groups := []calendarGroup{{}}
	numbers := map[string]int{groups[0].key(): 0}
	c.groups = make([][]int, len(c.problem.Tasks))
	for i := range c.groups {
		t := &c.problem.Tasks[i]
		for mode := range t.modeCount() {
			group := calendarGroup{resources: c.resourcesWithPeriods(t, mode), pausable: t.Pausable}
			number := intern(numbers, group.key())
			if number == len(groups) {
				groups = append(groups, group)
			}
			c.groups[i] = append(c.groups[i], number)
		}
	}
	return groups
}

func (g calendarGroup) key() string {
	if g.resources == nil && !g.pausable {
		return ""
	}
	return fmt.Sprintf("%t %q", g.pausable, g.resources)
}

// resourcesWithPeriods lists, in order, the shared resources with periods that a task demands in a mode.
func (c *calendars) resourcesWithPeriods(t *Task, mode int) []string {
	if len(c.problem.Unavailable) == 0 {
		return nil
	}
	demand := t.demand(mode)
	var resources []string
	for _, resource := range slices.Sorted(maps.Keys(demand)) {
		if demand[resource] > 0 && len(c.problem.Unavailable[resource]) > 0 {
			resources = append(resources, resource)
		}
	}
	return resources
}

// newRow returns the calendar of each group on a node with the given periods.
func (c *calendars) newRow(unavailable []Period, groups []calendarGroup) ([]*calendar.Calendar, error) {
	row := make([]*calendar.Calendar, len(groups))
	for k, group := range groups {
		periods := convertPeriods(unavailable)
		for _, resource := range group.resources {
			periods = append(periods, convertPeriods(c.problem.Unavailable[resource])...)
		}

		joint, err := calendar.New(periods, c.from)
		if err != nil && group.resources != nil {
			return nil, fmt.Errorf("with Problem.Unavailable of %s, %w", strings.Join(group.resources, " and "), err)
		}
		if err != nil {
			return nil, err
		}

		row[k] = joint
		if group.pausable {
			row[k] = joint.Pausing()
		}
	}
	return row, nil
}

func convertPeriods(periods []Period) []calendar.Period {
	converted := make([]calendar.Period, len(periods))
	for k, p := range periods {
		converted[k] = calendar.Period{Start: int64(p.Start), End: int64(p.End), Every: int64(p.Every)}
	}
	return converted
}

// group returns the group of task i in a mode.
func (c *calendars) group(i, mode int) int {
	if c.groups == nil {
		return 0
	}
	return c.groups[i][mode]
}

// onNode returns the calendar of each group on node j.
func (c *calendars) onNode(j int) []*calendar.Calendar {
	if c.byNode == nil {
		return nil
	}
	return c.byNode[j]
}

// of returns the calendar that task i follows in a mode on node j.
func (c *calendars) of(i, mode, j int) *calendar.Calendar {
	if c.byNode == nil {
		return nil
	}
	return c.byNode[j][c.groups[i][mode]]
}

// ofResource returns the calendar of a shared resource that some task demands. That is part of a joint calendar, and
// so it is valid.
func (c *calendars) ofResource(resource string) *calendar.Calendar {
	own, _ := calendar.New(convertPeriods(c.problem.Unavailable[resource]), c.from)
	return own
}
