package hadoop

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/metasched/metasched/internal/command"
)

// answerLife is how long an answer is reused. Without that, every node would be looked up every period.
const answerLife = time.Minute

// resolver finds the addresses of names.
type resolver struct {
	lookup  func(ctx context.Context, network, name string) ([]netip.Addr, error)
	answers map[string]answer
	since   time.Time
}

type answer struct {
	addresses []netip.Addr
	err       error
}

// settled is true of addresses, and of word that the name does not exist.
func (a answer) settled() bool {
	failure, ok := errors.AsType[*net.DNSError](a.err)
	return a.err == nil || ok && failure.IsNotFound
}

// resolve returns an answer for each name. An address is its own answer.
func (c *client) resolve(ctx context.Context, names []string) []answer {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	r := &c.resolver
	if c.now().Sub(r.since) >= answerLife {
		r.answers = map[string]answer{}
		r.since = c.now()
	}
	answers := make([]answer, len(names))
	command.Each(len(names), c.config.Parallel, func(i int) { answers[i] = r.ask(ctx, names[i]) })
	for i, got := range answers {
		if got.settled() {
			r.answers[names[i]] = got
		}
	}
	return answers
}

func (r *resolver) ask(ctx context.Context, name string) answer {
	if got, known := r.answers[name]; known {
		return got
	}
	if address, err := netip.ParseAddr(name); err == nil {
		return answer{addresses: []netip.Addr{address.Unmap()}}
	}
	found, err := r.lookup(ctx, "ip", name)
	got := answer{err: err}
	for _, address := range found {
		got.addresses = append(got.addresses, address.Unmap())
	}
	return got
}
