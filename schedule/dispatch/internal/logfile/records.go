package logfile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// A record is a header and a body. The header holds, in big-endian order, the body's length in 8 bytes, the body's
// CRC-32C, and the CRC-32C of those 12 bytes.
const headerLength = 16

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

func appendRecord(to, body []byte) []byte {
	first := len(to)
	to = binary.BigEndian.AppendUint64(to, uint64(len(body)))
	to = binary.BigEndian.AppendUint32(to, checksum(body))
	to = binary.BigEndian.AppendUint32(to, checksum(to[first:]))
	return append(to, body...)
}

// firstRecord returns the body of the record with which data begins, and what follows it. If the record is not
// intact, the rest is all that could belong to later records.
func firstRecord(data []byte) (body, rest []byte, intact bool) {
	if len(data) < headerLength {
		return nil, nil, false
	}
	header, rest := data[:headerLength], data[headerLength:]
	if binary.BigEndian.Uint32(header[12:]) != checksum(header[:12]) {
		return nil, data[1:], false
	}
	length := binary.BigEndian.Uint64(header)
	if length > uint64(len(rest)) {
		return nil, nil, false
	}
	body, rest = rest[:length], rest[length:]
	return body, rest, binary.BigEndian.Uint32(header[8:]) == checksum(body)
}

// Records returns the bodies of the records that follow a file's state. A torn end is left out, whatever a crash has
// left there. Damage that an intact record follows is an error.
func Records(data []byte) (bodies [][]byte, err error) {
	torn := false
	for len(data) > 0 {
		body, rest, intact := firstRecord(data)
		switch {
		case !intact:
			torn = true
		case torn:
			return nil, fmt.Errorf("record %d is damaged, and is not the last", len(bodies)+1)
		default:
			bodies = append(bodies, body)
		}
		data = rest
	}
	return bodies, nil
}
