package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/schedule/place"
)

// A Place is the report of metasched place.
type Place struct {
	Problem place.Problem
	Plan    place.Plan
}

func (r Place) tasks() names { return names{"task", r.Plan.TaskNames} }
func (r Place) nodes() names { return names{"node", r.Plan.NodeNames} }

func (r Place) unplaced() []unplaced {
	list := []unplaced{}
	for _, u := range r.Plan.Unplaced {
		list = append(list, unplaced{Task: u.Task, Name: r.tasks().of(u.Task), Reason: u.String()})
	}
	return list
}

// A move takes a task from one node to another, all by index.
type move struct {
	Task int    `json:"task"`
	Name string `json:"name"`
	From int    `json:"from"`
	To   int    `json:"to"`
	Wave int    `json:"wave"`
}

func (r Place) moves() []move {
	list := []move{}
	for _, m := range r.Plan.Moves {
		list = append(list, move{Task: m.Task, Name: r.tasks().of(m.Task), From: m.From, To: m.To, Wave: m.Wave})
	}
	return list
}

func inWords(violations []place.Violation) []string {
	words := []string{}
	for _, v := range violations {
		words = append(words, v.String())
	}
	return words
}

// WriteJSON writes lists in the order of the input.
func (r Place) WriteJSON(w io.Writer) error {
	devices := make([][]int, len(r.Plan.Devices))
	for i, cards := range r.Plan.Devices {
		devices[i] = orEmpty(cards)
	}
	return writeJSON(w, struct {
		Tasks      []string   `json:"tasks"`
		Nodes      []string   `json:"nodes"`
		Assignment []int      `json:"assignment"` // -1 for a task that is left out
		Devices    [][]int    `json:"devices"`
		Moves      []move     `json:"moves"`
		Unplaced   []unplaced `json:"unplaced"`
		Violations []string   `json:"violations"`
		Unmet      []string   `json:"unmet"`
		NodesUsed  int        `json:"nodes_used"`
		Objective  float64    `json:"objective"`
		Bound      float64    `json:"bound"` // on the objective
		search
	}{
		Tasks:      r.tasks().all(),
		Nodes:      r.nodes().all(),
		Assignment: orEmpty(r.Plan.Assignment),
		Devices:    devices,
		Moves:      r.moves(),
		Unplaced:   r.unplaced(),
		Violations: inWords(r.Plan.Violations),
		Unmet:      inWords(r.Plan.Unmet),
		NodesUsed:  r.Plan.NodesUsed,
		Objective:  r.Plan.Objective,
		Bound:      r.Plan.Bound,
		search:     searchOf(r.Plan.Gap(), r.Plan.Stats),
	})
}

func (r Place) columns(text func(string) string) []column {
	return []column{
		{"task", func(i int) string { return text(r.tasks().of(i)) }},
		{"node", func(i int) string { return text(r.nodes().of(r.Plan.Assignment[i])) }},
	}
}

func (r Place) cardsColumn() column {
	return column{"cards", func(i int) string { return strings.Trim(fmt.Sprint(r.Plan.Devices[i]), "[]") }}
}

// WriteCSV writes a row for each task.
func (r Place) WriteCSV(w io.Writer) error {
	reasons := reasonsByTask(r.unplaced())
	from, wave := map[int]string{}, map[int]string{}
	for _, m := range r.Plan.Moves {
		from[m.Task] = r.nodes().of(m.From)
		wave[m.Task] = strconv.Itoa(m.Wave)
	}
	columns := append(r.columns(asText),
		r.cardsColumn(),
		column{"from", func(i int) string { return asText(from[i]) }},
		column{"wave", func(i int) string { return wave[i] }},
		column{"unplaced", func(i int) string { return asText(reasons[i]) }},
	)
	return writeCSV(w, columns, len(r.Plan.Assignment))
}

// WriteTable writes the tasks node by node, the moves, what is wrong or left out, and the plan's figures.
func (r Place) WriteTable(w io.Writer) error {
	plan := r.Plan
	placed := slices.DeleteFunc(indices(len(plan.Assignment)), func(i int) bool { return plan.Assignment[i] < 0 })
	slices.SortStableFunc(placed, func(a, b int) int { return plan.Assignment[a] - plan.Assignment[b] })
	gpusPlaced, gpusAsked := r.gpus()
	columns := r.columns(Printable)
	if gpusAsked > 0 {
		columns = append(columns, r.cardsColumn())
	}
	out := bufio.NewWriter(w)
	writeTable(out, columns, placed)
	fmt.Fprintln(out)

	writeLines(out, r.moves(), func(m move) string {
		return fmt.Sprintf("wave %d: move %s from %s to %s", m.Wave, m.Name, r.nodes().of(m.From), r.nodes().of(m.To))
	})
	writeLines(out, plan.Violations, func(v place.Violation) string { return "still wrong: " + v.String() })
	writeLines(out, plan.Unmet, func(v place.Violation) string { return "soft: " + v.String() })
	writeUnplaced(out, r.unplaced())
	if gpusAsked > 0 {
		fmt.Fprintf(out, "%.2f of %.2f GPUs placed\n", gpusPlaced, gpusAsked)
	}

	quality := fmt.Sprintf("gap %.3f%%", 100*plan.Gap())
	if len(plan.Violations) > 0 {
		quality = "not fully repaired"
	}
	fmt.Fprintf(out, "%d of %d tasks on %d of %d nodes, objective %.6g, lower bound %.6g, %s\n",
		len(placed), len(plan.Assignment), plan.NodesUsed, len(plan.NodeNames), plan.Objective, plan.Bound, quality)
	fmt.Fprintln(out, searchOf(plan.Gap(), plan.Stats))
	return out.Flush()
}

// gpus returns how many cards the tasks that are placed need, and how many all need.
func (r Place) gpus() (placed, asked float64) {
	const wholeCard = 1000
	for i, t := range r.Problem.Tasks {
		cards := float64(t.Devices.Count) * float64(cmp.Or(t.Devices.Share, wholeCard)) / wholeCard
		asked += cards
		if r.Plan.Assignment[i] >= 0 {
			placed += cards
		}
	}
	return placed, asked
}
