package costly

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// A journal begins with lines of text:
//
//	metasched journal 1
//	name "cache v2"
//	shape 0
//	values 1
//	sizes [4 4 9]
//	checksum 0a1b2c3d
//
// The last is the CRC-32C of the lines before it.
const (
	magic       = "metasched journal "
	version     = 1
	headerLines = 6

	longestHeader = 1 << 24 // how much is read of one whose length is not known
)

var errDamagedHeader = errors.New("its header is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func header(c Config) []byte {
	const format = "%s%d\nname %+q\nshape %d\nvalues %d\nsizes %d\n"
	text := fmt.Appendf(nil, format, magic, version, c.Name, c.Shape, c.Values, c.Sizes)
	return append(text, checksumLine(text)...)
}

func checksumLine(text []byte) string {
	return fmt.Sprintf("checksum %08x\n", crc32.Checksum(text, castagnoli))
}

// checkVersion returns an error unless a file that begins with text is a journal that this release can read.
func checkVersion(text []byte) error {
	rest, isJournal := bytes.CutPrefix(text, []byte(magic))
	if !isJournal {
		return errors.New("the file is not a journal")
	}
	number, _, _ := bytes.Cut(rest, []byte("\n"))
	if v, err := strconv.Atoi(string(bytes.TrimSpace(number))); err == nil && v > version {
		return fmt.Errorf("it has version %d, want at most %d: a later release wrote it", v, version)
	}
	return nil
}

// mismatch tells why a file that begins with got does not begin with the header want.
func mismatch(got, want []byte) error {
	if err := checkVersion(got); err != nil {
		return err
	}
	lines := strings.SplitAfterN(string(got), "\n", headerLines+1)
	const last = headerLines - 1
	intact := len(lines) > headerLines && lines[last] == checksumLine([]byte(strings.Join(lines[:last], "")))
	if intact {
		for k, wanted := range strings.SplitAfter(string(want), "\n")[:headerLines] {
			if lines[k] != wanted {
				return fmt.Errorf("it is of another problem: %s", difference(lines[k], wanted))
			}
		}
	}
	return errDamagedHeader
}

// difference describes two lines of a header. Of long lists of sizes it names the first that differs, and of names
// that have several lines the first line that does.
func difference(got, want string) string {
	const short = 200
	if strings.HasPrefix(want, "sizes") && len(got)+len(want) > short {
		sizes := func(line string) []string {
			return strings.Fields(strings.Trim(strings.TrimPrefix(line, "sizes"), " []\n"))
		}
		a, b := sizes(got), sizes(want)
		for i := range min(len(a), len(b)) {
			if a[i] != b[i] {
				return fmt.Sprintf("its Sizes[%d] is %s, want %s", i, a[i], b[i])
			}
		}
		return fmt.Sprintf("it has %d Sizes, want %d", len(a), len(b))
	}
	a, b := nameLines(got), nameLines(want)
	if len(a) > 1 && len(b) > 1 {
		for k := range min(len(a), len(b)) {
			if a[k] != b[k] {
				return fmt.Sprintf("it has %s, want %s", abridge(a[k]), abridge(b[k]))
			}
		}
	}
	return fmt.Sprintf("it has %s, want %s", abridge(got), abridge(want))
}

// nameLines returns the lines of the name that a line of a header holds, if it holds one.
func nameLines(line string) []string {
	name, _ := strconv.Unquote(strings.TrimSpace(strings.TrimPrefix(line, "name ")))
	return strings.Split(name, "\n")
}

// abridge keeps a text short enough for an error.
func abridge(text string) string {
	const most = 1000
	text = strings.TrimSpace(text)
	if len(text) > most {
		return text[:most] + "…"
	}
	return text
}
