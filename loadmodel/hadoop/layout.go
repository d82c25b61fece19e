package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/metasched/metasched/internal/command"
)

// A layout is what the cluster's configuration says about which hosts must stay on.
type layout struct {
	// masters has the name or address of each master, with a setting that gives it.
	masters map[string]string
	// replication is the default number of a block's replicas.
	replication int
	// policyWidths has, for each enabled erasure-coding policy, its data and parity blocks together.
	policyWidths []int
}

// yarnMasterKey matches the settings of YARN and of core-site.xml that name a master, with or without an id.
var yarnMasterKey = regexp.MustCompile(`^(` +
	`yarn\.(resourcemanager|timeline-service|web-proxy)\.([a-z.-]+[.-])?(hostname|address)|` +
	`hadoop\.zk\.address|hadoop\.registry\.zk\.quorum|ha\.zookeeper\.quorum` +
	`)(\.|$)`)

const (
	replicationKey = "dfs.replication"
	defaultFSKey   = "fs.defaultFS"
)

// hdfsMasterKeys returns the settings of HDFS that may name a master. getconf cannot list them.
func hdfsMasterKeys(services []nameservice) []string {
	perNameNode := []string{"dfs.namenode.rpc-address", "dfs.namenode.shared.edits.dir"}
	perService := append([]string{
		"dfs.namenode.secondary.http-address", "dfs.namenode.backup.address", "ha.zookeeper.quorum",
	}, perNameNode...)

	keys := append([]string{defaultFSKey}, perService...)
	for _, service := range services {
		if service.id == "" {
			continue
		}
		for _, key := range perService {
			keys = append(keys, key+"."+service.id)
		}
		for _, nameNode := range service.nameNodes {
			for _, key := range perNameNode {
				keys = append(keys, key+"."+service.id+"."+nameNode)
			}
		}
	}
	return keys
}

func (c *client) readLayout(ctx context.Context) (layout, error) {
	return c.layout.get(c.now, settingsLife, func() (layout, error) {
		services, err := c.listNameservices(ctx)
		if err != nil {
			return layout{}, err
		}
		hdfs, hdfsErr := c.hdfsSettings(ctx, append(hdfsMasterKeys(services), replicationKey))
		yarn, yarnErr := c.readYARNSettings(ctx)
		widths, widthsErr := c.listPolicyWidths(ctx)
		if err := cmp.Or(hdfsErr, yarnErr, widthsErr); err != nil {
			return layout{}, err
		}
		replication, err := strconv.Atoi(cmp.Or(hdfs[replicationKey], "1"))
		if err != nil {
			return layout{}, fmt.Errorf("%s: %w", replicationKey, err)
		}
		masters, err := mastersIn(hdfs, yarn, services)
		return layout{masters: masters, replication: replication, policyWidths: widths}, err
	})
}

func (c *client) hdfsSettings(ctx context.Context, keys []string) (settings, error) {
	const maxJavaProcesses = 4
	values := make([]string, len(keys))
	errs := make([]error, len(keys))
	command.Each(len(keys), min(c.config.Parallel, maxJavaProcesses), func(i int) {
		values[i], errs[i] = c.hdfsSetting(ctx, keys[i])
	})
	found := settings{}
	for i, key := range keys {
		found[key] = values[i]
	}
	return found, cmp.Or(errs...)
}

func mastersIn(hdfs, yarn settings, services []nameservice) (map[string]string, error) {
	masters := map[string]string{}
	var errs []error
	add := func(key, value string) {
		if strings.Contains(value, "${") {
			errs = append(errs, fmt.Errorf("%s is %q, which has a variable that is no setting", key, value))
		}
		for _, host := range hostsIn(value) {
			masters[host] = cmp.Or(masters[host], key)
		}
	}
	for _, key := range hdfsMasterKeys(services) {
		if key != defaultFSKey || namesAHost(hdfs[key], services) {
			add(key, hdfs[key])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(yarn)) {
		if yarnMasterKey.MatchString(key) {
			add(key, yarn[key])
		}
	}
	return masters, errors.Join(errs...)
}

// namesAHost tells the URI of a NameNode from that of a nameservice, or of another kind of file system.
func namesAHost(uri string, services []nameservice) bool {
	hosts := hostsIn(uri)
	logical := slices.ContainsFunc(services, func(n nameservice) bool { return slices.Contains(hosts, n.id) })
	return strings.HasPrefix(uri, "hdfs://") && !logical
}

// hostsIn returns the hosts in a value such as "a:2181,b:2181/yarn" or "qjournal://a:8485;b:8485/ns1".
func hostsIn(value string) []string {
	var hosts []string
	for _, item := range splitList(value) {
		if _, rest, hasScheme := strings.Cut(item, "://"); hasScheme {
			item = rest
		}
		authority, _, _ := strings.Cut(item, "/")
		for address := range strings.SplitSeq(authority, ";") {
			host := withoutPort(address)
			wildcard := host == "" || host == "0.0.0.0" || host == "::"
			if !wildcard {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

var enabledPolicy = regexp.MustCompile(`numDataUnits=(\d{1,4}), numParityUnits=(\d{1,4}).*State=ENABLED`)

func (c *client) listPolicyWidths(ctx context.Context) ([]int, error) {
	texts, err := c.onEveryNameservice(ctx, "ec", "-listPolicies")
	if failedWith(err, "Could not find or load main class") { // HDFS 2 has no erasure coding
		return nil, nil
	}
	return parsePolicyWidths(strings.Join(texts, "\n")), err
}

func parsePolicyWidths(text string) []int {
	var widths []int
	for _, match := range enabledPolicy.FindAllStringSubmatch(text, -1) {
		data, _ := strconv.Atoi(match[1]) // the pattern admits only what fits
		parity, _ := strconv.Atoi(match[2])
		widths = append(widths, data+parity)
	}
	return widths
}
