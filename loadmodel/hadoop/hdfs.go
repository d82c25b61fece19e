package hadoop

import (
	"context"
	"fmt"
	"hash/crc32"
	"net/netip"
	"slices"
	"strings"
)

// hdfsView holds a report from every nameservice. It is nil unless all have answered.
type hdfsView []report

func (c *client) reportHDFS(ctx context.Context) (hdfsView, error) {
	return c.hdfs.get(c.now, reportLife, func() (hdfsView, error) {
		texts, err := c.onEveryNameservice(ctx, "dfsadmin", "-report")
		if err != nil {
			return nil, err
		}
		view := make(hdfsView, len(texts))
		for i, text := range texts {
			name := c.nameservices.value[i].String()
			view[i], err = parseReport(text)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			view[i].name = name
		}
		c.replication.observe(view, c.now())
		return view, nil
	})
}

// all reports whether every nameservice lists the host, and only as live and in the given status. Dead is no good:
// HDFS calls a dead DataNode decommissioned without having copied its blocks.
func (v hdfsView) all(host, status string) bool {
	for _, r := range v {
		differs := slices.ContainsFunc(r.hosts[host], func(d dataNode) bool { return !d.live || d.status != status })
		if differs || len(r.hosts[host]) == 0 {
			return false
		}
	}
	return v != nil
}

// find names a nameservice in which a DataNode of the host matches, or returns "".
func (v hdfsView) find(host string, matches func(dataNode) bool) string {
	for _, r := range v {
		if slices.ContainsFunc(r.hosts[host], matches) {
			return r.name
		}
	}
	return ""
}

func (d dataNode) dead() bool         { return !d.live }
func (d dataNode) inService() bool    { return d.status == normal }
func (d dataNode) outOfService() bool { return d.status != normal }

// ip returns the address from which the DataNode calls, or the zero address if the report's is malformed.
func (d dataNode) ip() netip.Addr {
	address, _ := netip.ParseAddr(withoutPort(d.address))
	return address.Unmap()
}

// checkHealthy returns an error unless every block has all its replicas. HDFS lets a node go once its blocks have
// the default number elsewhere, even those of files that ask for more.
func (v hdfsView) checkHealthy() error {
	for _, r := range v {
		switch {
		case r.safeMode:
			return fmt.Errorf("%s is in safe mode", r.name)
		case r.underReplicated > 0:
			return fmt.Errorf("%s has under-replicated blocks", r.name)
		}
	}
	return nil
}

// contacts sums up when each nameservice last heard from the host. The report gives those times in a zone that it
// only abbreviates, so they are compared as text.
func (v hdfsView) contacts(host string) string {
	var digests []string
	for _, r := range v {
		if len(r.hosts[host]) == 0 {
			digests = append(digests, r.digest(dataNode{}))
		}
		for _, d := range r.hosts[host] {
			digests = append(digests, r.digest(d))
		}
	}
	return strings.Join(digests, ",")
}

func (r report) digest(d dataNode) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(r.name+" "+d.address+" "+d.lastContact)))
}

// heardFrom reports whether every nameservice has a live DataNode of the host, and has heard from each such since
// m.contacts was noted.
func (v hdfsView) heardFrom(m mark) bool {
	for _, r := range v {
		live := slices.DeleteFunc(slices.Clone(r.hosts[m.host]), dataNode.dead)
		silent := slices.ContainsFunc(live, func(d dataNode) bool { return strings.Contains(m.contacts, r.digest(d)) })
		if silent || len(live) == 0 {
			return false
		}
	}
	return v != nil && m.contacts != ""
}

// addresses returns those from which the host's DataNodes call.
func (v hdfsView) addresses(host string) []netip.Addr {
	var addresses []netip.Addr
	for _, r := range v {
		for _, d := range r.hosts[host] {
			addresses = append(addresses, d.ip())
		}
	}
	return addresses
}
