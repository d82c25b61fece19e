package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	textunicode "golang.org/x/text/encoding/unicode"
)

// asCommand is the variable that makes the test binary act as the command.
const asCommand = "METASCHED_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// An outcome is all that a user sees of a run.
type outcome struct {
	code     int
	out, err string
}

func callWith(ctx context.Context, terminal bool, input string, args ...string) outcome {
	var out, err strings.Builder
	code := run(ctx, args, streams{strings.NewReader(input), &out, &err, terminal})
	return outcome{code, out.String(), err.String()}
}

// call runs a subcommand with a fixed budget.
func call(t *testing.T, input, subcommand string, args ...string) outcome {
	t.Helper()
	return callWith(t.Context(), false, input, append([]string{subcommand, "-time", "0"}, args...)...)
}

func succeed(t *testing.T, input, subcommand string, args ...string) outcome {
	t.Helper()
	o := call(t, input, subcommand, args...)
	require.Equal(t, exitOK, o.code, o.err)
	return o
}

// A printed holds the JSON fields of all subcommands, as a script would read them.
type printed struct {
	Tasks, Nodes, Violations []string
	Assignment, Node, Mode   []int
	Start, Finish, Loads     []float64
	Devices                  [][]int
	Makespan, Bound          float64
	Solver, Stop             string
	NodesUsed                int `json:"nodes_used"`

	Unplaced []struct{ Name, Reason string }
	Moves    []struct{ Task, From, To, Wave int }
	Late     []struct {
		Name string
		By   float64
	}
}

func decode(t *testing.T, text string) printed {
	t.Helper()
	var p printed
	require.NoError(t, json.Unmarshal([]byte(text), &p))
	return p
}

func planOf(t *testing.T, input, subcommand string, args ...string) printed {
	t.Helper()
	return decode(t, succeed(t, input, subcommand, append(args, "-json")...).out)
}

func tempFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestHelpAndVersion(t *testing.T) {
	for args, want := range map[string]string{
		"help":          "metasched workflow [flags] FILE",
		"help help":     "metasched workflow [flags] FILE",
		"solve -h":      "-solver method",
		"help workflow": "-shared resources",
		"place --help":  "-chart file",
		"-version":      "metasched ",
	} {
		o := callWith(t.Context(), false, "", strings.Fields(args)...)
		assert.Equal(t, exitOK, o.code, args)
		assert.Contains(t, o.out, want)
	}
	assert.Equal(t, outcome{code: exitBadInput, err: usage}, callWith(t.Context(), false, ""))
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"plan -":                                     `the subcommand is "plan"`,
		"solve":                                      "want one FILE",
		"solve a.csv b.csv":                          "want one FILE",
		"solve -solver magic -":                      "want one of aco,",
		"solve -fast -":                              "not defined: -fast",
		"solve -time -1s -":                          "-time is -1s",
		"solve -separator ab -":                      "want one character",
		"solve -json -csv -":                         "want one",
		"solve missing.csv":                          "missing.csv",
		"solve testdata":                             "testdata",
		"solve -":                                    "set -nodes",
		"solve -nodes four -":                        "-nodes is a count or a file",
		"solve -slots 2 testdata/render.csv":         "leave out -slots",
		"workflow -speeds 1,0 -":                     `it has "0"`,
		"workflow -slots 0 -":                        "-slots",
		"workflow -nodes 2 -speeds 1 -":              "want one",
		"workflow -nodes 2000000 testdata/tasks.csv": "want at most 100000",
		"workflow -slots 2 testdata/tasks.csv":       "needs -nodes",
		"workflow ../../go.mod":                      "read as a benchmark's instance",
		"workflow -nodes 2 " + shops + "shop.jsp":    "leave out -nodes",
		"place -trace t.json -":                      "no times to trace",
		"place -capacity cpu -":                      "want a list such as",
		"place testdata/tasks.csv":                   "use metasched solve or workflow",
		"place testdata/services.csv":                "-capacity",
		"place " + packings + "pods.csv":             "needs -nodes",

		"workflow -bandwidth -1 " + shops + "fork.json": "Bandwidth is -1",
	} {
		o := callWith(t.Context(), false, "1.5\n2.5\n3.5\n4.5\n", strings.Fields(args)...)
		assert.Equal(t, exitBadInput, o.code, args)
		assert.Contains(t, o.err, want, args)
		assert.Empty(t, o.out, args)
	}
}

