package hadoop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched/loadmodel/internal/invalid"
)

// Config says where Hadoop is. Only ExcludeFile is required.
type Config struct {
	_ [0]func()

	// ExcludeFile is the plain-text file that yarn.resourcemanager.nodes.exclude-path names. It must exist, and its
	// directory must be writable. Every ResourceManager must read this one file. XML, JSON, UTF-16 and files over
	// 16 MiB are refused. It is replaced atomically, keeping links to it, its permissions and if possible its owner.
	ExcludeFile string

	// YARN is the yarn program and any words before its arguments, such as
	// {"sudo", "-u", "yarn", "/opt/hadoop/bin/yarn"}. The same words are run here and on the workers.
	// Nil means {"yarn"}.
	YARN []string
	// SSH is the client that reaches the workers, and its options. It runs in batch mode, and never prompts. The
	// remote shell must be a POSIX one. Nil means {"ssh"}.
	SSH []string
	// Curl is the client with which [Actuator.Waiting] asks the ResourceManager's web service, and its options, such
	// as {"curl", "--cacert", "ca.pem"}. It offers the user's Kerberos ticket if asked. Nil means {"curl"}.
	Curl []string

	// Grace lets nodes that run containers drain too, and is how long their work may run before YARN kills it, rounded
	// up to a second. If it is above the controller's DrainTimeout, the node is recalled first. It is at most a year.
	// 0 drains only nodes without containers, and kills nothing.
	Grace time.Duration
	// Timeout limits each command and each power hook. A command counts as finished once its standard output has
	// closed, so a wrapper must not leave that open in a daemon. 0 means 30 seconds.
	Timeout time.Duration
	// Parallel is the most hosts whose commands and power hooks run at once. Through one jump host keep it to 10,
	// where sshd starts to drop connections. 0 means 256.
	Parallel int

	// Power switches sleeping nodes off. Nil leaves them on, and HDFS alone.
	Power *Power
}

// Power switches a node off once YARN and HDFS have both let it go. HDFS first copies every block of the node
// elsewhere, which can take hours.
type Power struct {
	_ [0]func()

	// HDFSExcludeFile is the plain-text file that dfs.hosts.exclude names for every NameNode of every nameservice.
	// It is required, and may be the same file as YARN's.
	HDFSExcludeFile string
	// HDFS is the hdfs program, in the form of [Config.YARN]. Nil means {"hdfs"}.
	HDFS []string

	// Off and On switch a host, by IPMI for instance. Both are required. They may be called for several hosts at
	// once, and again for the same host, so On must do nothing to a host that is on. Off should return only once the
	// host is off; On need not wait for it to boot.
	Off, On func(ctx context.Context, host string) error
}

// withDefaults returns a copy that shares no memory with c. It leaves Grace, whose 0 has a meaning of its own.
func (c Config) withDefaults() Config {
	c.YARN = programOr(c.YARN, "yarn")
	c.SSH = programOr(c.SSH, "ssh")
	c.Curl = programOr(c.Curl, "curl")
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	c.Parallel = cmp.Or(c.Parallel, 256)
	if c.Power != nil {
		c.Power = new(*c.Power)
		c.Power.HDFS = programOr(c.Power.HDFS, "hdfs")
	}
	return c
}

func programOr(words []string, fallback string) []string {
	if len(words) == 0 {
		return []string{fallback}
	}
	return slices.Clone(words)
}

// maxGrace is as good as no limit, and keeps the seconds well within the 32 bits that YARN parses.
const maxGrace = 365 * 24 * time.Hour

func (c Config) check() error {
	switch {
	case c.ExcludeFile == "":
		return invalid.Errorf("ExcludeFile is empty, want the path of YARN's exclude file")
	case c.Grace < 0 || c.Grace > maxGrace:
		return invalid.Errorf("Grace is %v, want 0s to %v", c.Grace, maxGrace)
	case c.Timeout < 0:
		return invalid.Errorf("Timeout is %v, want at least 0s", c.Timeout)
	case c.Parallel < 0:
		return invalid.Errorf("Parallel is %d, want at least 0", c.Parallel)
	case c.Power == nil:
		return nil
	case c.Power.HDFSExcludeFile == "":
		return invalid.Errorf("Power.HDFSExcludeFile is empty, want the path of HDFS's exclude file")
	case c.Power.Off == nil || c.Power.On == nil:
		return invalid.Errorf("Power.Off or Power.On is nil, want both")
	}
	return nil
}
