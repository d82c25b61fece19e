package hadoop

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// offLimits is what the operator has excluded.
type offLimits struct {
	hosts     map[string]bool
	addresses map[netip.Addr]bool
}

// read returns YARN's exclude file, and what the operator has put in either file.
func (a *Actuator) read() (excludes, offLimits, error) {
	limits := offLimits{map[string]bool{}, map[netip.Addr]bool{}}
	yarn, err := readExcludes(a.config.ExcludeFile)
	if err != nil {
		return excludes{}, offLimits{}, err
	}
	for _, host := range yarn.operatorHosts() {
		limits.add(host)
	}
	if a.config.Power == nil {
		return yarn, limits, nil
	}
	hdfs, err := readExcludes(a.config.Power.HDFSExcludeFile)
	if err != nil {
		return excludes{}, offLimits{}, err
	}
	for _, word := range hdfs.operatorHosts() {
		// HDFS accepts host:port, which in YARN's file matches nothing.
		if host, _, err := net.SplitHostPort(word); err == nil {
			word = host
		}
		limits.add(strings.Trim(word, "[]"))
	}
	return yarn, limits, nil
}

func (l offLimits) add(host string) {
	l.hosts[host] = true
	if address, err := netip.ParseAddr(host); err == nil {
		l.addresses[address.Unmap()] = true
	}
}

// check refuses a host that the operator has excluded by name or by address. It
// looks the name up only if the operator has written an address.
func (l offLimits) check(ctx context.Context, host string) error {
	if l.hosts[host] {
		return invalid.Errorf("the operator has excluded %s", host)
	}
	if len(l.addresses) == 0 {
		return nil
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return fmt.Errorf("cannot tell whether the operator has excluded %s by address: %w", host, err)
	}
	for _, address := range addresses {
		if address = address.Unmap(); l.addresses[address] {
			return invalid.Errorf("the operator has excluded %s, as %v", host, address)
		}
	}
	return nil
}
