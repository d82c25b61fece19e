package procload

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/metasched/metasched/internal/command"
	"github.com/metasched/metasched/loadmodel"
	"github.com/metasched/metasched/loadmodel/internal/invalid"
	"github.com/metasched/metasched/loadmodel/internal/remote"
)

// bootIDFile is optional: a sandbox or a caller's Proc may lack it.
const bootIDFile = "sys/kernel/random/boot_id"

// script starts a new line, in case a login script has left one unfinished.
const script = "echo; cat /proc/" + bootIDFile + "; cat /proc/stat /proc/meminfo"

// maxOutput is many times the files of a host with thousands of processors.
const maxOutput = 4 << 20

// Source is a [loadmodel.Source] whose nodes are host names. The zero value is
// ready to use. It remembers each host's last reading, so it must not be copied
// once used. Concurrent calls take turns.
type Source struct {
	_ [0]func()

	// Local is the node that is read directly and not through ssh.
	// "" means "localhost".
	Local string
	// Proc holds that node's stat and meminfo files, and if it can
	// sys/kernel/random/boot_id. Nil means /proc.
	Proc fs.FS

	// SSH is the client and its options, such as {"ssh", "-l", "hadoop"}.
	// It runs in batch mode, and never prompts. Nil means {"ssh"}.
	SSH []string
	// Timeout limits each remote host's turn. 0 means 5 seconds.
	Timeout time.Duration
	// Parallel is the most hosts read at once. Through one jump host keep it to
	// 10, where sshd starts to drop connections. 0 means 64.
	Parallel int

	mu   sync.Mutex
	last map[string]reading
}

var _ loadmodel.Source = (*Source)(nil)

// Sample reads the hosts concurrently, and returns their samples in the order
// given. The error names each host that could not be read; the other hosts'
// samples come with it.
//
// A sample covers the time since the previous call. A host that was not read in
// that call, or has rebooted since, yields neither a sample nor an error.
func (s *Source) Sample(ctx context.Context, hosts []string) ([]loadmodel.Sample, error) {
	switch {
	case s.Timeout < 0:
		return nil, invalid.Errorf("procload: Timeout is %v, want at least 0s", s.Timeout)
	case s.Parallel < 0:
		return nil, invalid.Errorf("procload: Parallel is %d, want at least 0", s.Parallel)
	}
	s.mu.Lock()
	defer s.mu.Unlock()

	var samples []loadmodel.Sample
	var errs []error
	latest := make(map[string]reading, len(hosts))
	for i, got := range s.readAll(ctx, hosts) {
		host := hosts[i]
		if got.err != nil {
			errs = append(errs, fmt.Errorf("procload: %q: %w", host, got.err))
			continue
		}
		latest[host] = got.reading
		earlier, known := s.last[host]
		usage, measured := got.reading.since(earlier)
		if known && measured {
			samples = append(samples, loadmodel.Sample{Node: host, Time: got.at, Usage: usage})
		}
	}
	s.last = latest
	return samples, errors.Join(errs...)
}

type outcome struct {
	reading reading
	at      time.Time
	err     error
}

func (s *Source) readAll(ctx context.Context, hosts []string) []outcome {
	outcomes := make([]outcome, len(hosts))
	command.Each(len(hosts), cmp.Or(s.Parallel, 64), func(i int) {
		r, err := s.read(ctx, hosts[i])
		outcomes[i] = outcome{r, time.Now(), err}
	})
	return outcomes
}

func (s *Source) read(ctx context.Context, host string) (reading, error) {
	if err := ctx.Err(); err != nil {
		return reading{}, err
	}
	if host == cmp.Or(s.Local, "localhost") {
		return s.readLocal()
	}
	argv, err := remote.SSH(s.SSH, host, script)
	if err != nil {
		return reading{}, err
	}
	text, err := command.Output(ctx, cmp.Or(s.Timeout, 5*time.Second), maxOutput, argv)
	if err != nil {
		return reading{}, fmt.Errorf("ssh: %w", err)
	}
	return parse(text)
}

func (s *Source) readLocal() (reading, error) {
	proc := s.Proc
	if proc == nil {
		proc = os.DirFS("/proc")
	}
	stat, statErr := fs.ReadFile(proc, "stat")
	meminfo, meminfoErr := fs.ReadFile(proc, "meminfo")
	if err := cmp.Or(statErr, meminfoErr); err != nil {
		return reading{}, fmt.Errorf("reading Linux's /proc: %w", err)
	}
	id, _ := fs.ReadFile(proc, bootIDFile)
	return parse(string(bytes.Join([][]byte{id, stat, meminfo}, []byte("\n"))))
}
