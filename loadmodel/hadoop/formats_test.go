package hadoop

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// printed returns what the client classes of Hadoop 3.4.2 printed for testdata/3.4.2/Formats.java.
func printed(tb testing.TB, name string) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/3.4.2/" + name)
	require.NoError(tb, err)
	return string(text)
}

func TestRealNodeList(t *testing.T) {
	nodes, err := parseNodeList(printed(t, "nodes.txt"))
	require.NoError(t, err)
	usual := profile{size: resources{memory: 8192, vcores: 8}}
	oneContainer := resources{memory: 1024, vcores: 1}
	assert.Equal(t, nodeManagers{
		"w1.example.org": {running, 2, resources{memory: 6144, vcores: 2}, usual},
		"gpu1": {running, 40, resources{memory: 16384, vcores: 40, "yarn.io/gpu": 1}, profile{
			size: resources{memory: 65536, vcores: 32, "yarn.io/gpu": 4, "scratch": 500}, labels: []string{"gpu"},
		}},
		"w2": {decommissioning, 1, oneContainer, profile{size: oneContainer}},
		"w3": {state: "DECOMMISSIONED"},
		"w4": {state: "UNHEALTHY", profile: usual},
	}, nodes)

	usage := listedNode{allocated: nodes["gpu1"].allocated, profile: nodes["gpu1"].profile}.usage()
	assert.Equal(t, []float64{1, 0.25, 0.25}, []float64{usage.CPU, usage.Memory, usage.Other["yarn.io/gpu"]})
}

func TestRealDataNode(t *testing.T) {
	head := "Replicated Blocks:\n\tUnder replicated blocks: 2\n" +
		"Erasure Coded Block Groups: \n\tLow redundancy block groups: 3\nLive datanodes (1):\n\n"
	r, err := parseReport(head + printed(t, "datanode.txt"))
	require.NoError(t, err)
	assert.EqualValues(t, 5, r.underReplicated)
	assert.Equal(t, []dataNode{{
		host: "w1.example.org", address: "192.0.2.1:9866", live: true, status: copying,
		lastContact: "Thu Jan 01 00:00:00 UTC 1970", capacity: 1000, used: 300, remaining: 600,
	}}, r.hosts["w1.example.org"])
}

func TestRealPolicies(t *testing.T) {
	assert.Equal(t, []int{9, 3}, parsePolicyWidths(printed(t, "policies.txt")))
}

func TestRealSettings(t *testing.T) {
	yarn, err := parseSettings(printed(t, "settings.xml"))
	require.NoError(t, err)
	assert.Equal(t, []string{"http://rm1.example.org:8088", "http://rm2-web:9088"}, webServices(yarn))
	masters, err := mastersIn(nil, yarn, nil)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{
		"rm1.example.org": "yarn.resourcemanager.hostname.a",
		"rm2.example.org": "yarn.resourcemanager.hostname.b",
		"rm2-web":         "yarn.resourcemanager.webapp.address.b",
		"zk1":             "hadoop.zk.address",
		"zk2":             "hadoop.zk.address",
		"localhost":       "hadoop.registry.zk.quorum",
	}, masters)

	yarn["yarn.resourcemanager.ha.enabled"] = "false"
	yarn["yarn.http.policy"] = "HTTPS_ONLY"
	assert.Equal(t, []string{"https://localhost:8090"}, webServices(yarn))
}

func TestHadoopReadsOurMarksAsWeMeanThem(t *testing.T) {
	x, err := parseExcludes(printed(t, "yarn.exclude"))
	require.NoError(t, err)
	require.Equal(t, printed(t, "yarn.exclude"), x.String())
	var listed []string
	for _, m := range x.marks {
		if m.listed {
			listed = append(listed, m.host)
		}
	}
	listed = append(listed, x.operatorHosts()...)
	assert.Equal(t, printed(t, "excluded.txt"), "["+strings.Join(listed, ", ")+"]\n")
}

func FuzzParseSettings(f *testing.F) {
	f.Add(printed(f, "settings.xml"))
	f.Add("<c><property><name>a</name><value>${a}${a}</value></property></c>")
	f.Fuzz(func(t *testing.T, text string) {
		yarn, _ := parseSettings(text)
		masters, _ := mastersIn(nil, yarn, nil)
		require.NotContains(t, masters, "")
		for _, url := range webServices(yarn) {
			require.Regexp(t, "^https?://", url)
		}
	})
}
