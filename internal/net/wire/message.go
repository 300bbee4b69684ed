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

// NewMessages returns a coder for the message types that the options name.
func NewMessages(options *option.Reading) *Messages {
	m := &Messages{options: options, encoder: NewMessageEncoder()}
	// Its requests for descriptions are never sent, because a message is never adapted to a different declaration.
	m.values.Init(NewTypes(nil, options))
	m.values.Budget = new(plan.Budget)
	return m
}

// ValueOf returns a shallow copy of a message as a plan.Value. It raises a fault unless the message's type was given to
// snapshot.Types and can be sent.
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

// A Stamp identifies one visit, which is one peer's stay on one server. A message that holds IDs carries the stamp of
// the visit to which the IDs belong. If it is decoded in any other visit, its IDs are read as zero.
type Stamp uint32

// StampOf returns the stamp of a peer that has moved between servers the given number of times. It is never 0.
func StampOf(peer uint32, moves uint64) Stamp {
	const golden = 0x9e3779b9 // keeps the stamps far apart, although a server numbers its peers consecutively
	return Stamp(max(1, peer+uint32(moves)*golden))
}

// Encode encodes a message, and passes each ID through translate. It also reports whether the message has any IDs.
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

// RefusePrivate raises a fault if the message that was last encoded holds a private field. t is that message's type.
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

// Decode decodes a message, and passes each ID through translate. If the message's type is unknown or declared
// differently, Decode returns nil under snapshot.SkipUnknown, and otherwise raises a fault.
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
