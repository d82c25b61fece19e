package hadoop

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const nodeList = `12:00:01 INFO client.RMProxy: Connecting to ResourceManager at rm:8032
Total Nodes:5
         Node-Id	     Node-State	Node-Http-Address	Number-of-Running-Containers
         a:40001	        RUNNING	           a:8042	                           3
         a:40000	 DECOMMISSIONED	           a:8042	                           0
         b:40000	           LOST	           b:8042	                           0
            b:-1	 DECOMMISSIONED	             b:-1	                           0
[2001:db8::1]:45	DECOMMISSIONING	           c:8042	                           1
`

func TestParseNodeList(t *testing.T) {
	for _, text := range []string{nodeList, strings.ReplaceAll(nodeList, "\n", "\r\n")} {
		states, err := parseNodeList(text)
		require.NoError(t, err)
		assert.Equal(t, nodeManagers{
			"a":           {state: running, containers: 3},
			"b":           {state: "LOST or DECOMMISSIONED"},
			"2001:db8::1": {state: decommissioning, containers: 1},
		}, states)
	}
	_, err := parseNodeList(nodeList[:len(nodeList)-100])
	assert.ErrorContains(t, err, "announces 5")
	_, err = parseNodeList("Usage: yarn [OPTIONS] SUBCOMMAND")
	assert.ErrorContains(t, err, "Total Nodes")
}

const hostsReport = `Configured Capacity: 100 (100 B)
-------------------------------------------------
Live datanodes (4):

Name: 192.0.2.1:9866 (done)
Hostname: done
Rack: /r1
Decommission Status : Decommissioned
Last contact: Thu Jan 01 03:00:00 UTC 2026

Name: 192.0.2.2:9866
Hostname: copying
Decommission Status : Decommission in progress
Last contact: Thu Jan 01 03:00:01 UTC 2026

Name: 192.0.2.3:9866 (twice)
Hostname: twice
Decommission Status : Normal
Last contact: Thu Jan 01 03:00:02 UTC 2026

Name: 192.0.2.3:9867 (twice)
Hostname: twice
Decommission Status : Decommissioned
Last contact: Thu Jan 01 03:00:02 UTC 2026

Dead datanodes (1):

Name: 192.0.2.4:9866 (dead)
Hostname: dead
Decommission Status : Decommissioned
Last contact: Thu Jan 01 01:00:00 UTC 2026

Decommissioning datanodes (1):

Name: 192.0.2.2:9866
Hostname: copying
Decommission Status : Decommission in progress
Last contact: Thu Jan 01 03:00:01 UTC 2026
`

func viewOf(t *testing.T, text string) hdfsView {
	t.Helper()
	r, err := parseReport(text)
	require.NoError(t, err)
	return hdfsView{r}
}

func TestOnlyLiveDecommissionedHostsAreReleased(t *testing.T) {
	view := viewOf(t, hostsReport)
	for _, host := range []string{"done", "copying", "twice", "dead", "stranger"} {
		assert.Equal(t, host == "done", view.all(host, decommissioned), host)
	}
	assert.Len(t, view[0].hosts["copying"], 1, "the last section only repeats it")

	_, err := parseReport("report: Access denied")
	require.ErrorContains(t, err, "no list of datanodes")
	cutShort, _, _ := strings.Cut(hostsReport, "Name: 192.0.2.3:9867")
	_, err = parseReport(cutShort)
	assert.ErrorContains(t, err, "announces 4 datanodes and holds 3")
}

func TestHostIsHeardFromWhenEachOfItsContactsHasMoved(t *testing.T) {
	view := viewOf(t, hostsReport)
	twice := mark{host: "twice", contacts: view.contacts("twice")}
	assert.False(t, view.heardFrom(twice))
	assert.False(t, viewOf(t, strings.Replace(hostsReport, "03:00:02", "03:00:05", 1)).heardFrom(twice))
	assert.True(t, viewOf(t, strings.ReplaceAll(hostsReport, "03:00:02", "03:00:05")).heardFrom(twice))

	// A NameNode that has restarted does not list a host that is off.
	unlisted := mark{host: "new", contacts: view.contacts("new")}
	assert.False(t, view.heardFrom(unlisted))
	assert.False(t, viewOf(t, strings.ReplaceAll(hostsReport, "dead", "new")).heardFrom(unlisted))
	assert.True(t, viewOf(t, strings.ReplaceAll(hostsReport, "done", "new")).heardFrom(unlisted))
}

func FuzzParseNodeList(f *testing.F) {
	f.Add(nodeList)
	f.Fuzz(func(t *testing.T, text string) {
		states, err := parseNodeList(text)
		require.Equal(t, err == nil, states != nil)
		for host, node := range states {
			require.Contains(t, text, host)
			for word := range strings.SplitSeq(node.state, " or ") {
				require.Contains(t, text, word)
			}
		}
	})
}

func FuzzParseReport(f *testing.F) {
	f.Add(hostsReport)
	f.Fuzz(func(t *testing.T, text string) {
		r, _ := parseReport(text)
		for host := range r.hosts {
			if (hdfsView{r}).all(host, decommissioned) {
				require.Contains(t, text, host)
				require.Contains(t, text, "Live datanodes")
				require.Contains(t, text, "Decommissioned")
			}
		}
	})
}
