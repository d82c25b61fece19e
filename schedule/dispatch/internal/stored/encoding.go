package stored

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"math"

	"github.com/metasched/metasched"
)

// A stored state is this text, a header in big-endian order, and a [State].
const (
	magic   = "metasched dispatch\n"
	version = 2
)

type header struct {
	Version          uint32
	Length, Checksum uint64 // of the state; the checksum is CRC-64/ECMA
}

func checksum(data []byte) uint64 { return crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)) }

// Write writes a state.
func Write(w io.Writer, s *State) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(s); err != nil {
		return err
	}
	head, err := binary.Append([]byte(magic), binary.BigEndian, header{version, uint64(body.Len()), checksum(body.Bytes())})
	if err != nil {
		return err
	}
	_, err = io.Copy(w, io.MultiReader(bytes.NewReader(head), &body))
	return err
}

// Read reads a state of any version up to the present one, and no further than its end.
func Read(r io.Reader) (*State, error) {
	var start struct {
		Magic  [len(magic)]byte
		Header header
	}
	err := binary.Read(r, binary.BigEndian, &start)
	head := start.Header
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, invalid("is cut short, before the end of its header")
	case err != nil:
		return nil, err
	case string(start.Magic[:]) != magic:
		return nil, invalid("does not begin as a dispatcher's does")
	case head.Version < 1 || head.Version > version:
		const later = "has version %d, want at most %d; it is damaged or from a later release"
		return nil, invalid(fmt.Sprintf(later, head.Version, version))
	}

	body, err := io.ReadAll(io.LimitReader(r, int64(min(head.Length, math.MaxInt64))))
	switch {
	case err != nil:
		return nil, err
	case uint64(len(body)) < head.Length:
		return nil, invalid(fmt.Sprintf("is cut short, after %d of %d bytes", len(body), head.Length))
	case checksum(body) != head.Checksum:
		return nil, invalid("is damaged: its checksum is wrong")
	}
	s := new(State)
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(s); err != nil {
		return nil, invalid("is damaged: " + err.Error())
	}
	if head.Version == 1 {
		migrateVersion1(s)
	}
	return s, nil
}

func invalid(cause string) error { return metasched.Invalidf("dispatch: the stored state %s", cause) }

// An Encoder encodes the records of one log. They share their type information, so each needs all before it.
type Encoder struct {
	buffer bytes.Buffer
	gob    *gob.Encoder
}

// Encode returns a record's bytes, which are valid until the next call.
func (e *Encoder) Encode(r *Record) ([]byte, error) {
	if e.gob == nil {
		e.gob = gob.NewEncoder(&e.buffer)
	}
	e.buffer.Reset()
	err := e.gob.Encode(r)
	return e.buffer.Bytes(), err
}

// Decode undoes [Encoder.Encode] for the records of a log, and visits each in turn.
func Decode(encoded [][]byte, visit func(*Record) error) error {
	var buffer bytes.Buffer
	decoder := gob.NewDecoder(&buffer)
	for k, data := range encoded {
		buffer.Write(data)
		var r Record
		err := decoder.Decode(&r)
		if err == nil {
			err = visit(&r)
		}
		if err != nil {
			return invalid(fmt.Sprintf("has a log whose record %d is not valid: %v", k+1, err))
		}
	}
	return nil
}
