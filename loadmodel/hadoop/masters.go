package hadoop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"

	"github.com/metasched/metasched/internal/command"
)

var errOwnHost = errors.New("this program runs on it")

// localHost returns this host's name and the addresses of its interfaces. Of the loopback range that is usually
// 127.0.0.1 alone.
func localHost() (string, []netip.Addr, error) {
	name, nameErr := os.Hostname()
	networks, networksErr := net.InterfaceAddrs()
	var addresses []netip.Addr
	for _, network := range networks {
		addresses = append(addresses, addressesIn(network.String())...)
	}
	return name, addresses, errors.Join(nameErr, networksErr)
}

// addressesIn returns the words of text that are addresses, with or without the length of a prefix.
func addressesIn(text string) []netip.Addr {
	var addresses []netip.Addr
	for word := range strings.FieldsSeq(text) {
		word, _, _ = strings.Cut(word, "/")
		if address, err := netip.ParseAddr(word); err == nil {
			addresses = append(addresses, address.Unmap())
		}
	}
	return addresses
}

// askAddresses has each host list its own addresses, since a master may be configured under the name of another of
// its interfaces. It returns an entry for each host, which is nil if its addresses are known.
func (c *client) askAddresses(ctx context.Context, hosts []string) map[string]error {
	texts := make([]string, len(hosts))
	errs := make([]error, len(hosts))
	command.Each(len(hosts), c.config.Parallel, func(i int) {
		texts[i], errs[i] = c.runOn(ctx, hosts[i], "hostname -I || ip -o address")
	})
	failures := map[string]error{}
	for i, host := range hosts {
		failures[host] = nil
		if errs[i] == nil {
			c.hostAddresses[host] = slices.DeleteFunc(addressesIn(texts[i]), netip.Addr.IsLoopback)
			continue
		}
		// An earlier answer serves for a host that a hook switched off, and then reported failure.
		if _, known := c.hostAddresses[host]; !known {
			failures[host] = fmt.Errorf("cannot tell whether it hosts a master: asking for its addresses: %w", errs[i])
		}
	}
	return failures
}

// shortName drops the domain from a name, and leaves an address whole.
func shortName(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	name, _, _ := strings.Cut(host, ".")
	return strings.ToLower(name)
}

// findEssentialHosts says why, for each of the hosts that must never be switched off.
func (c *client) findEssentialHosts(
	ctx context.Context, hosts []string, masters map[string]string, hdfs hdfsView,
) (map[string]error, error) {
	ownName, ownAddresses, err := c.localHost()
	if err != nil {
		return nil, err
	}
	// Failures to look up this host or a worker are passed over, since each gives its addresses itself.
	ownAddresses = slices.Concat(ownAddresses, c.resolve(ctx, []string{ownName})[0].addresses)

	byName := map[string]error{shortName(ownName): errOwnHost}
	byAddress := map[netip.Addr]error{}
	names := slices.Sorted(maps.Keys(masters))
	for i, got := range c.resolve(ctx, names) {
		if !got.settled() {
			return nil, got.err
		}
		reason := fmt.Errorf("it hosts a master: %s names %s", masters[names[i]], names[i])
		byName[shortName(names[i])] = reason
		for _, address := range got.addresses {
			byAddress[address] = reason
		}
	}

	essential := map[string]error{}
	for i, got := range c.resolve(ctx, hosts) {
		host := hosts[i]
		addresses := slices.Concat(got.addresses, hdfs.addresses(host))
		essential[host] = byName[shortName(host)]
		// Addresses that only the host knows are left out here: many hosts share that of a container bridge.
		if slices.ContainsFunc(addresses, func(a netip.Addr) bool { return slices.Contains(ownAddresses, a) }) {
			essential[host] = errOwnHost
		}
		for _, address := range slices.Concat(addresses, c.hostAddresses[host]) {
			if reason := byAddress[address]; reason != nil {
				essential[host] = reason
			}
		}
	}
	return essential, nil
}
