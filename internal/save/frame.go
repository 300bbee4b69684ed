package save

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/entities/entities/internal/fault"
)

const (
	// Magic begins a frame, which is a binary save or diff: a header, a body and a checksum. Like PNG's signature,
	// Magic contains line endings, so it reveals damage done by a transfer in text mode.
	Magic = "\x89ENT\r\n\x1a\n"
	// Version is the format version that this program writes.
	Version = 4

	versionAt = len(Magic)
	contentAt = versionAt + 1
	lengthAt  = contentAt + 1
	// HeaderSize is the length of the magic, the version, the content and the body's length.
	HeaderSize   = lengthAt + 8
	checksumSize = 4
)

// Content says what a frame holds.
type Content byte

// The contents.
const (
	SaveContent Content = 'S'
	DiffContent Content = 'D'
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// NewFrame returns HeaderSize zero bytes, to which the caller appends the body before calling Seal. It reuses the
// memory of spare if that is large enough.
func NewFrame(spare []byte) []byte { return append(spare[:0], make([]byte, HeaderSize)...) }

// Seal completes a frame that NewFrame began: it fills in the header, and appends the checksum.
func Seal(frame []byte, content Content) []byte {
	copy(frame, Magic)
	frame[versionAt] = Version
	frame[contentAt] = byte(content)
	binary.LittleEndian.PutUint64(frame[lengthAt:], uint64(len(frame)-HeaderSize))
	return binary.LittleEndian.AppendUint32(frame, crc32.Checksum(frame, castagnoli))
}

// ReadFrame reads one frame of at most limit bytes, and does not read past the frame. If the input is already at its
// end, the fault wraps io.EOF.
func ReadFrame(in Input, limit int64, want Content) (body []byte, version int) {
	header := readHeader(in)
	length := binary.LittleEndian.Uint64(header[lengthAt:])
	limit -= int64(HeaderSize + checksumSize)
	if limit < 0 || length > uint64(limit) {
		if in.size > 0 && length > uint64(in.size) {
			fault.Damaged("the data is damaged: it claims %d bytes, and has %d", length, in.size)
		}
		fault.Raise("the data claims %d bytes, so it is damaged or %w", length, fault.ErrTooLarge)
	}

	buffer := bytes.NewBuffer(header) // grows only as data arrives, since the claimed length is not trusted
	buffer.Grow(int(min(in.size, int64(length))) + checksumSize + bytes.MinRead)
	_, err := io.CopyN(buffer, in, int64(length)+checksumSize)
	fault.Check(asTruncated(err))

	frame := buffer.Bytes()
	end := len(frame) - checksumSize
	if crc32.Checksum(frame[:end], castagnoli) != binary.LittleEndian.Uint32(frame[end:]) {
		fault.Damaged("the data is damaged: its checksum is wrong; use another copy")
	}
	if Content(frame[contentAt]) != want {
		fault.Damaged("the data is of the wrong kind: a save is for Load, and a diff for Apply")
	}
	return frame[HeaderSize:end], int(frame[versionAt])
}

func readHeader(in io.Reader) []byte {
	header := make([]byte, HeaderSize)
	n, err := io.ReadFull(in, header)
	switch {
	case !strings.HasPrefix(Magic, string(header[:min(n, len(Magic))])):
		fault.Damaged("the data is not in this library's binary format, or its start is damaged")
	case n == 0 && errors.Is(err, io.EOF):
		fault.Raise("there is no data: %w", err)
	}
	fault.Check(asTruncated(err))
	CheckVersion(int64(header[versionAt]))
	return header
}

// asTruncated turns an EOF in the middle of a frame into an error that says the data is truncated. It returns any other
// error unchanged.
func asTruncated(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Classed(fault.ErrDamaged, fmt.Errorf("the data is truncated: %w", io.ErrUnexpectedEOF))
	}
	return err
}

// CheckVersion raises a fault unless this program can read the given format version.
func CheckVersion(found int64) {
	class := fault.ErrNewer
	if found < 1 {
		class = fault.ErrDamaged
	}
	if found < 1 || found > Version {
		fault.RaiseAs(class, "the data has format version %d, and this program reads up to %d; "+
			"it needs a newer program, or is damaged", found, Version)
	}
}
