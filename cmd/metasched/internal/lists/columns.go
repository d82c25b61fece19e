package lists

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/metasched/metasched/internal/cell"
)

// A field is what a column means.
type field int

const (
	unknownField field = iota
	nameField
	idField
	countField
	resourceField // a task's demand or a node's capacity
	labelField    // one label, whose key is in the heading
	labelsField   // labels written as key=value

	durationField
	timeOnNodeField // a column of a table of times
	afterField
	beforeField
	dueField
	deadlineField
	releaseField
	weightField
	priorityField
	kindField
	pinField
	currentField
	groupField
	apartField
	spreadField

	speedField
	slotsField
	kindsField
	costField
	closedField
	drainField
)

// A vocabulary holds the field of each heading, in the form that fold gives.
type vocabulary map[string]field

func newVocabulary(spellings map[field]string) vocabulary {
	v := vocabulary{}
	for f, list := range spellings {
		for heading := range strings.SplitSeq(list, ", ") {
			v[fold(heading)] = f
		}
	}
	return v
}

var taskHeadings = newVocabulary(map[field]string{
	nameField: "task, tasks, name, job, jobs, task name, job name, activity, activity name, step, " +
		"service, service name, pod, vm, item",
	idField:    "id, #, no, nr, number, task id, job id, activity id",
	countField: "replicas, count, copies, instances, quantity, qty",
	durationField: "duration, durations, dur, time, run time, running time, processing time, execution time, " +
		"estimate, estimated time, estimated duration, task duration, length, effort",
	afterField: "after, depends on, depends, dependency, dependencies, deps, predecessor, predecessors, pred, preds, " +
		"immediate predecessors, prerequisite, prerequisites, parents, waits for, blocked by, needs, requires, " +
		"run after, start after, preceded by, follows, comes after, waits on, dependent on, prereq, prereqs, upstream",
	beforeField:   "before, successor, successors, immediate successors, blocks, precedes, followed by, downstream",
	dueField:      "due, due date, due time, due by, due at",
	deadlineField: "deadline, hard deadline, latest finish, finish by",
	releaseField:  "release, release time, release date, earliest start, not before, ready, ready time, arrival",
	weightField:   "weight, due weight, value",
	priorityField: "priority, prio",
	kindField:     "kind, type, task type, skill",
	pinField:      "pin, pinned to, node, machine, host, run on",
	currentField:  "current, current node, current nodes, current host, running on",
	groupField:    "group, app",
	apartField:    "apart, replicas apart, keep apart, anti affinity",
	spreadField:   "spread, spread over, spread across",
	labelsField:   "labels, node labels, selector, node selector",
	labelField:    "zone, rack, region",
})

var nodeHeadings = newVocabulary(map[field]string{
	nameField:   "node, nodes, name, node name, machine, machines, host, host name, server, worker, person, sn",
	idField:     "id, #, no, nr, number, node id",
	countField:  "count, copies, instances, quantity, qty",
	speedField:  "speed, speed factor, relative speed",
	slotsField:  "slots, concurrency",
	kindsField:  "kinds, kind, accepts, skills",
	costField:   "cost, price",
	closedField: "closed, cordoned",
	drainField:  "drain",
	labelsField: "labels",
	labelField:  "zone, rack, region",
})

// gpu is the resource that package place counts in cards.
const gpu = "gpu"

// commonResources holds the resources that need no prefix in a heading, by their spellings.
var commonResources = map[string]string{
	"cpu": "cpu", "cpus": "cpu", "cores": "cpu", "cpucores": "cpu", "vcpu": "cpu", "vcpus": "cpu",
	"memory": "memory", "mem": "memory", "ram": "memory",
	"gpu": gpu, "gpus": gpu,
	"disk": "disk", "storage": "disk",
}

// resourceName returns the one name under which the spellings of a resource are matched.
func resourceName(spelling string) string {
	if name, ok := commonResources[fold(spelling)]; ok {
		return name
	}
	return strings.Join(words(spelling), " ")
}

// A column is a heading and its meaning.
type column struct {
	index   int
	heading string
	field   field
	key     string // the name of a resource, or the key of a label
	unit    string // in lower case; "" if the heading names none
}

var (
	bracketedUnit = regexp.MustCompile(`^(.+?) *[(\[] *(?:in )?([^)\]]*?)\.? *[)\]]$`)
	prefixedKey   = regexp.MustCompile(`^(?i)(demand|capacity|resource|label) *: *(.+)$`)
)

// columnOf reads a heading such as "Depends on", "Duration (min)", "memory_gb" or "demand:licence".
func (v vocabulary) columnOf(heading string) column {
	c := column{heading: heading}
	title := heading
	if match := bracketedUnit.FindStringSubmatch(heading); match != nil {
		title, c.unit = match[1], strings.ToLower(match[2])
	}
	if match := prefixedKey.FindStringSubmatch(title); match != nil {
		if strings.EqualFold(match[1], "label") {
			c.field, c.key = labelField, match[2]
		} else {
			c.field, c.key = resourceField, resourceName(match[2])
		}
		return c
	}

	c.field, c.key = v.lookUp(title), resourceName(title)
	if c.field == unknownField && c.unit == "" {
		return v.withLastWordAsUnit(c)
	}
	return c
}

func (v vocabulary) lookUp(title string) field {
	if _, ok := commonResources[fold(title)]; ok {
		return resourceField
	}
	return v[fold(title)]
}

// withLastWordAsUnit reads a heading such as "time in hours", "memory_gb" or just "minutes". It returns any other
// column as it is.
func (v vocabulary) withLastWordAsUnit(c column) column {
	all := words(c.heading)
	if len(all) == 0 {
		return c
	}
	unit := all[len(all)-1]
	title := strings.TrimSuffix(strings.Join(all[:len(all)-1], " "), " in")
	if title == "" && len(unit) > len("min") { // a shorter word may well be a node's name
		title = "duration"
	}

	f := v.lookUp(title)
	_, isTimeUnit := cell.TimeUnit(unit)
	if (f.isTime() && isTimeUnit) || (f == resourceField && cell.IsAmountUnit(unit)) {
		c.field, c.key, c.unit = f, resourceName(title), unit
	}
	return c
}

func (v vocabulary) knows(heading string) bool { return v.columnOf(heading).field != unknownField }

func (f field) isTime() bool {
	return f == durationField || f == dueField || f == deadlineField || f == releaseField
}

func (f field) isDependency() bool { return f == afterField || f == beforeField }

// isQuantity reports whether the field's cells may have fractions.
func (f field) isQuantity() bool {
	return f.isTime() || f == timeOnNodeField || f == resourceField || f == weightField || f == speedField ||
		f == costField
}

// words returns the words of a heading, in lower case.
func words(heading string) []string {
	return strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '#'
	})
}

// fold makes "Depends On", "depends_on" and "dependsOn" the same.
func fold(heading string) string { return strings.Join(words(heading), "") }
