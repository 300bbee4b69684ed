package codec

import (
	"fmt"
	"strconv"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/standard"
)

// A Decoder reads encoded values into Go values. The writer's type must have exactly the same Schema as the reader's
// type. If it does not, the caller passes the writer's schema (the "stored schema"), which an Adapter must have
// matched.
//
// A Decoder overwrites an existing value, and leaves the fields outside its Scope unchanged. It never writes through a
// slice, map or pointer in that value, because other values may share the memory. It replaces the slice, map or pointer
// instead.
type Decoder struct {
	Reader
	Scope    plan.Scope
	Defaults *plan.Defaults // the initial contents of the values that the decoder allocates
	Budget   *plan.Budget   // limits the memory of the values that the decoder allocates
	// Held reads the value inside an interface, given the name of its concrete type. It should call Concrete, unless
	// that type has changed since the value was written.
	Held func(name []byte, into plan.Value, depth int)

	// TranslateID, if set, returns the ID to use in place of each nonzero ID that is read. A map entry is left out if
	// an ID in its key is translated to zero.
	TranslateID func(ids.ID) ids.ID

	Adapter *Adapter // needed for values that are read with a stored schema

	stored  *Schema // the stored schema of the current value, or nil if it is the schema of the value's own type
	step    float64 // the step that floats in the current field were rounded to, or 0
	lostIDs int     // the number of IDs that TranslateID has turned into zero
}

// Value reads a value.
func (d *Decoder) Value(v plan.Value) {
	d.RoundedValue(v, nil, 0)
}

// RoundedValue reads a value whose floats were rounded to multiples of step. A step of 0 means no rounding. stored is
// the writer's schema, and may be nil if that is the same as the schema of v's type.
func (d *Decoder) RoundedValue(v plan.Value, stored *Schema, step float64) {
	d.stored = stored
	d.step = step
	d.value(v, 0)
}

// Field reads one field of a struct.
func (d *Decoder) Field(owner plan.Value, f *plan.Field) {
	d.step = 0
	if f.Plain {
		d.value(owner.Field(f), 0)
	} else {
		d.field(owner, f, 0)
	}
}

func (d *Decoder) field(owner plan.Value, f *plan.Field, depth int) {
	present := !IsOptional(f, d.Scope) || d.Bool()
	v := owner.Field(f)
	switch {
	case f.Storage == plan.Sidecar && present:
		v = d.over(v)
		owner.Declared(f).Point(v)
	case f.Storage == plan.Sidecar:
		owner.Declared(f).SetZero()
		return
	case !present:
		v.Clear(d.Scope)
		return
	}
	outer := d.step
	if f.Step != 0 && d.Scope == plan.Sent && d.stored == nil {
		d.step = f.Step
	}
	d.value(v, depth)
	d.step = outer
}

// inner reads an element, a map key or the target of a pointer. If the enclosing value has a stored schema, inner uses
// the corresponding part of that schema.
func (d *Decoder) inner(v plan.Value, isKey bool, depth int) {
	outer := d.stored
	if outer != nil {
		d.stored = outer.Elem
		if isKey {
			d.stored = outer.Key
		}
	}
	d.value(v, depth)
	d.stored = outer
}

// keeps reports whether the decoder must carry over the out-of-scope fields of an old value of type t, when it replaces
// a slice, a map, an interface or a type that marshals itself. The reason is that a client keeps its own data in the
// fields that are not sent.
func (d *Decoder) keeps(t *plan.Type) bool { return d.Scope == plan.Sent && t.HoldsUnsent() }

// over allocates a value to read into. It is a copy of old, or the type's default value if old is Absent.
func (d *Decoder) over(old plan.Value) plan.Value {
	fault.Check(d.Budget.Spend(1, old.Type.Bytes()))
	v := old.Copy()
	if old.Absent() {
		fault.Check(d.Defaults.Start(v))
	}
	return v
}

func (d *Decoder) value(v plan.Value, depth int) {
	switch v.Type.Kind {
	case plan.Bool:
		*v.Bool() = d.Bool()
	case plan.Byte:
		v.SetUint(uint64(d.Take(1)[0]))
	case plan.Int:
		if n := d.Int(); !v.SetInt(n) {
			fault.Check(v.Type.OverflowError(strconv.FormatInt(n, 10)))
		}
	case plan.Uint:
		if n := d.Uint(); !v.SetUint(n) {
			fault.Check(v.Type.OverflowError(strconv.FormatUint(n, 10)))
		}
	case plan.Float32, plan.Float64:
		d.float(v)
	case plan.String:
		if text := d.Bytes(); *v.Text() != string(text) { // avoids an allocation if the string is unchanged
			*v.Text() = string(text)
		}
	case plan.ID:
		*v.ID() = translate(d.ID(), d.TranslateID, &d.lostIDs)
	case plan.Struct:
		d.fields(v, depth)
	default:
		d.other(v, depth)
	}
}

func (d *Decoder) float(v plan.Value) {
	switch {
	case d.step != 0:
		v.SetFloat(d.Rounded(d.step))
	case v.Type.Kind == plan.Float32:
		*v.Float32() = d.Float32()
	default:
		*v.Float64() = d.Float64()
	}
}

func (d *Decoder) fields(v plan.Value, depth int) {
	if d.stored != nil {
		d.adaptedFields(v, depth)
		return
	}
	leaves := v.Type.Leaves(d.Scope)
	if len(leaves) == 0 {
		d.Padding()
	}
	for i := range leaves {
		switch f := &leaves[i]; {
		case !f.Plain:
			d.field(v, f, depth)
		case f.Type.Kind == plan.Float64 && d.step == 0: // most game data is floats, so avoid a call for them
			*v.Field(f).Float64() = d.Float64()
		case f.Type.Kind == plan.Float32 && d.step == 0:
			*v.Field(f).Float32() = d.Float32()
		default:
			d.value(v.Field(f), depth)
		}
	}
}

