package plan

import "reflect"

// Defaults has the default values of types: what a value starts as, before a file or a packet is read into it. A nil
// *Defaults has no defaults.
type Defaults struct {
	Budget *Budget // is charged for the memory that the copies of the defaults take

	given  map[reflect.Type]Value
	starts map[*Type]start
	filled bool // the walk in progress has given some part its default
}

// A start is the initial value of a type, with the defaults of all its parts filled in. It is Absent if no part has a
// default, so that the type starts as zero.
type start struct {
	Value
	heldBytes int64
}

// With makes v the default for its type, replacing any earlier default. It returns d, or a new Defaults if d is nil.
// The value v must never change afterwards.
func (d *Defaults) With(v Value) *Defaults {
	if d == nil {
		d = &Defaults{given: map[reflect.Type]Value{}, starts: map[*Type]start{}}
	}
	d.given[v.Type.Go] = v
	return d
}

// Start fills in v, which must be zero, with the defaults of its type and of its parts.
func (d *Defaults) Start(v Value) error {
	if d == nil {
		return nil
	}
	return d.start(v)
}

func (d *Defaults) start(v Value) error {
	s, known := d.starts[v.Type]
	if !known {
		value := v.Type.New()
		d.filled = false
		if err := (walk{job: d}).value(value, value); err != nil {
			return err
		}
		if d.filled {
			s = start{value, value.HeldBytes()}
		}
		d.starts[v.Type] = s
	}
	if s.Absent() {
		return nil
	}
	if err := d.Budget.Spend(1, s.heldBytes); err != nil {
		return err
	}
	return v.AssignClone(s.Value)
}

// AssignClone assigns a deep copy of from to v, as Assign does with the result of Clone.
func (v Value) AssignClone(from Value) (err error) {
	if !v.Type.SelfContained() {
		from, err = v.Type.At(from.at).Clone()
	}
	v.Assign(from)
	return err
}

// visit gives each part of a value its default, if that part is still zero. Outer parts come first.
func (d *Defaults) visit(_ walk, v, _ Value) (descend bool, err error) {
	if given, ok := d.given[v.Type.Go]; ok && Equal(Whole, v, v.Type.New()) {
		d.filled = true
		err = v.AssignClone(given)
	}
	return v.Type.Kind == Struct || v.Type.Kind == Array, err
}
