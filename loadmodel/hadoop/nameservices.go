package hadoop

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/metasched/metasched/internal/command"
)

// defaultFS stands for the nameservice that dfsadmin reaches without -fs.
const defaultFS = ""

// findNameservices returns the URI of each nameservice whose blocks this
// cluster's DataNodes hold. dfsadmin reaches only one at a time.
func (a *Actuator) findNameservices(ctx context.Context) ([]string, error) {
	// The second list may also name other clusters' nameservices.
	list, err := a.setting(ctx, "dfs.internal.nameservices")
	if err == nil && list == "" {
		list, err = a.setting(ctx, "dfs.nameservices")
	}
	if err != nil {
		return nil, err
	}
	ids := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(ids) == 0 {
		return []string{defaultFS}, nil
	}
	uris, errs := make([]string, len(ids)), make([]error, len(ids))
	command.Each(len(ids), a.config.Parallel, func(i int) {
		uris[i], errs[i] = a.uriOf(ctx, ids[i])
		if errs[i] == nil && uris[i] == defaultFS && len(ids) > 1 {
			errs[i] = fmt.Errorf("nameservice %q has neither dfs.ha.namenodes nor dfs.namenode.rpc-address in HDFS's configuration", ids[i])
		}
	})
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return uris, nil
}

// uriOf prefers the logical name, through which a refresh reaches the standby
// NameNodes too. Only a nameservice with high availability has one.
func (a *Actuator) uriOf(ctx context.Context, id string) (string, error) {
	if members, err := a.setting(ctx, "dfs.ha.namenodes."+id); err != nil || members != "" {
		return "hdfs://" + id, err
	}
	if address, err := a.setting(ctx, "dfs.namenode.rpc-address."+id); err != nil || address != "" {
		return "hdfs://" + address, err
	}
	return defaultFS, nil
}

// setting returns a value from HDFS's configuration on this host, or "" if it has none.
func (a *Actuator) setting(ctx context.Context, key string) (string, error) {
	value, err := a.run(ctx, a.config.Power.HDFS, "getconf", "-confKey", key)
	if said(err, "Configuration "+key+" is missing") {
		return "", nil
	}
	return strings.TrimSpace(value), err
}

// dfsadmin runs a command on every nameservice, even if some fail, and returns
// what each printed, in the order of a.nameservices.
func (a *Actuator) dfsadmin(ctx context.Context, option string) ([]string, error) {
	if a.nameservices == nil {
		var err error
		if a.nameservices, err = a.findNameservices(ctx); err != nil {
			return nil, err
		}
	}
	texts, errs := make([]string, len(a.nameservices)), make([]error, len(a.nameservices))
	command.Each(len(texts), a.config.Parallel, func(i int) {
		args := []string{"dfsadmin", "-fs", a.nameservices[i], option}
		if a.nameservices[i] == defaultFS {
			args = []string{"dfsadmin", option}
		}
		texts[i], errs[i] = a.run(ctx, a.config.Power.HDFS, args...)
	})
	if err := errors.Join(errs...); err != nil {
		a.nameservices = nil // one may have been removed
		return nil, err
	}
	return texts, nil
}
