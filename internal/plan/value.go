package plan

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Value is the address of a value, together with its plan. The value can be read and set, even if it is an unexported
// field.
//
// The methods do not check the value's kind. Each may be called only for the kinds that its name suggests, going by the
// kind of the type's Structure. They let other packages read and write values without handling raw addresses.
type Value struct {
	Type *Type
	at   mem.Addr
}

// At returns the value of type t at p. If p is nil, the value is Absent.
func (t *Type) At(p mem.Addr) Value { return Value{t, p} }

// ValueOf returns an addressable value of package reflect as a Value.
func ValueOf(v reflect.Value) Value { return Of(v.Type()).At(v.Addr().UnsafePointer()) }

// New returns a new zero value. Its column fields point at zero values of their own.
func (t *Type) New() Value { return t.At(nil).Standalone() }

// Addr returns the value's address.
func (v Value) Addr() mem.Addr { return v.at }

// Absent reports whether there is no value, as for a sidecar that is not attached.
func (v Value) Absent() bool { return v.at == nil }

// Reflect returns the value for package reflect. It is settable, or invalid if v is Absent.
func (v Value) Reflect() reflect.Value { return mem.Value(v.Type.Go, v.at) }

// Structure returns the value as it would be without its marshalling.
func (v Value) Structure() Value { return Value{v.Type.Structure, v.at} }

// IsNil reports whether a slice, a map, a pointer, an interface, a func or a channel is nil.
func (v Value) IsNil() bool { return *v.word() == nil }

// word returns the first word of a slice, a map, a pointer, an interface, a func or a channel. That word is nil exactly
// if the value is nil.
func (v Value) word() *mem.Addr { return mem.As[mem.Addr](v.at) }

// Bool returns a bool, to be read or set.
func (v Value) Bool() *bool { return mem.As[bool](v.at) }

// Text returns a string, to be read or set.
func (v Value) Text() *string { return mem.As[string](v.at) }

// ID returns an ID, to be read or set.
func (v Value) ID() *ids.ID { return mem.As[ids.ID](v.at) }

// Field returns what a field of a struct holds. For a sidecar or a column that is what the field points at.
func (v Value) Field(f *Field) Value {
	p := mem.Add(v.at, f.Offset)
	if f.Storage != Inline {
		p = *mem.As[mem.Addr](p)
	}
	return Value{f.Type, p}
}

// Declared returns a field as it is declared. For a sidecar or a column that is the pointer, whereas Field returns what
// the pointer points at.
func (v Value) Declared(f *Field) Value { return Value{f.Declared, mem.Add(v.at, f.Offset)} }

// Point makes the pointer v point at the given value, or sets v to nil if that value is Absent.
func (v Value) Point(at Value) { *v.word() = at.at }

// Copy returns a new value that is assigned from v, or is zero if v is Absent.
func (v Value) Copy() Value { return Value{v.Type, mem.Copy(v.Type.Go, v.at)} }

// Standalone is Copy, but the copy's column fields point at values of their own.
func (v Value) Standalone() Value {
	copied := v.Copy()
	for i := range v.Type.Columns {
		f := &v.Type.Columns[i]
		copied.Declared(f).Point(copied.Field(f).Copy())
	}
	return copied
}

// Assign assigns from to v, as if their columns were inline fields. The column values are copied, and the column fields
// of v keep pointing where they did.
func (v Value) Assign(from Value) {
	if len(v.Type.Columns) > 0 {
		from = from.Standalone()
		for i := range v.Type.Columns {
			f := &v.Type.Columns[i]
			v.Field(f).Assign(from.Field(f))
			from.Declared(f).Point(v.Field(f))
		}
	}
	v.Reflect().Set(from.Reflect())
}

// SetZero assigns the zero value.
func (v Value) SetZero() {
	if len(v.Type.Columns) > 0 {
		v.Assign(v.Type.New())
		return
	}
	v.Reflect().SetZero()
}

// Clear zeroes the parts of v that are in a scope. Struct fields that are outside the scope keep their values.
func (v Value) Clear(scope Scope) {
	_ = walk{scope: scope, job: clearer{}}.value(v, v) // cannot fail, as it follows no slice, map or owned value
}

type clearer struct{}

func (clearer) visit(w walk, v, _ Value) (descend bool, err error) {
	t := v.Type.As(w.scope)
	if t.Kind == Struct || t.Kind == Array && !t.Elem.Kind.IsBasic() { // an array of numbers is cleared at once
		return true, nil
	}
	v.SetZero()
	return false, nil
}

// bytes returns the value's memory. Any of the bytes may be read, but a pointer must never be changed through them.
func (v Value) bytes() []byte { return mem.Slice[byte](v.at, int(v.Type.Size)) }
