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
	// MaxInput is the largest size of an encoded input, in bytes.
	MaxInput = 64
	// MaxInputs is the most inputs that either end holds at a time.
	MaxInputs = 128
	// MomentsPerTick is the resolution of a moment on the wire: moments are sent in 1,024ths of a tick.
	MomentsPerTick = 1024
)

// An Input is one encoded input. Inputs are numbered from 1.
type Input struct {
	Number uint64
	Moment uint64 // the moment that the client was drawing, in units of 1/MomentsPerTick of a tick
	size   uint8
	data   [MaxInput]byte
}

// NewInput returns an input with a copy of data, which must be at most MaxInput bytes long.
func NewInput(number, moment uint64, data []byte) Input {
	in := Input{Number: number, Moment: moment}
	in.size = uint8(copy(in.data[:], data))
	return in
}

// Data returns the encoding of the input's value.
func (in *Input) Data() []byte { return in.data[:in.size] }

// InputType returns the plan of I. If I cannot be sent, it panics with a message that names the operation op.
func InputType[I any](op string) *plan.Type {
	t := plan.Owning(reflect.TypeFor[I]())
	if err := t.CheckConcrete(plan.Sent); err != nil {
		world.Panicf("%s[%v]: %w", op, t.Go, err)
	}
	return t
}

// RefuseInputType panics because the connection's inputs are of a type other than I. The message names the operation
// op.
func RefuseInputType[I any](op string) {
	world.Panicf("%s[%v]: this connection's inputs are of another type; use one struct for all", op, reflect.TypeFor[I]())
}

// Inputs is the section of an ack that carries inputs.
type Inputs struct {
	First uint64 // the number of the first input that the client still offers
	// Foreign is how many inputs, starting at First, were made before the client's current visit (see Stamp). Their IDs
	// and moments belong to another world, and mean nothing in the current one.
	Foreign uint64
	// Type has the checksums of the inputs' type. It is sent until the peer has received an input, and is zero after
	// that.
	Type Checksums

	list []byte
}

// The flags that share a varint with Inputs.First, in its low bits.
const (
	typeFlag uint64 = 1 << iota
	foreignFlag
	inputFlags = iota
)

// An InputWriter appends the Inputs section to an ack.
type InputWriter struct {
	Out           []byte
	first, moment uint64
	// Both are limits on len(Out). nextLimit applies to the next input. It starts higher, so that even the largest
	// input fits as the first, and equals limit after that.
	limit, nextLimit int
}

// Writer appends the head of the section to b, and returns a writer for the inputs. The section should take about room
// bytes, but may grow to most bytes for the sake of its first input.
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

// Add appends an input if it fits, and reports whether it did.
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

// End closes the section, and returns the ack so far.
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

// Each calls take with each input of a parsed section.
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
