package plan

import "reflect"

// Defaults has the values that types start as, before a file or a packet is read into them. A nil one has none.
type Defaults struct {
	Budget *Budget // pays for the copies

	given  map[reflect.Type]Value
	starts map[*Type]start
	filled bool // the walk in progress has given some part its default
}

// A start is what a type starts as. It is Absent for a type that starts as zero.
type start struct {
	Value
	heldBytes int64
}

// With adds a default, or replaces that of the same type. The value must never change.
func (d *Defaults) With(v Value) *Defaults {
	if d == nil {
		d = &Defaults{given: map[reflect.Type]Value{}, starts: map[*Type]start{}}
	}
	d.given[v.Type.Go] = v
	return d
}

// Start turns a zero value into what its type starts as.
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

// AssignClone is Assign from a Clone.
func (v Value) AssignClone(from Value) (err error) {
	if !v.Type.SelfContained() {
		from, err = v.Type.At(from.at).Clone()
	}
	v.Assign(from)
	return err
}

// visit gives each part of a value that is zero its default, outermost first.
func (d *Defaults) visit(_ walk, v, _ Value) (descend bool, err error) {
	if given, ok := d.given[v.Type.Go]; ok && Equal(Whole, v, v.Type.New()) {
		d.filled = true
		err = v.AssignClone(given)
	}
	return v.Type.Kind == Struct || v.Type.Kind == Array, err
}