func TestNoPlanHasItsOwnExitCode(t *testing.T) {
	o := call(t, "task,duration,deadline\na,5,4\n", "workflow", "-")
	assert.Equal(t, exitNoPlan, o.code)
	assert.Contains(t, o.err, `"a") finishes 1s after its deadline`)
	assert.Empty(t, o.out)
}

func TestEncodingsGiveTheSamePlan(t *testing.T) {
	const list = "task,duration\ncafé,5\n"
	utf16, err := textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder().String(list)
	require.NoError(t, err)
	for _, input := range []string{list, "\ufeff" + list, utf16, "\ufeff" + `{"Tasks":[{"Name":"café","Duration":"5s"}]}`} {
		assert.Equal(t, "task,node,start,finish,slot,unplaced\ncafé,node 0,0,5,0,\n",
			succeed(t, input, "solve", "-", "-nodes", "1", "-csv").out)
	}
	assert.Contains(t, call(t, "PK\x03\x04\x00", "solve", "-").err, "save a spreadsheet as")
}

func TestOneLineSaysHowTheInputWasRead(t *testing.T) {
	assert.Equal(t, "metasched: read standard input as a list of tasks (bare numbers are seconds) "+
		"with the columns job, time: 2 tasks of 1m30s to 1d2h, on 2 nodes with 6 slots in all\n",
		succeed(t, "job,time\na,90\nb,26h\n", "solve", "-nodes", "2", "-slots", "3", "-").err)
	assert.Contains(t, succeed(t, `{"Tasks":[{"Duration":90}]}`, "workflow", "-").err, `write "90s" for seconds`)
}

func TestProgressShowsOnlyOnATerminal(t *testing.T) {
	for _, terminal := range []bool{true, false} {
		o := callWith(t.Context(), terminal, "", "workflow", "-time", "0", "-nodes", "2", "testdata/tasks.csv")
		assert.Equal(t, terminal, strings.Contains(o.err, " s  best objective "))
	}
}

func TestNamesStayText(t *testing.T) {
	names := []string{"=1+1", "@x", "007", "7", "a,\"b\"", "red\x1b[31m\u009b\n"}
	var problem struct{ Tasks []struct{ Name string } }
	for _, name := range names {
		problem.Tasks = append(problem.Tasks, struct{ Name string }{name})
	}
	input, err := json.Marshal(problem)
	require.NoError(t, err)

	isControl := func(r rune) bool { return r != '\n' && unicode.IsControl(r) }
	for _, subcommand := range []string{"solve", "workflow", "place"} {
		for _, format := range []string{"-json", "-csv", "-json=false"} {
			o := succeed(t, string(input), subcommand, format, "-nodes", "1", "-")
			assert.False(t, strings.ContainsFunc(o.out+o.err, isControl), subcommand+format)
		}
		assert.Equal(t, names, planOf(t, string(input), subcommand, "-nodes", "1", "-").Tasks)

		text := succeed(t, string(input), subcommand, "-csv", "-nodes", "1", "-").out
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		for i, want := range []string{"'=1+1", "'@x", "'007", "7", "a,\"b\"", `red\x1b[31m\u009b\n`} {
			assert.Equal(t, want, rows[1+i][0])
		}
	}
	assert.NotContains(t, succeed(t, "task,duration (\x1b)\na,5s\n", "workflow", "-").err, "\x1b")
}

func TestPicturesHaveTheNames(t *testing.T) {
	for args, name := range map[string]string{
		"solve testdata/render.csv":                             "flashback",
		"workflow -start 2027-03-01 testdata/tasks.csv":         "browser tests",
		"place -nodes testdata/nodes.csv testdata/services.csv": "medium-0",
	} {
		words := strings.Fields(args)
		paths := map[string]string{"-gantt": filepath.Join(t.TempDir(), "plan.svg")}
		if words[0] != "place" {
			paths["-trace"] = filepath.Join(t.TempDir(), "trace.json")
		}
		for flag, path := range paths {
			succeed(t, "", words[0], append(words[1:], flag, path)...)
			assert.Contains(t, contentOf(t, path), name, args)
			assert.Equal(t, flag == "-trace", json.Valid([]byte(contentOf(t, path))), args)
		}
	}
}

