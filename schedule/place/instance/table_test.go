package instance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
)

const (
	nodeHeader = "sn,cpu_milli,memory_mib,gpu,model\n"
	plainNode  = "plain,4000,8192,0,\n"
	smallNode  = "small,8000,16384,2,T4\n"
	nodeList   = nodeHeader + plainNode + smallNode
)

func TestASpreadsheetOfNodesReadsLikeACleanList(t *testing.T) {
	want, err := ReadOpenbNodes(strings.NewReader(nodeList))
	require.NoError(t, err)
	require.Len(t, want, 2)

	for _, text := range []string{
		nodeList + "Total,12000,24576,2,\n",
		nodeList + ",,,,\nSUM,12000,24576,2,\n",
		nodeList + "Grand total:,\"12,000\",\"24,576\",2,\n",
		nodeList + ",12000,24576,2,\n",
		nodeList + ",12000,,,\n",
		nodeList + "Total,,,2,\n",
		nodeList + "Total,=SUM(B2:B3),=SUM(C2:C3),,\n",
		nodeList + "Total,12000,24576,2,\nAverage,6000.5,12288,1,\n",
		nodeHeader + "Total,12000,24576,2,\n" + plainNode + smallNode,
		nodeHeader + plainNode + "Subtotal,4000,8192,0,\n" + smallNode + "T4 Total,8000,16384,2,\nTotal,12000,24576,2,\n",
		nodeHeader + plainNode + nodeHeader + "# with cards\n" + smallNode,
		"Nodes, by cpu_milli\na \"loose quote\n;;\n" + nodeList,
		"Model;GPU;Memory MiB;CPU-milli;SN\n;0;8192,0;4 000;plain\nT4;2;16.384,00;8000;small\nTotal;2;24576;12000;\n",
		"\"rack, row\";sn;cpu_milli;memory_mib;gpu;model\n1;plain;4000;8192;0\n2;small;8000;16384;2;T4\n" +
			"Total;2;12000;24576;2\n",
	} {
		nodes, err := ReadOpenbNodes(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, nodes, text)
	}
}

func TestATotalOfPodsIsNoPod(t *testing.T) {
	for _, name := range []string{"Total", "Sum", ""} {
		tasks, err := ReadOpenbPods(strings.NewReader(sample(t, "pods.csv") + name + ",11000,4096,3,1560,,\n"))
		require.NoError(t, err)
		assert.Len(t, tasks, 4)
	}
}

func TestANodeThatResemblesATotalIsKept(t *testing.T) {
	for _, name := range []string{"large", "sum-1", "total-recall", "summit"} {
		nodes, err := ReadOpenbNodes(strings.NewReader(nodeList + name + ",12000,24576,2,T4\n"))
		require.NoError(t, err)
		require.Len(t, nodes, 3)
		assert.Equal(t, name, nodes[2].Name)
	}
}

func TestAnAmbiguousRowIsAnError(t *testing.T) {
	for rows, want := range map[string]string{
		"Total,9000,24576,2,\n":                          `line 5: "Total" does not have the sums`,
		"sum,100,100,0,\nlast,1,1,0,\n":                  `line 5: "sum" does not have the sums`,
		",100,100,0,\n":                                  "line 5: it has no name",
		",100,100,0,\n,12100,24676,2,\n":                 "line 5: it has no name",
		"Average,6000,12288,1,\n":                        `line 5: "Average" may be a summary`,
		"big,32.000,100,0,\n":                            `line 5: cpu_milli is "32.000", which may have thousands`,
		"a,1,1,0\nb,1,1,0\nc,1,1,0\nAll,12003,24579,2\n": `line 8: "All" has the sums`,
	} {
		_, err := ReadOpenbNodes(strings.NewReader("A title\n" + nodeList + rows))
		require.ErrorIs(t, err, metasched.ErrInvalid, rows)
		assert.ErrorContains(t, err, want)
	}
}