// other decodes the rarer kinds. They are kept out of the method value so that it stays fast.
func (d *Decoder) other(v plan.Value, depth int) {
	switch v.Type.Kind {
	case plan.Complex64, plan.Complex128:
		d.elements(v.Halves(), depth)
	case plan.Time:
		*v.Time() = fault.Must(d.Moment().Time())
	case plan.Marshalled:
		d.marshalled(v, depth)
	case plan.Array:
		if v.Type.Len == 0 {
			d.Padding()
		}
		d.elements(v.List(), depth)
	case plan.Slice:
		d.slice(v, depth)
	case plan.Map:
		d.entries(v, depth)
	case plan.Pointer:
		d.pointer(v, depth)
	default:
		if name := d.Bytes(); len(name) > 0 {
			d.Held(name, v, Deeper(v.Type, depth))
		} else {
			v.SetZero()
		}
	}
}

func (d *Decoder) marshalled(v plan.Value, depth int) {
	if v.Type.As(d.Scope) != v.Type {
		d.value(v.Structure(), depth)
		return
	}
	as := v.Type.Marshalling(plan.AsBinary)
	if d.keeps(v.Type) {
		fault.Check(v.UnmarshalKeeping(d.Scope, as, d.Bytes()))
	} else {
		fault.Check(standard.Unmarshal(v, as, d.Bytes()))
	}
}

func (d *Decoder) elements(list plan.List, depth int) {
	if list.Elem.Kind == plan.Byte {
		copy(list.Bytes(), d.Take(list.Len))
		return
	}
	for i := range list.Len {
		d.inner(list.At(i), false, depth)
	}
}

func (d *Decoder) slice(v plan.Value, depth int) {
	n, present := d.Length(MinSize(v.Type.Elem, d.Scope))
	if !present {
		v.SetZero()
		return
	}
	fault.Check(d.Budget.Spend(int64(n), v.Type.Elem.Bytes()))
	old := v.List()
	list, kept := v.MakeSlice(n), 0
	if old.Len > 0 && d.keeps(list.Elem) {
		kept = list.CopyFrom(old)
	}
	for i := kept; i < n && d.Defaults != nil; i++ {
		fault.Check(d.Defaults.Start(list.At(i)))
	}
	d.elements(list, Deeper(v.Type, depth))
}

func (d *Decoder) entries(m plan.Value, depth int) {
	n, present := d.Length(MinSize(m.Type.Key, d.Scope) + MinSize(m.Type.Elem, d.Scope))
	if !present {
		m.SetZero()
		return
	}
	depth = Deeper(m.Type, depth)
	if n > 0 {
		fault.Check(d.Budget.Spend(1, m.Type.MapBytes()))
	}
	fault.Check(d.Budget.Spend(int64(n), m.Type.EntryBytes()))
	old := m.Copy()
	m.MakeMap(0)
	key, value := m.Type.Key.New(), m.Type.Elem.New()
	for range n {
		key.SetZero()
		value.SetZero()
		lost := d.key(key, depth)
		if !d.keeps(value.Type) || !old.Get(key, value) {
			fault.Check(d.Defaults.Start(value))
		}
		d.inner(value, false, depth)
		if !lost {
			Put(m, key, value)
		}
	}
}

// key reads a map key, and reports whether an ID in the key was translated to zero.
func (d *Decoder) key(key plan.Value, depth int) (lost bool) {
	step, lostBefore := d.step, d.lostIDs
	d.step = 0
	d.inner(key, true, depth)
	d.step = step
	return d.lostIDs > lostBefore
}

// Put adds a decoded entry to the map m. It raises a fault if m already has the key.
func Put(m, key, value plan.Value) {
	if !m.Put(key, value) {
		fault.Raise("duplicate key %.40q in a map; keep one of the two", fmt.Sprint(key.Reflect()))
	}
}

func (d *Decoder) pointer(v plan.Value, depth int) {
	if !d.Bool() {
		v.SetZero()
		return
	}
	held := d.over(v.Held())
	d.inner(held, false, Deeper(v.Type, depth))
	v.Point(held)
}

// Concrete reads a value of type t, and stores it in the interface into. stored is as for [Decoder.RoundedValue].
func (d *Decoder) Concrete(into plan.Value, t *plan.Type, stored *Schema, depth int) {
	held := into.Held()
	if held.Type != t || !d.keeps(t) {
		held = t.At(nil)
	}
	held = d.over(held)
	outer := d.stored
	d.stored = stored
	d.value(held, depth)
	d.stored = outer
	into.Hold(held)
}

// MinSize returns a lower bound on the encoded size of a value of t, in bytes. The result is at least 1.
func MinSize(t *plan.Type, scope plan.Scope) (size int) {
	if scope == plan.Sent { // in a packet, any float may be rounded, and then take a single byte
		return 1
	}
	switch t.Kind {
	case plan.Float32, plan.Float64, plan.Complex64, plan.Complex128:
		size = int(t.Size)
	case plan.Array:
		size = t.Len * MinSize(t.Elem, scope)
	case plan.Struct:
		leaves := t.Leaves(scope)
		for i := range leaves {
			if f := &leaves[i]; f.Storage != plan.Sidecar && !f.OwnID {
				size += MinSize(f.Type, scope)
			}
		}
	}
	return max(1, size)
}
