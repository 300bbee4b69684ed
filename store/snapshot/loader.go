package snapshot

import (
	"bytes"
	"io"
	"math"

	"github.com/entities/entities/internal/bind"
	"github.com/entities/entities/internal/bridge"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/image"
	"github.com/entities/entities/internal/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/wire"
	"github.com/entities/entities/store"
)

const defaultMaxBytes = 1 << 30

// An Option configures [Load], [LoadFile] and [Apply].
type Option struct{ configure func(*loader) }

// SkipUnknown leaves out the types and fields that the world does not know, rather
// than failing. Once the load has succeeded, report, unless nil, is called for each,
// with a path such as "Ghost" or "Player.Health.Regen". A skipped entity's ID is dead.
func SkipUnknown(report func(path string)) Option {
	return Option{func(l *loader) { l.skipUnknown, l.report = true, report }}
}

// MaxBytes refuses input of more than n bytes. The default is 1 GiB. It panics if n is negative.
func MaxBytes(n int64) Option {
	if n < 0 {
		core.Panicf("snapshot.MaxBytes(%d): the limit is negative; pass the most bytes to read", n)
	}
	return Option{func(l *loader) { l.maxBytes = min(n, math.MaxInt-bytes.MinRead) }}
}

// A loader is what the readers of both formats share.
type loader struct {
	known       []*core.Table
	maxBytes    int64
	skipUnknown bool
	report      func(path string)

	skipped    []string
	wasSkipped map[string]bool
}

// replace installs the image that read makes. Until that is complete, w is only read.
func replace(op string, w *store.World, options []Option, read func(*loader) *image.Image) error {
	c := bridge.Core(w)
	c.MustBeIdle(op)
	l := &loader{known: c.Known(), maxBytes: defaultMaxBytes, wasSkipped: map[string]bool{}}
	for _, option := range options {
		if option.configure != nil {
			option.configure(l)
		}
	}
	if err := attempt(op, func() { read(l).Install(c) }); err != nil {
		return err
	}
	for _, path := range l.skipped {
		if l.report != nil {
			l.report(path)
		}
	}
	return nil
}

func (l *loader) frame(src io.Reader, size int64, want wire.Content) *wire.Reader {
	content, body, err := wire.ReadFrame(src, size, l.maxBytes)
	if fault.Check(err); content != want {
		fault.Raise("the data is of the wrong kind: a save is for Load, and a diff for Apply")
	}
	return body
}

func (l *loader) skip(path, refusal string) {
	if !l.skipUnknown {
		fault.Raise("%s, or pass snapshot.SkipUnknown", refusal)
	}
	if !l.wasSkipped[path] {
		l.wasSkipped[path], l.skipped = true, append(l.skipped, path)
	}
}

func (l *loader) newBinder(src bind.Source) *bind.Binder {
	return &bind.Binder{Source: src, SawID: func(ids.ID, bool) {}, Unknown: l.skip}
}

// table returns the table and schema that a type's name in a file stands for, or nils if it is to be skipped.
func (l *loader) table(name string, mode schema.Mode) (*core.Table, *schema.Entity) {
	found := namesakes(name, l.known)
	if len(found) == 0 {
		known := make([]string, len(l.known))
		for i, t := range l.known {
			known[i], _ = schema.Names(t.Layout)
		}
		l.skip(bind.Quote(name), "unknown type "+bind.Quote(name)+"; the world knows "+bind.Choices(known)+
			": call store.Of for another before loading, tag a renamed one's base `entity:\"was=…\"`")
		return nil, nil
	}
	e, err := schema.Of(found[0].Layout, mode)
	if fault.Check(err); e.Skipped {
		return nil, nil
	}
	return found[0], e
}

// namesakes returns the one table that a name stands for, or none.
func namesakes(name string, known []*core.Table) (tables []*core.Table) {
	for _, i := range schema.Match(name, len(known), func(i int) (string, []string) { return schema.Names(known[i].Layout) }) {
		tables = append(tables, known[i])
	}
	if len(tables) > 1 {
		fault.Raise("the name %s could mean %v or %v; tag the base of one `entity:\"name=…\"`, or drop a was=",
			bind.Quote(name), tables[0].Type, tables[1].Type)
	}
	return tables
}

// order passes on the order of a pool, which a file names by a field of its first owner.
// If that is no longer a sidecar, there is no order to keep.
func order(b *image.Builder, field string, owners []ids.ID) {
	if len(owners) == 0 || b.TableOf(owners[0]) == nil {
		return
	}
	own := shape.Of(b.TableOf(owners[0]).Type).Own
	for _, i := range schema.Match(field, len(own), func(i int) (string, []string) { return own[i].Name, own[i].Tags.Was }) {
		if own[i].Sidecar != nil {
			b.Order(own[i].Sidecar.Type, owners)
		}
	}
}
