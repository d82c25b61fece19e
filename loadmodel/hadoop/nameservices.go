package hadoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/metasched/metasched/internal/command"
)

// A nameservice is a file system whose blocks this cluster's DataNodes hold. The zero value is the default one.
type nameservice struct {
	id        string
	uri       string
	nameNodes []string // their ids, with high availability
}

func (n nameservice) String() string { return cmp.Or(n.uri, "HDFS") }

func (c *client) listNameservices(ctx context.Context) ([]nameservice, error) {
	return c.nameservices.get(c.now, settingsLife, func() ([]nameservice, error) {
		// The second list may also name other clusters' nameservices.
		list, err := c.hdfsSetting(ctx, "dfs.internal.nameservices")
		if err == nil && list == "" {
			list, err = c.hdfsSetting(ctx, "dfs.nameservices")
		}
		if err != nil {
			return nil, err
		}
		ids := splitList(list)
		services := make([]nameservice, max(1, len(ids)))
		for i, id := range ids {
			services[i], err = c.describeNameservice(ctx, id)
			if err != nil {
				return nil, err
			}
			if services[i].uri == "" && len(ids) > 1 {
				return nil, fmt.Errorf("nameservice %q has neither dfs.ha.namenodes nor dfs.namenode.rpc-address", id)
			}
		}
		return services, nil
	})
}

// describeNameservice prefers the logical name, through which a refresh reaches the standby NameNodes too. Only a
// nameservice with high availability has one.
func (c *client) describeNameservice(ctx context.Context, id string) (nameservice, error) {
	members, err := c.hdfsSetting(ctx, "dfs.ha.namenodes."+id)
	if err != nil || members != "" {
		return nameservice{id: id, uri: "hdfs://" + id, nameNodes: splitList(members)}, err
	}
	address, err := c.hdfsSetting(ctx, "dfs.namenode.rpc-address."+id)
	if err != nil || address != "" {
		return nameservice{id: id, uri: "hdfs://" + address}, err
	}
	return nameservice{id: id}, nil
}

// onEveryNameservice runs one of hdfs's tools, which reach one nameservice at a time, even if some fail. It returns
// what each printed, in the order of listNameservices.
func (c *client) onEveryNameservice(ctx context.Context, tool, option string) ([]string, error) {
	services, err := c.listNameservices(ctx)
	if err != nil {
		c.nameservices.forget()
		return nil, err
	}
	texts := make([]string, len(services))
	errs := make([]error, len(services))
	command.Each(len(services), c.config.Parallel, func(i int) {
		args := []string{tool, option}
		if services[i].uri != "" {
			args = []string{tool, "-fs", services[i].uri, option}
		}
		texts[i], errs[i] = c.run(ctx, c.config.Power.HDFS, args...)
	})
	if err := errors.Join(errs...); err != nil {
		c.nameservices.forget() // one may have been removed
		return nil, err
	}
	return texts, nil
}
