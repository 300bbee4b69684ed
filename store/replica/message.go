package replica

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
)

// A postOffice is what either end needs for messages.
type postOffice struct {
	options *option.Reading
	outbox  channel.Outbox
	inbox   channel.Inbox
	// isAsked is set while the other end is waiting to hear how many messages have been read.
	isAsked bool

	encoder codec.Encoder
	values  valueReader
}

func (o *postOffice) init(options *option.Reading) {
	o.options = options
	o.encoder = newEncoder()
	o.values.useTypes(newRemoteTypes(nil, options)) // whose requests for descriptions go nowhere, since a message is never adapted
	o.values.Budget = new(plan.Budget)
}

// copyOf returns a message as a value. That still shares what the message does.
func (o *postOffice) copyOf(message any) plan.Value {
	if message == nil {
		fault.Raise("the message is nil; pass a struct")
	}
	t := plan.Owning(reflect.TypeOf(message))
	if known := o.options.Concretes.All(); !slices.Contains(known, t) {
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

// encode returns the data of a message, with each ID as a function translates it.
func (o *postOffice) encode(v plan.Value, translate func(ids.ID) ids.ID) []byte {
	o.encoder.TranslateID = translate
	return o.encoder.Value(codec.AppendBytes(nil, labelOf(v.Type)), v)
}

// reserve makes room for a message, or raises a fault.
func (o *postOffice) reserve(data []byte) {
	if len(data) > channel.MaxMessage {
		const reason = "the message takes %d bytes, and the limit is %d; send it in parts"
		fault.Check(fault.Classed(ErrTooLarge, fmt.Errorf(reason, len(data), channel.MaxMessage)))
	}
	if !o.outbox.Reserve(len(data)) {
		fault.Check(ErrBacklog)
	}
}

// take adds a parcel to the inbox, and returns the data of its message, or nil if that is dropped.
func (o *postOffice) take(parcel []byte) []byte {
	data, ok := o.inbox.Add(parcel)
	if !ok {
		fault.Check(fault.Classed(ErrTooLarge, errors.New("the other end has sent more messages, or a larger one, than it may")))
	}
	return data
}

// decode returns a message, with each ID as a function translates it. It is nil if it is skipped.
func (o *postOffice) decode(data []byte, translate func(ids.ID) ids.ID) any {
	r := &o.values
	r.Reset(data)
	label := r.Bytes()
	name, _ := splitLabel(label)
	r.path = fault.Quote(name)
	candidates := o.options.Concretes.Named(name)
	i := slices.IndexFunc(candidates, func(t *plan.Type) bool {
		return t.CheckConcrete(plan.Sent) == nil && labelOf(t) == string(label)
	})
	if len(candidates) == 0 {
		return o.skip("unknown type of message " + r.path + "; add it to snapshot.Types")
	}
	if i < 0 {
		return o.skip("the other end declares the message " + r.path + " differently; build both ends alike")
	}
	v := candidates[i].New()
	r.TranslateID = translate
	r.Budget.Reset(min(o.options.MaxBytes, channel.MaxBacklog))
	err := fault.Catch(func() {
		fault.Check(r.Defaults.Start(v))
		r.Value(v)
	})
	if errors.Is(err, errNotYet) {
		return o.skip("the other end declares what the message " + r.path + " holds differently; build both ends alike")
	}
	fault.Check(err)
	if r.Left() > 0 {
		r.Damaged("more follows the end of a message")
	}
	return v.Reflect().Interface()
}

func (o *postOffice) skip(reason string) any {
	if !o.options.SkipUnknown {
		refuseMismatch("%s", reason)
	}
	o.options.NoteSkipped(o.values.path)
	return nil
}

func sameID(id ids.ID) ids.ID { return id }
