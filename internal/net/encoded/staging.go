package encoded

import (
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// A staging carries results from the first step of an Update to the second: the rows that may have changed, and the new
// encodings of their blobs. Scalars are encoded in the second step, because encoding a scalar cannot fail.
type staging struct {
	rows  []stagedRow
	blobs []stagedBlob
	// The staged blobs and secrets hold indexes into these slices.
	data       []byte
	secrets    []stagedSecret
	references []ids.ID

	encoder codec.Encoder
	// The kind of the blob that was encoded last, and the IDs and private fields that the encoder found in that blob.
	kind       *Kind
	met        []ids.ID
	metPrivate bool
	// metAudience is set if a value inside an interface has named an audience that was new to the entity's kind.
	metAudience bool
}

type stagedRow struct {
	kind     *Kind
	row      int32
	blobs    int32 // how many of staging.blobs belong to this row; they follow the previous row's blobs
	suspects wire.LeafSet
	isNew    bool // the encoded world lacks the entity, or has it as another type
}

type stagedBlob struct {
	leaf     *wire.Leaf
	from, to int // a range of staging.data
	secret   int // the index in staging.secrets plus 1, or 0 if the blob has no secret
}

type stagedSecret struct {
	value    plan.Value
	from, to int // a range of staging.references
}

func (s *staging) init() {
	s.encoder = wire.NewEncoder()
	s.encoder.TranslateID = func(id ids.ID) ids.ID {
		s.met = append(s.met, id)
		return id
	}
	s.encoder.Withholds = func(f *plan.Field) bool {
		s.metPrivate = true
		s.metAudience = s.kind.addAudience(f.Audience) || s.metAudience
		return false
	}
}

func (s *staging) clear() {
	const spare = 1 << 10 // spare capacity, in items, that is worth keeping for the next tick
	clear(s.secrets)
	s.rows = track.Fitted(s.rows[:0], len(s.rows)+spare)
	s.blobs = track.Fitted(s.blobs[:0], len(s.blobs)+spare)
	s.data = track.Fitted(s.data[:0], len(s.data)+16*spare)
	s.secrets = track.Fitted(s.secrets[:0], len(s.secrets)+spare)
	s.references = track.Fitted(s.references[:0], len(s.references)+spare)
}

// encodeBlob encodes a blob in full, with all of its IDs and private fields. The result is valid until the next call of
// any method of s.
func (s *staging) encodeBlob(k *Kind, f *wire.Leaf, v plan.Value) []byte {
	s.kind, s.met, s.metPrivate = k, s.met[:0], false
	extended := f.AppendBlob(s.data, &s.encoder, v)
	s.data = extended[:len(s.data)]
	return extended[len(s.data):]
}

// addBlob stages data, which encodeBlob must just have returned. If the blob holds IDs or private fields, value becomes
// the value of its Secret.
func (s *staging) addBlob(f *wire.Leaf, data []byte, value plan.Value) {
	blob := stagedBlob{leaf: f, from: len(s.data), to: len(s.data) + len(data)}
	s.data = s.data[:blob.to]
	if len(s.met) > 0 || s.metPrivate {
		s.secrets = append(s.secrets, stagedSecret{value, len(s.references), len(s.references) + len(s.met)})
		s.references = append(s.references, s.met...)
		blob.secret = len(s.secrets)
	}
	s.blobs = append(s.blobs, blob)
}

func (s *staging) dataOf(blob stagedBlob) []byte { return s.data[blob.from:blob.to] }

func (s *staging) secretOf(blob stagedBlob) Secret {
	if blob.secret == 0 {
		return Secret{}
	}
	secret := s.secrets[blob.secret-1]
	return Secret{secret.value, s.references[secret.from:secret.to]}
}
