// Package remote builds the command lines that reach other hosts.
package remote

import (
	"net/netip"
	"regexp"
	"slices"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

var hostName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$`)

// CheckHost accepts a host name or an IP address. Nothing it accepts can be
// read as an option, a user, a URL or shell syntax, which matters even after
// "--": ssh pastes the name into ProxyCommand and Match exec lines.
func CheckHost(host string) error {
	address, err := netip.ParseAddr(host)
	plainAddress := err == nil && address.Zone() == ""
	if plainAddress || hostName.MatchString(host) {
		return nil
	}
	return invalid.Errorf("host is %q, want an IP address, or a name of letters, digits, '.', '_' and '-' "+
		"that starts with a letter or digit", host)
}

// SSH returns the command line that runs a shell script on a host. ssh is the
// client and its options; empty means "ssh".
func SSH(ssh []string, host, script string) ([]string, error) {
	if err := CheckHost(host); err != nil {
		return nil, err
	}
	if len(ssh) == 0 {
		ssh = []string{"ssh"}
	}
	return slices.Concat(ssh, []string{"-T", "-o", "BatchMode=yes", "--", host, script}), nil
}