func TestABadOutputPathIsFoundBeforeTheSearch(t *testing.T) {
	const list = "task,duration\na,1\n"
	input := tempFile(t, "tasks.csv", list)
	folder := filepath.Dir(input)
	picture := filepath.Join(folder, "plan.svg")
	for want, args := range map[string][]string{
		"could not write":       {"-gantt", filepath.Join(folder, "missing", "plan.svg")},
		"overwrite " + input:    {"-trace", input},
		"overwrite " + picture:  {"-gantt", picture, "-trace", picture},
		"go to standard output": {"-gantt", "-"},
	} {
		o := call(t, "", "workflow", append(args, input)...)
		assert.NotEqual(t, exitOK, o.code)
		assert.Contains(t, o.err, want)
		assert.NotContains(t, o.err, "metasched: read")
	}
	assert.Equal(t, list, contentOf(t, input))
	assert.NoFileExists(t, picture)
}

// A hookWriter calls a func before each write.
type hookWriter func()

func (hook hookWriter) Write(p []byte) (int, error) {
	hook()
	return len(p), nil
}

func TestAPictureThatFailsLateLosesNoPlan(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "pictures")
	require.NoError(t, os.Mkdir(folder, 0o700))
	removeFolder := hookWriter(func() { require.NoError(t, os.RemoveAll(folder)) })
	var out strings.Builder
	args := []string{"solve", "-json", "-gantt", filepath.Join(folder, "plan.svg"), "testdata/render.csv"}
	assert.Equal(t, exitWriteFailed, run(t.Context(), args, streams{out: &out, err: removeFolder}))
	assert.Len(t, decode(t, out.String()).Assignment, 8)
}

// process returns the command as a process of its own, which is not started.
func process(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

func TestCtrlCPrintsTheBestPlanSoFar(t *testing.T) {
	const tasks = 60
	rng := rand.New(rand.NewPCG(1, 2))
	var times, sizes strings.Builder
	for i := range tasks {
		fmt.Fprintf(&times, "t%d,%d,%d,%d\n", i, 1+rng.IntN(1e6), 1+rng.IntN(1e6), 1+rng.IntN(1e6))
		fmt.Fprintf(&sizes, "t%d,%d,%d,%d\n", i, 200+rng.IntN(400), 200+rng.IntN(400), 200+rng.IntN(400))
	}
	for args, input := range map[string]string{
		"solve":    "task,a,b,c\n" + times.String(),
		"workflow": "task,a,b,c\n" + times.String(),
		"place -balance -nodes 40 -capacity cpu=999,memory=999,disk=999": "task,cpu,memory,disk\n" + sizes.String(),
	} {
		cmd := process(t, append(strings.Fields(args), "-time", "1h", "-workers", "1", "-json", "-")...)
		var out strings.Builder
		cmd.Stdin, cmd.Stdout = strings.NewReader(input), &out
		pipe, err := cmd.StderrPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())

		messages := bufio.NewReader(pipe)
		_, err = messages.ReadString('\n') // which says how the input was read
		require.NoError(t, err)
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		rest, err := io.ReadAll(messages)
		require.NoError(t, err)
		require.NoError(t, cmd.Wait(), args)

		assert.Contains(t, string(rest), "interrupted", args)
		p := decode(t, out.String())
		assert.Len(t, p.Tasks, tasks, args)
		assert.Equal(t, "context ended", p.Stop, args)
	}
}

func TestCtrlCEndsAReadThatNeverReturns(t *testing.T) {
	cmd := process(t, "solve", "-")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = stdin.Write(bytes.Repeat([]byte("1,2\n"), 1<<17)) // more than a pipe holds, so it is reading
	require.NoError(t, err)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	assert.EqualError(t, cmd.Wait(), "signal: interrupt")
}
