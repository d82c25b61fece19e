// Package etc reads, writes and generates matrices of expected times to
// compute: how long each task takes on each node.
//
//	m, err := etc.ReadFile("times.csv", etc.ReadOptions{})
//	// m.Times[task][node] is a time, or +Inf where the task cannot run.
//
// # Forms
//
// [Read] tells four forms apart by their content:
//
//   - A line "tasks nodes", perhaps with a third number that is ignored, then a
//     time per line, task by task. The public benchmark instances use it.
//   - The same without the first line. [ReadOptions.Nodes] gives the node count.
//   - The form of Fanjul-Peyro and Ruiz: a line "tasks nodes 1", a line "nodes",
//     then for each task a line of "node time" pairs, from node 0.
//   - A table with a row per task and a column per node, or with
//     [ReadOptions.Transpose] the other way round. The first row may name the
//     columns. A column of text, wherever it stands, holds names or notes.
//
// A table may be as a spreadsheet saved it or a person typed it: with commas,
// semicolons, tabs or spaces, decimal commas, any line ends, a byte-order mark,
// blank rows and a title. An empty cell, "-" or "inf" means that the task cannot
// run on the node.
//
// # Errors
//
// A damaged file gives an [ErrFormat] with the line and the cause. A file with
// two readings, such as one whose only fractions look like 1,234, gives an
// [ErrAmbiguous] that names the field of [ReadOptions] to set.
//
// # Making instances
//
// [Generate] draws an instance of any of the twelve classes of Braun et al.
// from a seed, and [Write] saves a matrix without loss.
//
// All functions are safe for concurrent use.
package etc
