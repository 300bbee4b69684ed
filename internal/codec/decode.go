package codec

import (
	"fmt"
	"strconv"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/standard"
)

// A Decoder reads values that were written from types with the very same Schema, or with one that an Adapter has
// matched.
//
// It reads over a value, and leaves the fields that are outside its scope as they are. It writes to no slice, map or
// pointer that the value holds, since others may share those: it replaces them.
type Decoder struct {
	Reader
	Scope    plan.Scope
	Defaults *plan.Defaults // for the values that it makes
	Budget   *plan.Budget   // likewise
	// Held reads the value that an interface holds, given the name of its type. It calls Concrete, unless that type
	// has changed.
	Held func(name []byte, into plan.Value, depth int)

	// TranslateID, if set, returns what each ID but the zero one stands for. A map's entry is left out if an ID in its
	// key becomes zero.
	TranslateID func(ids.ID) ids.ID

	Adapter *Adapter // for the values that have a stored schema

	stored  *Schema // of the value here, unless that is the very schema of its type
	step    float64 // what floats were rounded to here, or 0
	lostIDs int     // how many TranslateID has made zero
}

// Value reads a value.
func (d *Decoder) Value(v plan.Value) {
	d.RoundedValue(v, nil, 0)
}

// RoundedValue reads a value whose floats were rounded to a step, unless that is 0.
// A stored schema is needed only if it is not that of the value's type.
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

// inner reads a part of a value. That has a stored schema if the value has.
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

// keeps reports whether the parts of a t that are outside the scope stay as they were, inside a slice, a map, an
// interface or a type that marshals itself. A client keeps its own values in the fields that are not sent.
func (d *Decoder) keeps(t *plan.Type) bool { return d.Scope == plan.Sent && t.HoldsUnsent() }

// over returns a new value to read into: a copy of old, or if that is Absent what its type starts as.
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
		if text := d.Bytes(); *v.Text() != string(text) { // which spares an allocation if it has not changed
			*v.Text() = string(text)
		}
	case plan.ID:
		*v.ID() = d.translate(d.ID())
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

func (d *Decoder) translate(id ids.ID) ids.ID {
	if d.TranslateID == nil || id.IsZero() {
		return id
	}
	id = d.TranslateID(id)
	if id.IsZero() {
		d.lostIDs++
	}
	return id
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
		case f.Type.Kind == plan.Float64 && d.step == 0: // floats are most of a game, and worth sparing a call
			*v.Field(f).Float64() = d.Float64()
		case f.Type.Kind == plan.Float32 && d.step == 0:
			*v.Field(f).Float32() = d.Float32()
		default:
			d.value(v.Field(f), depth)
		}
	}
}

// other has the rarer kinds, which would slow value down.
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

// key reads the key of a map, and reports whether an ID in it has become zero.
func (d *Decoder) key(key plan.Value, depth int) (lost bool) {
	step, lostBefore := d.step, d.lostIDs
	d.step = 0
	d.inner(key, true, depth)
	d.step = step
	return d.lostIDs > lostBefore
}

// Put adds an entry that has been read to a map, or raises a fault if the key is there already.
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

// Concrete reads a value of type t into an interface. The stored schema is as for RoundedValue.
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

// MinSize returns the fewest bytes that a value of t takes. That is never 0.
func MinSize(t *plan.Type, scope plan.Scope) (size int) {
	if scope == plan.Sent { // where any float may be rounded to a byte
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
