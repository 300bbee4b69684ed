package encoded

import (
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// A staging has the rows that may have changed and the new encodings of their blobs, from the first step of an Update to
// the second. Scalars are left to the second, since encoding those cannot fail.
type staging struct {
	rows  []stagedRow
	blobs []stagedBlob
	// What those point into.
	data       []byte
	secrets    []stagedSecret
	references []ids.ID

	encoder codec.Encoder
	// What the encoder has met in the last blob.
	kind       *Kind
	met        []ids.ID
	metPrivate bool
	// metAudience is set if an interface has brought an audience that its kind did not have.
	metAudience bool
}

type stagedRow struct {
	kind     *Kind
	row      int32
	blobs    int32 // how many of the staged ones are its own, which follow those of the row before
	suspects wire.LeafSet
	isNew    bool // the encoded world lacks the entity, or has it as another type
}

type stagedBlob struct {
	leaf     *wire.Leaf
	from, to int // in data
	secret   int // its place in secrets, counted from 1, or 0
}

type stagedSecret struct {
	value    plan.Value
	from, to int // in references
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
	const spare = 1 << 10 // items that are worth keeping for the next tick
	clear(s.secrets)
	s.rows = track.Fitted(s.rows[:0], len(s.rows)+spare)
	s.blobs = track.Fitted(s.blobs[:0], len(s.blobs)+spare)
	s.data = track.Fitted(s.data[:0], len(s.data)+16*spare)
	s.secrets = track.Fitted(s.secrets[:0], len(s.secrets)+spare)
	s.references = track.Fitted(s.references[:0], len(s.references)+spare)
}

// encodeBlob returns a blob with all of its IDs and private parts. It is good until the next call of any method.
func (s *staging) encodeBlob(k *Kind, f *wire.Leaf, v plan.Value) []byte {
	s.kind, s.met, s.metPrivate = k, s.met[:0], false
	extended := f.AppendBlob(s.data, &s.encoder, v)
	s.data = extended[:len(s.data)]
	return extended[len(s.data):]
}

// addBlob adds what encodeBlob has just returned, with a value that will do for its secret.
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
