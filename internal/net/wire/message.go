package wire

import (
	"encoding/binary"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
)

// Messages encodes and decodes the messages of one end.
type Messages struct {
	options *option.Reading
	encoder codec.Encoder
	values  ValueReader
}

// NewMessages returns the coder for the types that some options name.
func NewMessages(options *option.Reading) *Messages {
	m := &Messages{options: options, encoder: NewMessageEncoder()}
	m.values.Init(NewTypes(nil, options)) // whose requests for descriptions go nowhere, since a message is never adapted
	m.values.Budget = new(plan.Budget)
	return m
}

// ValueOf returns a message as a value. That still shares what the message does.
func (m *Messages) ValueOf(message any) plan.Value {
	if message == nil {
		fault.Raise("the message is nil; pass a struct")
	}
	t := plan.Owning(reflect.TypeOf(message))
	if known := m.options.Concretes.All(); !slices.Contains(known, t) {
		if t.Kind == plan.Pointer && slices.ContainsFunc(known, func(k *plan.Type) bool { return k.Go == t.Go.Elem() }) {
			fault.Raise("the message is a %v; pass the struct itself, as snapshot.Types was given", t.Go)
		}
		fault.Raise("%v is no type of message here; give both ends a value of it with snapshot.Types", t.Go)
	}
	fault.Check(t.CheckConcrete(plan.Sent))
	v := t.New()
	v.Reflect().Set(reflect.ValueOf(message))
	return v
}

// A Stamp stands for one visit of one peer. A message that has IDs bears the stamp of the visit in which they mean
// something, and in any other they are zero.
type Stamp uint32

// StampOf returns that of a peer after so many moves. It is never 0.
func StampOf(peer uint32, moves uint64) Stamp {
	const golden = 0x9e3779b9 // so that the stamps of a server's peers, which are numbered in turn, lie far apart
	return Stamp(max(1, peer+uint32(moves)*golden))
}

// Encode returns the data of a message, with each ID as a function translates it.
func (m *Messages) Encode(v plan.Value, stamp Stamp, translate func(ids.ID) ids.ID) (data []byte, hasIDs bool) {
	clear(m.encoder.Concretes)
	m.encoder.TranslateID = func(id ids.ID) ids.ID {
		hasIDs = true
		return translate(id)
	}
	data = m.encoder.Value(codec.AppendBytes([]byte{0}, m.encoder.Label(v.Type)), v)
	if hasIDs {
		data = append(binary.AppendUvarint(nil, uint64(stamp)), data[1:]...)
	}
	return data, hasIDs
}

// RefusePrivate raises a fault if the message that was last encoded, which has a type, holds a private field.
func (m *Messages) RefusePrivate(t *plan.Type) {
	for _, t := range slices.AppendSeq([]*plan.Type{t}, maps.Values(m.encoder.Concretes)) {
		if !t.HoldsPrivate() {
			continue
		}
		t.WalkFields(func(path string, f *plan.Field) bool {
			if f.Private && f.In(plan.Sent) {
				fault.Raise("%s.%s is private, and a message has no owners to keep it for; send a struct without it", t.SavedName(), path)
			}
			return f.In(plan.Sent)
		})
	}
}

// Decode returns a message, with each ID as a function translates it. It is nil if it is skipped.
func (m *Messages) Decode(data []byte, stamp Stamp, translate func(ids.ID) ids.ID) any {
	r := &m.values
	r.Reset(data)
	if r.Uint() != uint64(stamp) {
		translate = func(ids.ID) ids.ID { return ids.ID{} }
	}
	label := r.Bytes()
	name, _ := splitLabel(label)
	r.path = fault.Quote(name)
	candidates := m.options.Concretes.Named(name)
	i := slices.IndexFunc(candidates, func(t *plan.Type) bool {
		return t.CheckConcrete(plan.Sent) == nil && Describe(t).messageLabel == string(label)
	})
	if len(candidates) == 0 {
		return m.skip("unknown type of message " + r.path + "; add it to snapshot.Types")
	}
	if i < 0 {
		return m.skip("the other end declares the message " + r.path + " differently; build both ends alike")
	}
	v := candidates[i].New()
	r.TranslateID = translate
	r.Budget.Reset(min(m.options.MaxBytes, channel.MaxBacklog))
	err := fault.Catch(func() {
		fault.Check(r.Defaults.Start(v))
		r.Value(v)
	})
	if errors.Is(err, ErrNotYet) {
		return m.skip("the other end declares what the message " + r.path + " holds differently; build both ends alike")
	}
	fault.Check(err)
	if r.Left() > 0 {
		r.Damaged("more follows the end of a message")
	}
	return v.Reflect().Interface()
}

func (m *Messages) skip(reason string) any {
	if !m.options.SkipUnknown {
		fault.RaiseAs(ErrMismatch, "%s", reason)
	}
	m.options.NoteSkipped(m.values.path)
	return nil
}
