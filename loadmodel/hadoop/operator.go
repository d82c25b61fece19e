package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// operatorList is what the operator has excluded in one file.
type operatorList struct {
	names     map[string]bool
	addresses map[netip.Addr]string // with the word that stands for each
	// err is set if a word could not be looked up.
	err error
}

// operatorListInYARN follows YARN, which compares a node's name and address with each word as text.
func operatorListInYARN(files excludeFiles) operatorList {
	list := operatorList{names: map[string]bool{}, addresses: map[netip.Addr]string{}}
	for _, word := range files.yarn.operatorHosts() {
		list.names[word] = true
		if address, err := netip.ParseAddr(word); err == nil {
			list.addresses[address.Unmap()] = word
		}
	}
	return list
}

// operatorListInHDFS follows HDFS, which accepts a port, looks up each word, and skips a name that does not exist.
func (c *client) operatorListInHDFS(ctx context.Context, files excludeFiles) operatorList {
	list := operatorList{names: map[string]bool{}, addresses: map[netip.Addr]string{}}
	var words []string
	for _, word := range files.hdfs.operatorHosts() {
		words = append(words, withoutPort(word))
	}
	for i, got := range c.resolve(ctx, words) {
		list.names[words[i]] = true
		if !got.settled() {
			list.err = got.err
		}
		for _, address := range got.addresses {
			list.addresses[address] = words[i]
		}
	}
	for _, m := range files.hdfs.orphans(files.yarn) {
		list.names[m.host] = true
	}
	return list
}

// check returns an error if the list has the host, which [isClaim] recognises, or if that cannot be told.
func (l operatorList) check(host string, own answer) error {
	if l.names[host] {
		return invalid.Errorf("the operator has excluded %s", host)
	}
	for _, address := range own.addresses {
		if word := l.addresses[address]; word != "" {
			return invalid.Errorf("the operator has excluded %s, as %s", host, word)
		}
	}
	err := l.err
	if len(l.addresses) > 0 {
		err = cmp.Or(err, own.err)
	}
	if err != nil {
		return fmt.Errorf("cannot tell whether the operator has excluded %s by address: %w", host, err)
	}
	return nil
}

// isClaim tells the operator's hosts from those that are left alone for want of an answer.
func isClaim(reason error) bool { return errors.Is(reason, loadmodel.ErrInvalid) }

// operatorState is what the operator's lines rule out.
type operatorState struct {
	// offLimits says why, for each host that must not be touched.
	offLimits map[string]error
	// yarnBusy and hdfsBusy say why a master must not be refreshed. A refresh applies the whole file.
	yarnBusy, hdfsBusy error
}

// readOperatorState looks up no host while the operator has excluded no address.
func (c *client) readOperatorState(ctx context.Context, s *snapshot, hosts []string) operatorState {
	inYARN := operatorListInYARN(s.files)
	inHDFS := c.operatorListInHDFS(ctx, s.files)
	answers := make([]answer, len(hosts))
	if len(inYARN.addresses)+len(inHDFS.addresses) > 0 {
		answers = c.resolve(ctx, hosts)
	}
	state := operatorState{offLimits: map[string]error{}, hdfsBusy: checkHDFSRefresh(s, inHDFS)}
	for i, host := range hosts {
		yarnReason := inYARN.check(host, answers[i])
		hdfsReason := inHDFS.check(host, answers[i])
		state.offLimits[host] = cmp.Or(yarnReason, hdfsReason)
		if isClaim(hdfsReason) {
			state.offLimits[host] = hdfsReason
		}

		node := s.yarn[host]
		ownDrain := s.marks[host].phase != inService && yarnReason == nil
		switch {
		case state.yarnBusy != nil || !node.registered():
		case node.state == decommissioning && !ownDrain:
			state.yarnBusy = fmt.Errorf("a refresh of YARN would alter the operator's drain of %s", host)
		case isClaim(yarnReason):
			state.yarnBusy = fmt.Errorf("a refresh of YARN would apply the operator's saved line for %s", host)
		case !answers[i].settled():
			state.yarnBusy = yarnReason
		}
	}
	return state
}

// checkHDFSRefresh returns an error if the operator has saved a change to the file, and not yet applied it.
func checkHDFSRefresh(s *snapshot, list operatorList) error {
	for _, r := range s.hdfs {
		for _, host := range slices.Sorted(maps.Keys(r.hosts)) {
			live := slices.DeleteFunc(slices.Clone(r.hosts[host]), dataNode.dead)
			if len(live) == 0 {
				continue
			}
			listed := isClaim(list.check(host, answer{addresses: []netip.Addr{live[0].ip()}}))
			applied := slices.ContainsFunc(live, dataNode.outOfService)
			switch {
			case listed && !applied:
				return fmt.Errorf("a refresh of HDFS would apply the operator's saved line for %s", host)
			case !listed && applied && s.marks[host].phase == inService:
				return fmt.Errorf("a refresh of HDFS would end the operator's decommissioning of %s", host)
			}
		}
	}
	return nil
}
