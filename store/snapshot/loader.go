package snapshot

import (
	"bytes"
	"io"
	"math"

	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/image"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

const defaultMaxBytes = 1 << 30

// An Option configures [Load], [LoadFile] and [Apply].
type Option struct{ configure func(*loader) }

// SkipUnknown leaves out the types and fields that the world does not know, rather
// than failing. Once the load has succeeded, report, unless nil, is called for each,
// with a path such as "Ghost" or "Player.Health.Regen". A skipped entity's ID is dead.
func SkipUnknown(report func(path string)) Option {
	return Option{func(l *loader) { l.SkipUnknown, l.report = true, report }}
}

// MaxBytes refuses input of more than n bytes. The default is 1 GiB. It panics if n is negative.
func MaxBytes(n int64) Option {
	if n < 0 {
		world.Panicf("snapshot.MaxBytes(%d): the limit is negative; pass the most bytes to read", n)
	}
	return Option{func(l *loader) { l.maxBytes = min(n, math.MaxInt-bytes.MinRead) }}
}

// A loader is one call that replaces a world.
type loader struct {
	*image.Loader
	maxBytes int64
	report   func(path string)
}

// replace installs the contents that read makes. Until those are complete, w is only read.
func replace(op string, w *store.World, options []Option, read func(*loader) *world.Contents) error {
	c := (*world.World)(w)
	c.MustBeIdle(op)
	l := &loader{Loader: image.NewLoader(c), maxBytes: defaultMaxBytes}
	defer l.Close()
	for _, option := range options {
		if option.configure != nil {
			option.configure(l)
		}
	}
	if err := attempt(op, func() { c.Replace(op, read(l)) }); err != nil {
		return err
	}
	for _, path := range l.Skipped {
		if l.report != nil {
			l.report(path)
		}
	}
	return nil
}

func (l *loader) frame(src io.Reader, size int64, want codec.Content) *codec.Reader {
	content, body, err := codec.ReadFrame(src, size, l.maxBytes)
	if schema.Check(err); content != want {
		schema.Raise("the data is of the wrong kind: a save is for Load, and a diff for Apply")
	}
	return body
}
