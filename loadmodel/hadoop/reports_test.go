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
		assert.Equal(t, map[string]string{"a": running, "b": decommissioned, "2001:db8::1": "DECOMMISSIONING"}, states)
	}
	_, err := parseNodeList(nodeList[:len(nodeList)-100])
	assert.ErrorContains(t, err, "announces 5")
	_, err = parseNodeList("Usage: yarn [OPTIONS] SUBCOMMAND")
	assert.ErrorContains(t, err, "Total Nodes")
}

const report = `Configured Capacity: 100 (100 B)
-------------------------------------------------
Live datanodes (5):

Name: 192.0.2.1:9866 (done)
Hostname: done
Rack: /r1
Decommission Status : Decommissioned
Last contact: Thu Jan 01 03:00:00 UTC 2026

Name: 192.0.2.2:9866 (copying)
Hostname: copying
Decommission Status : Decommission in progress

Name: 192.0.2.3:9866 (twice)
Hostname: twice
Decommission Status : Normal

Name: 192.0.2.3:9867 (twice)
Hostname: twice
Decommission Status : Decommissioned

Name: 192.0.2.5:9866 (cut)
Hostname: cut

Dead datanodes (1):

Name: 192.0.2.4:9866 (dead)
Hostname: dead
Decommission Status : Decommissioned
`

func TestOnlyLiveDecommissionedHostsAreReleased(t *testing.T) {
	released, err := parseReport(report)
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"done": true}, released)

	_, err = parseReport("report: Access denied")
	assert.ErrorContains(t, err, "no list of datanodes")
}

func FuzzParseNodeList(f *testing.F) {
	f.Add(nodeList)
	f.Fuzz(func(t *testing.T, text string) {
		states, err := parseNodeList(text)
		require.Equal(t, err == nil, states != nil)
		for host, state := range states {
			require.Contains(t, text, host)
			require.Contains(t, text, state)
		}
	})
}

func FuzzParseReport(f *testing.F) {
	f.Add(report)
	f.Fuzz(func(t *testing.T, text string) {
		released, _ := parseReport(text)
		for host := range released {
			_, live, _ := strings.Cut(text, "Live datanodes")
			require.Contains(t, live, host)
			require.Contains(t, live, "Decommissioned")
		}
	})
}
