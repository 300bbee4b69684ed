package codec

import (
	"encoding/binary"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/standard"
)

// An Encoder writes values in the binary encoding. Their types must have passed plan.Type.Check for the encoder's
// Scope. Once its buffers have grown, it allocates only for types that marshal themselves.
type Encoder struct {
	Scope plan.Scope
	// Prefer chooses between text and binary for a type that has both kinds of marshalling method.
	Prefer plan.Marshalling
	// Marshal, if set, is called in place of standard.Marshal.
	Marshal func(plan.Value, plan.Marshalling) ([]byte, error)
	// IDsAsStructs makes a Schema describe a type that is declared from an ID as its underlying struct, and not as an
	// ID. The encoded values are the same either way.
	IDsAsStructs bool
	// OmitsZones writes each time with a zone offset of 0, so that only the instant counts.
	OmitsZones bool
	// Enums, if set, records each enum value that is written, except inside fields tagged bynumber.
	Enums Enums
	// Concretes collects, by saved name, the concrete types that the encoder has found inside interfaces.
	Concretes map[string]*plan.Type

	// Label, if set, returns what to write in place of the name of a concrete type inside an interface. The concrete
	// value is then prefixed with its length, so that a reader that does not know the type can skip the value.
	Label func(*plan.Type) string
	// TranslateID, if set, returns the ID to write in place of each nonzero ID. A map entry is left out if an ID in its
	// key is translated to zero.
	TranslateID func(ids.ID) ids.ID
	// Withholds, if set, reports whether to write a private field as absent. It applies in the scope plan.Sent.
	Withholds func(*plan.Field) bool

	step     float64 // the step that floats in the current field are rounded to, or 0
	byNumber bool    // the current value is inside a field tagged bynumber
	lostIDs  int     // the number of IDs that TranslateID has turned into zero
	sorter   sorter
}

// Value appends a value.
func (e *Encoder) Value(b []byte, v plan.Value) []byte {
	e.begin()
	return e.value(b, v, 0)
}

// RoundedValue appends a value with its floats rounded to multiples of step. A step of 0 means no rounding.
func (e *Encoder) RoundedValue(b []byte, v plan.Value, step float64) []byte {
	e.begin()
	e.step = step
	return e.value(b, v, 0)
}

// Field appends v, the value of the field f. For a sidecar that is not attached, v is Absent.
func (e *Encoder) Field(b []byte, f *plan.Field, v plan.Value) []byte {
	e.begin()
	if f.Plain {
		return e.value(b, v, 0)
	}
	return e.field(b, f, v, 0)
}

// begin resets the state that an earlier call may have left behind if a fault interrupted it.
func (e *Encoder) begin() {
	e.step = 0
	e.byNumber = false
	e.sorter.entries = e.sorter.entries[:0]
}

// IsOptional reports whether the field's encoding begins with a byte that says whether a value follows.
func IsOptional(f *plan.Field, scope plan.Scope) bool {
	return f.Storage == plan.Sidecar || f.Private && scope == plan.Sent
}

func (e *Encoder) field(b []byte, f *plan.Field, v plan.Value, depth int) []byte {
	if IsOptional(f, e.Scope) {
		withheld := f.Private && e.Withholds != nil && e.Withholds(f)
		if v.Absent() || withheld {
			return append(b, 0)
		}
		b = append(b, 1)
	}
	step, byNumber := e.step, e.byNumber
	if f.Step != 0 && e.Scope == plan.Sent {
		e.step = f.Step
	}
	e.byNumber = byNumber || f.ByNumber
	b = e.value(b, v, depth)
	e.step, e.byNumber = step, byNumber
	return b
}

func (e *Encoder) value(b []byte, v plan.Value, depth int) []byte {
	if v.Type.Enum {
		e.noteEnum(v)
	}
	switch v.Type.Kind {
	case plan.Bool, plan.Byte:
		return append(b, byte(v.Uint()))
	case plan.Int:
		return binary.AppendVarint(b, v.Int())
	case plan.Uint:
		return binary.AppendUvarint(b, v.Uint())
	case plan.Float32:
		if e.step != 0 {
			return appendRounded(b, v.Float(), e.step)
		}
		return appendFloat32(b, *v.Float32())
	case plan.Float64:
		if e.step != 0 {
			return appendRounded(b, v.Float(), e.step)
		}
		return appendFloat64(b, *v.Float64())
	case plan.String:
		return AppendBytes(b, *v.Text())
	case plan.ID:
		return AppendID(b, translate(*v.ID(), e.TranslateID, &e.lostIDs))
	case plan.Struct:
		return e.fields(b, v, depth)
	default:
		return e.other(b, v, depth)
	}
}

func (e *Encoder) noteEnum(v plan.Value) {
	if e.Enums != nil && !e.byNumber {
		e.Enums.add(v)
	}
}

