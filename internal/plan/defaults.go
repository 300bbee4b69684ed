package plan

import "reflect"

// Defaults has the values that types start as, before a file or a packet is read into them. A nil one has none.
type Defaults struct {
	given  map[reflect.Type]Value
	starts map[*Type]Value // Absent for a type that starts as zero
	filled bool            // the walk in progress has given some part its default
}

// With adds a default, or replaces that of the same type. The value must never change.
func (d *Defaults) With(v Value) *Defaults {
	if d == nil {
		d = &Defaults{given: map[reflect.Type]Value{}, starts: map[*Type]Value{}}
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
	start, known := d.starts[v.Type]
	if !known {
		start = v.Type.New()
		d.filled = false
		if err := (walk{job: d}).value(start, start); err != nil {
			return err
		}
		if !d.filled {
			start = Value{}
		}
		d.starts[v.Type] = start
	}
	if start.Absent() {
		return nil
	}
	return v.AssignClone(start)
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
