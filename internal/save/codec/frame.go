// Package codec is the binary and JSON encodings of values, schemas and lists of IDs, and
// the binary frame. docs/formats.md specifies them. Reading raises a fault
// for anything wrong, and trusts no length.
package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/entities/entities/internal/save/schema"
)

const (
	// Magic begins a frame. As in PNG, it shows damage by a transfer in text mode.
	Magic = "\x89ENT\r\n\x1a\n"
	// Version is the newest version of the format.
	Version = 2
	// HeaderSize is the length of the magic, the version, the content and the body's length.
	HeaderSize   = len(Magic) + 2 + 8
	checksumSize = 4
)

// Content says what a frame holds.
type Content byte

// The contents.
const (
	Save Content = 'S'
	Diff Content = 'D'
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal makes a frame of a body that follows HeaderSize spare bytes.
func Seal(frame []byte, version byte, content Content) []byte {
	header := append(append(frame[:0], Magic...), version, byte(content))
	binary.LittleEndian.AppendUint64(header, uint64(len(frame)-HeaderSize))
	return binary.LittleEndian.AppendUint32(frame, crc32.Checksum(frame, castagnoli))
}

// ReadFrame reads one frame of at most limit bytes, and nothing after it. At the
// very end of src its error wraps io.EOF. Size is a result of SizeOf.
func ReadFrame(src io.Reader, size, limit int64) (Content, *Reader, error) {
	header := make([]byte, HeaderSize)
	n, err := io.ReadFull(src, header)
	switch {
	case !strings.HasPrefix(Magic, string(header[:min(n, len(Magic))])):
		return 0, nil, errors.New("the data is not in this library's binary format, or its start is damaged")
	case n > 0 && errors.Is(err, io.EOF):
		return 0, nil, cutShort(io.ErrUnexpectedEOF)
	case err != nil:
		return 0, nil, cutShort(err)
	case header[len(Magic)] < 1 || header[len(Magic)] > Version:
		return 0, nil, RefuseVersion(uint64(header[len(Magic)]), Version)
	}
	length := binary.LittleEndian.Uint64(header[len(Magic)+2:])
	if limit -= int64(HeaderSize + checksumSize); limit < 0 || length > uint64(limit) {
		return 0, nil, fmt.Errorf("the data claims %d bytes, so it is damaged or %w", length, ErrTooLarge)
	}
	frame := bytes.NewBuffer(header) // grows only with what really arrives
	frame.Grow(int(min(size, int64(length))) + checksumSize + bytes.MinRead)
	if _, err := io.CopyN(frame, src, int64(length)+checksumSize); errors.Is(err, io.EOF) {
		return 0, nil, cutShort(io.ErrUnexpectedEOF)
	} else if err != nil {
		return 0, nil, err
	}
	data := frame.Bytes()[:frame.Len()-checksumSize]
	if crc32.Checksum(data, castagnoli) != binary.LittleEndian.Uint32(frame.Bytes()[len(data):]) {
		return 0, nil, errors.New("the data is damaged: its checksum is wrong; use another copy")
	}
	body := NewReader(data[HeaderSize:])
	body.Version = header[len(Magic)]
	return Content(header[len(Magic)+1]), body, nil
}

// SizeOf returns how many bytes src really has, if it is a buffer or a file, and otherwise 0.
func SizeOf(src io.Reader) int64 {
	switch src := src.(type) {
	case interface{ Len() int }:
		return int64(max(0, src.Len()))
	case *os.File:
		info, statErr := src.Stat()
		if at, err := src.Seek(0, io.SeekCurrent); statErr == nil && err == nil && info.Mode().IsRegular() {
			return max(0, info.Size()-at)
		}
	}
	return 0
}

// ErrTooLarge is the reason given for input past its limit.
var ErrTooLarge = errors.New("larger than the limit; raise that with snapshot.MaxBytes")

// RefuseVersion returns the error for a format version that is not known.
func RefuseVersion(found, newest uint64) error {
	return fmt.Errorf("the data has format version %d, and this program reads up to %d; it needs a newer program, or is damaged", found, newest)
}

func cutShort(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the data is truncated: %w", err)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("there is no data: %w", err)
	}
	return err
}

// ReadAll reads src, which has about the given size, or raises a fault if it has more than limit bytes. It uses the memory of spare, which may be nil.
func ReadAll(src io.Reader, size, limit int64, spare []byte) []byte {
	data := bytes.NewBuffer(spare[:0])
	if size <= limit {
		data.Grow(int(size) + bytes.MinRead)
		var err error
		size, err = data.ReadFrom(io.LimitReader(src, limit+1))
		schema.Check(err)
	}
	if size > limit {
		schema.Raise("at over %d bytes, the data is %w", limit, ErrTooLarge)
	}
	return data.Bytes()
}
