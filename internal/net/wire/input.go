package wire

import (
	"encoding/binary"
	"reflect"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

const (
	// MaxInput is the most bytes in an input.
	MaxInput = 64
	// MaxInputs is how many either end holds.
	MaxInputs = 128
	// MomentsPerTick is how finely a moment is sent.
	MomentsPerTick = 1024
)

// An Input is one that is encoded. They are numbered from 1.
type Input struct {
	Number uint64
	Moment uint64 // in those parts of a tick
	size   uint8
	data   [MaxInput]byte
}

// NewInput returns an input with a copy of some data, which must fit.
func NewInput(number, moment uint64, data []byte) Input {
	in := Input{Number: number, Moment: moment}
	in.size = uint8(copy(in.data[:], data))
	return in
}

// Data returns the encoding of the input's value.
func (in *Input) Data() []byte { return in.data[:in.size] }

// InputType returns the plan of I, or panics in the name of op.
func InputType[I any](op string) *plan.Type {
	t := plan.Owning(reflect.TypeFor[I]())
	if err := t.CheckConcrete(plan.Sent); err != nil {
		world.Panicf("%s[%v]: %w", op, t.Go, err)
	}
	return t
}

// RefuseInputType panics, in the name of op, because a connection has had inputs of another type than I.
func RefuseInputType[I any](op string) {
	world.Panicf("%s[%v]: this connection's inputs are of another type; use one struct for all", op, reflect.TypeFor[I]())
}

// Inputs is the section of an ack that has them.
type Inputs struct {
	First uint64 // the client has given up on any before this one
	// Foreign is how many from there on are from before the client's present visit, so that their IDs and moments mean
	// nothing in it.
	Foreign uint64
	// Type is sent until the peer has received any input, and is otherwise zero.
	Type Checksums

	list []byte
}

// The flags below the number of the first input.
const (
	typeFlag uint64 = 1 << iota
	foreignFlag
	inputFlags = iota
)

// An InputWriter appends that section.
type InputWriter struct {
	Out           []byte
	first, moment uint64
	// The most that Out may grow to. The first input has a limit of its own, so that even the largest gets in.
	limit, nextLimit int
}

// Writer begins the section, which is to take about room bytes. Its first input may exceed that, up to most bytes.
func (s *Inputs) Writer(b []byte, room, most int) InputWriter {
	const endMark = 1 // byte
	w := InputWriter{first: s.First, limit: len(b) + room - endMark, nextLimit: len(b) + most - endMark}
	flags := flagIf(s.Type != Checksums{}, typeFlag) | flagIf(s.Foreign > 0, foreignFlag)
	w.Out = binary.AppendUvarint(b, s.First<<inputFlags|flags)
	if flags&typeFlag != 0 {
		w.Out = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(w.Out, s.Type.Schema), s.Type.Whole)
	}
	if flags&foreignFlag != 0 {
		w.Out = binary.AppendUvarint(w.Out, s.Foreign)
	}
	return w
}

// Room returns about how many bytes are left.
func (w *InputWriter) Room() int { return w.limit - len(w.Out) }

// Add appends an input, and reports whether it fits.
func (w *InputWriter) Add(in *Input) bool {
	var room [MaxInput + 3*binary.MaxVarintLen64]byte
	b := binary.AppendUvarint(room[:0], in.Number-w.first+1)
	b = binary.AppendVarint(b, int64(in.Moment-w.moment))
	b = codec.AppendBytes(b, in.Data())
	if len(w.Out)+len(b) > w.nextLimit {
		return false
	}
	w.Out = append(w.Out, b...)
	w.moment = in.Moment
	w.nextLimit = w.limit
	return true
}

// End returns the ack with the whole section.
func (w *InputWriter) End() []byte { return append(w.Out, 0) }

func (s *Inputs) parse(r *codec.Reader) {
	head := channel.Counter(r)
	s.First = head >> inputFlags
	if s.First == 0 {
		r.Damaged("inputs count from 1")
	}
	if head&typeFlag != 0 {
		s.Type = Checksums{r.Uint32(), r.Uint32()}
	}
	if head&foreignFlag != 0 {
		s.Foreign = channel.Counter(r)
	}
	s.list = r.Rest()
	s.read(r, func(Input) {})
}

// Each calls a function with each input of a section that has been parsed.
func (s *Inputs) Each(take func(Input)) {
	var r codec.Reader
	r.Reset(s.list)
	s.read(&r, take)
}

func (s *Inputs) read(r *codec.Reader, take func(Input)) {
	var moment uint64
	for place := r.Below(MaxInputs + 1); place > 0; place = r.Below(MaxInputs + 1) {
		moment += uint64(r.Int())
		take(NewInput(s.First+uint64(place)-1, moment, r.Take(r.Below(MaxInput+1))))
	}
}