// translate returns what to makes of id, and adds one to lost if that is zero. A zero ID stays zero, and a nil function
// leaves every ID as it is.
func translate(id ids.ID, to func(ids.ID) ids.ID, lost *int) ids.ID {
	if to == nil || id.IsZero() {
		return id
	}
	id = to(id)
	if id.IsZero() {
		*lost++
	}
	return id
}

func (e *Encoder) fields(b []byte, v plan.Value, depth int) []byte {
	leaves := v.Type.Leaves(e.Scope)
	if len(leaves) == 0 { // every value takes at least a byte, so a count never exceeds the bytes after it
		return append(b, 0)
	}
	for i := range leaves {
		switch f := &leaves[i]; {
		case !f.Plain:
			b = e.field(b, f, v.Field(f), depth)
		case f.Type.Kind == plan.Float64 && e.step == 0: // most game data is floats, so avoid a call for them
			b = appendFloat64(b, *v.Field(f).Float64())
		case f.Type.Kind == plan.Float32 && e.step == 0:
			b = appendFloat32(b, *v.Field(f).Float32())
		default:
			b = e.value(b, v.Field(f), depth)
		}
	}
	return b
}

// other encodes the rarer kinds. They are kept out of the method value so that it stays fast.
func (e *Encoder) other(b []byte, v plan.Value, depth int) []byte {
	switch v.Type.Kind {
	case plan.Complex64, plan.Complex128:
		return e.elements(b, v.Halves(), depth)
	case plan.Time:
		return e.moment(b, plan.MomentOf(*v.Time()))
	case plan.Marshalled:
		return e.marshalled(b, v, depth)
	case plan.Array:
		if v.Type.Len == 0 {
			return append(b, 0)
		}
		return e.elements(b, v.List(), depth)
	}
	if v.IsNil() {
		return append(b, 0)
	}
	if depth == 0 {
		fault.Check(v.CheckPaths(e.Scope))
	}
	depth = Deeper(v.Type, depth)
	switch v.Type.Kind {
	case plan.Slice:
		b = AppendCount(b, v.List().Len+1)
		return e.elements(b, v.List(), depth)
	case plan.Map:
		return e.entries(b, v, depth)
	case plan.Pointer:
		return e.value(append(b, 1), v.Held(), depth)
	default:
		return e.held(b, v.Held(), depth)
	}
}

func (e *Encoder) held(b []byte, v plan.Value, depth int) []byte {
	name := e.meet(v.Type)
	if e.Label == nil {
		return e.value(AppendBytes(b, name), v, depth)
	}
	b = AppendBytes(b, e.Label(v.Type))
	start := len(b)
	return InsertLength(e.value(b, v, depth), start)
}

// Deeper returns depth+1, for entering a slice, a map, or an owning pointer or interface of type t. It raises a fault
// if the result would exceed plan.MaxDepth.
func Deeper(t *plan.Type, depth int) int {
	if depth >= plan.MaxDepth {
		fault.Check(t.TooDeep())
	}
	return depth + 1
}

func (e *Encoder) moment(b []byte, m plan.Moment) []byte {
	if e.OmitsZones {
		m.Offset = 0
	}
	b = binary.AppendVarint(b, m.Unix)
	b = binary.AppendVarint(b, m.Nanos)
	return binary.AppendVarint(b, m.Offset)
}

func (e *Encoder) marshalled(b []byte, v plan.Value, depth int) []byte {
	if v.Type.As(e.Scope) != v.Type {
		return e.value(b, v.Structure(), depth)
	}
	marshal := standard.Marshal
	if e.Marshal != nil {
		marshal = e.Marshal
	}
	return AppendBytes(b, fault.Must(marshal(v, v.Type.Marshalling(e.Prefer))))
}

func (e *Encoder) elements(b []byte, list plan.List, depth int) []byte {
	if list.Elem.Kind == plan.Byte && (!list.Elem.Enum || e.Enums == nil) {
		return append(b, list.Bytes()...)
	}
	for i := range list.Len {
		b = e.value(b, list.At(i), depth)
	}
	return b
}

// meet records in Concretes a type found inside an interface, and returns the type's saved name.
func (e *Encoder) meet(t *plan.Type) string {
	name := t.SavedName()
	other := e.Concretes[name]
	if other == t {
		return name
	}
	if other != nil {
		fault.Raise("own fields hold a %v and a %v, which have the same name; "+
			"give one a field _ struct{} `entity:\"name=…\"`", other.Go, t.Go)
	}
	fault.Check(t.CheckConcrete(e.Scope))
	if e.Concretes == nil {
		e.Concretes = map[string]*plan.Type{}
	}
	e.Concretes[name] = t
	return name
}
