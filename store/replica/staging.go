package replica

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// A staging has the deep blobs that have changed, before an encoded world takes them in. Encoding those can fail, and
// then the encoded world must be as it was.
type staging struct {
	changes mem.Queue[stagedChange] // in the order of the scan
	data    []byte

	encoder codec.Encoder
	// What the encoder has met in the last blob.
	kind        *kind
	references  []ids.ID
	metPrivate  bool
	metAudience bool // a new one, in any blob since the last clear
}

type stagedChange struct {
	kind   *kind
	row    int
	leaf   *leaf
	data   []byte
	secret *secret
}

func (s *staging) init() {
	s.encoder = newEncoder()
	s.encoder.TranslateID = func(id ids.ID) ids.ID {
		s.references = append(s.references, id)
		return id
	}
	s.encoder.Withholds = func(f *plan.Field) bool {
		s.metPrivate = true
		s.metAudience = s.kind.addAudience(f.Audience) || s.metAudience // which only an interface can bring
		return false
	}
}

// encode appends a blob with all of its IDs and private parts.
func (s *staging) encode(b []byte, k *kind, f *leaf, v plan.Value) []byte {
	s.kind = k
	s.references = s.references[:0]
	s.metPrivate = false
	return f.appendBlob(b, &s.encoder, v)
}

func (s *staging) isNext(k *kind, row int) bool {
	return s.changes.Len() > 0 && s.changes.First().row == row && s.changes.First().kind == k
}

func (s *staging) pop() stagedChange { return s.changes.Pop() }

func (s *staging) clear() {
	for s.changes.Len() > 0 {
		s.changes.Pop()
	}
	const spareBytes = 16 << 10 // that are worth keeping for the next tick
	s.data = track.Fitted(s.data[:0], len(s.data)+spareBytes)
}

// stage finds the deep blobs that have changed, or raises a fault that names the entity.
func (ew *encodedWorld) stage(isRewound bool) {
	ew.staged.clear()
	var current *shadow
	where := func() string { return fmt.Sprint(current.table.Type(), " ", ew.body.id) }
	fault.Within(where, func() {
		for _, current = range ew.shadows {
			if current != nil && current.deep != nil {
				current.findDeepChanges(ew, isRewound)
			}
		}
	})
	if ew.staged.metAudience {
		ew.widenedAt = ew.tick + 1
		ew.staged.metAudience = false
	}
}

// stageRow encodes the deep blobs of one entity.
func (ew *encodedWorld) stageRow(k *kind, row int) {
	ew.body.inRow(k.table.Rows(), row)
	e := ew.find(ew.body.id)
	isKnown := e != nil && ew.holds(e, ew.body.id, k)
	s := &ew.staged
	for _, f := range k.deep {
		v, start := ew.body.value(f), len(s.data)
		s.data = s.encode(s.data, k, f, v)
		if isKnown && bytes.Equal(s.data[start:], e.cells[f.index].data) {
			s.data = s.data[:start]
			continue
		}
		change := stagedChange{kind: k, row: row, leaf: f, data: s.data[start:]}
		if len(s.references) > 0 || s.metPrivate {
			change.secret = &secret{value: v.Standalone(), references: slices.Clone(s.references)}
			fault.Check(change.secret.value.Unshare(plan.Sent))
		}
		s.changes.Push(change)
	}
}
