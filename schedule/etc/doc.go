// Package etc reads, writes and generates matrices of expected times to
// compute: how long each task takes on each node.
//
//	m, err := etc.ReadFile("times.csv", etc.ReadOptions{})
//	// m.Times[task][node] is a time, or +Inf where the task cannot run.
//
// All functions are safe for concurrent use.
//
// # Forms
//
// [Read] tells four forms apart by their content, not by the file's name:
//
//   - A line "tasks nodes", perhaps with a third number that is ignored, then a
//     time per line, task by task. The public benchmark instances use it.
//   - The same without the first line. [ReadOptions.Nodes] gives the node count.
//   - The form of Fanjul-Peyro and Ruiz: a line "tasks nodes 1", a line "nodes",
//     then for each task a line of "node time" pairs, from node 0.
//   - A table with a row per task and a column per node, with or without names.
//     Commas, semicolons, tabs, "|" or spaces separate its cells.
//
// [ReadOptions.Transpose] reads a table with a row per node. No file shows its
// own orientation, so this is never detected.
//
// # Times
//
// A time is a number of at least 0. An empty cell, "-" or "inf" means that the
// task cannot run on the node. Blank lines, rows of empty cells and titles at
// the top are skipped, so a task that can run nowhere needs a "-". Lines may end
// in any way.
//
// A file has one decimal mark, which its numbers show. If its only fractions
// look like 1.234, the separator decides. A point begins a fraction in a list
// and between commas or spaces, and a comma does so between semicolons.
//
// # Names in a table
//
// A first row of text names the nodes, and their names must differ. A single
// column with a name needs [ReadOptions.NodeNames].
//
// A column of text holds names or notes, wherever it stands. One number or "-"
// makes it a column of times, in which text is an error, unless it is headed
// "notes", "comments" or "remarks". With Transpose, the same goes for rows.
//
// The tasks' names come from the column of text that is headed "task", "job",
// "id" or "name". Without one, they come from the first column of text that has
// no gaps or repeats, or else from the first column. Other text is ignored.
//
// Numbers in the first row or column are names only if the corner cell says so.
// It does if it is one of those headings, or is like "Task/VM", or is empty and
// stands beside names.
//
// In a table with spaces between its cells, a name that holds a space needs
// quotes, and a title of as many words as there are columns is read as a header.
//
// # Errors
//
// A missing time, a short row or a cell that is not a time gives an [ErrFormat]
// with the line, and with the column of a bad cell. Two kinds of damage cannot
// be seen: a cut inside the last number, and a cut between two tasks in a file
// that gives no size.
//
// A file with two readings gives an [ErrAmbiguous], with the line and the field
// of [ReadOptions] that settles it:
//
//   - Decimal, if the only fractions are like 1,234 or 1.234 and the separator
//     does not decide.
//   - Decimal, for lines like 12,5 if Nodes is set or some line is like 12,05.
//     Otherwise such lines are two columns.
//   - Separator or Decimal, for lines like 1 200, in which a space may separate
//     cells or thousands.
//   - Separator, for names like Job 1 between spaces.
//   - Nodes, if there is no header and the first or the last column is empty.
//   - NodeNames, for a first row like 1,2,3 or step,1,2, unless the next row
//     carries on from it, as T2 does from T1 and 4,5,6 from 1,2,3.
//   - NodeNames, for a first row that gives the size of the table below it.
//   - NodeNames, for a column of numbers that is named "Total", or that is named
//     "id" and is not the first.
//   - TaskNames, for a first column that counts up over three rows or more, or
//     that mixes text and numbers.
//   - TaskNames, for a row that is named "Total", or has a name and no times.
//
// More than [MaxTimes] times or [MaxBytes] of text gives an [ErrTooLarge]. The
// size that a file claims is checked first, and memory is taken only for the
// times that are there.
//
// # Instances
//
// In the name of a public instance, such as u_c_hilo, the letter c, i or s means
// consistent, inconsistent or semi-consistent nodes. Then "hi" or "lo" gives the
// spread of the tasks, and next the spread of the nodes. [Generate] draws an
// instance of any of these twelve classes from a seed, and [Write] saves a
// matrix without loss.
//
// The public instances are not part of this module. The twelve of Braun et al.
// (512 × 16) and the larger ones of Nesmachnow (1024 × 32 and 2048 × 64) are at
// https://github.com/chgogos/hcsp, under Apache-2.0. Nesmachnow's use other
// ranges than Generate, and their semi-consistent classes sort half of the rows,
// not the even columns.
package etc
