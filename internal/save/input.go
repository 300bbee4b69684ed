package save

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
)

// An Input is a stream that is not trusted.
type Input struct {
	io.Reader
	size int64 // the actual number of bytes left if the stream is a buffer or a file, and otherwise 0
}

// NewInput returns the input that reads src.
func NewInput(src io.Reader) Input {
	in := Input{Reader: src}
	switch src := src.(type) {
	case interface{ Len() int }:
		in.size = int64(max(0, src.Len()))
	case *os.File:
		info, statErr := src.Stat()
		at, seekErr := src.Seek(0, io.SeekCurrent)
		if statErr == nil && seekErr == nil && info.Mode().IsRegular() {
			in.size = max(0, info.Size()-at)
		}
	}
	return in
}

// peek returns the first few bytes without consuming them. It adds a buffer, so the underlying reader may be read
// further than the caller reads.
func (in *Input) peek() []byte {
	const few = 64
	buffered := bufio.NewReaderSize(in.Reader, few)
	in.Reader = buffered
	start, err := buffered.Peek(few)
	if !errors.Is(err, io.EOF) {
		fault.Check(err)
	}
	return start
}

// IsBinary reports whether the input begins as a binary file does.
func (in *Input) IsBinary() bool { return bytes.HasPrefix(in.peek(), []byte(Magic[:1])) }

// ReadText returns the whole of a JSON file, converted to UTF-8. It raises a fault if the text is over limit bytes.
func (in Input) ReadText(limit int64) string {
	in.Reader = transform.NewReader(in.Reader, unicode.BOMOverride(transform.Nop))
	jsonc.CheckStart(in.peek())
	var text strings.Builder
	size := in.size
	if size <= limit {
		text.Grow(int(size))
		size = fault.Must(io.CopyBuffer(&text, io.LimitReader(in, limit+1), make([]byte, 4096)))
	}
	if size > limit {
		fault.Raise("at over %d bytes, the data is %w", limit, fault.ErrTooLarge)
	}
	return text.String()
}
