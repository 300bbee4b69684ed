package wire

import (
	"errors"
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
	m := &Messages{options: options, encoder: NewEncoder()}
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

// Encode returns the data of a message, with each ID as a function translates it.
func (m *Messages) Encode(v plan.Value, translate func(ids.ID) ids.ID) []byte {
	m.encoder.TranslateID = translate
	return m.encoder.Value(codec.AppendBytes(nil, labelOf(v.Type)), v)
}

// Decode returns a message, with each ID as a function translates it. It is nil if it is skipped.
func (m *Messages) Decode(data []byte, translate func(ids.ID) ids.ID) any {
	r := &m.values
	r.Reset(data)
	label := r.Bytes()
	name, _ := splitLabel(label)
	r.path = fault.Quote(name)
	candidates := m.options.Concretes.Named(name)
	i := slices.IndexFunc(candidates, func(t *plan.Type) bool {
		return t.CheckConcrete(plan.Sent) == nil && labelOf(t) == string(label)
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
