package costly

import (
	"encoding/binary"
	"hash/crc32"
	"math"
)

// A record is one evaluation in a journal. It holds the vector's key, each value as a float64, a byte
// that is 1 if the evaluation failed, and the CRC-32C of all those. Numbers are little-endian.
// The records of a journal have one length, so damage to one cannot hide the next.
type record []byte

const recordTrailer = 1 + crc32.Size

func recordLength(keyLength, values int) int { return keyLength + 8*values + recordTrailer }

// appendRecord appends the rest of a record to its key, which to holds from the given offset on.
func appendRecord(to []byte, offset int, values []float64, failed bool) []byte {
	for _, value := range values {
		to = binary.LittleEndian.AppendUint64(to, math.Float64bits(value))
	}
	var flag byte
	if failed {
		flag = 1
	}
	to = append(to, flag)
	return binary.LittleEndian.AppendUint32(to, crc32.Checksum(to[offset:], castagnoli))
}

func (r record) intact() bool {
	end := len(r) - crc32.Size
	return crc32.Checksum(r[:end], castagnoli) == binary.LittleEndian.Uint32(r[end:])
}

func (r record) failed() bool { return r[len(r)-recordTrailer] == 1 }

func (r record) readValues(values []float64) {
	from := r[len(r)-recordTrailer-8*len(values):]
	for k := range values {
		values[k] = math.Float64frombits(binary.LittleEndian.Uint64(from[8*k:]))
	}
}
