package save

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
)

// A save notes the names of the enum values that it holds, so that it still loads right when constants have moved.
// Stored values carry no names of types, so the notes also say how to get from an entity to each enum inside it.

// enumNotes has a note for each type that is or leads to an enum, by a name of no other meaning. That of an enum leads
// from numbers to their names. Any other leads from the parts of a value to the notes of their types.
type enumNotes map[string]map[string]string

const (
	// The notes to begin at, whose parts are the saved names of types. Every interface leads to the second.
	entitiesNote  = "$entities"
	concretesNote = "$concretes"
	// The parts of a map. Those of a struct are its fields, and a list or a pointer has the note of what it holds.
	keyPart   = "$key"
	valuePart = "$value"
)

// keys returns the keys of a note, with numbers in order.
func (n enumNotes) keys(name string) []string {
	return slices.SortedFunc(maps.Keys(n[name]), func(a, b string) int {
		numberA, _ := strconv.ParseFloat(a, 64)
		numberB, _ := strconv.ParseFloat(b, 64)
		return cmp.Or(cmp.Compare(numberA, numberB), cmp.Compare(a, b))
	})
}

// noteEnums returns the notes for an outline whose values an encoder has written.
func noteEnums(o *outline, values *codec.Encoder) enumNotes {
	if len(values.Enums) == 0 {
		return nil
	}
	n := noter{met: values.Enums, notes: enumNotes{}, names: map[*plan.Type]string{}, usedBy: map[string][]string{}}
	n.notes[entitiesNote] = map[string]string{}
	n.notes[concretesNote] = map[string]string{}
	for _, t := range o.types(values.Concretes) {
		if t.Bases > 0 {
			n.addPart(entitiesNote, t.SavedName(), t)
		} else {
			n.addPart(concretesNote, t.SavedName(), t)
		}
	}
	return n.useful()
}

// A noter makes a note for each type that could lead to an enum.
type noter struct {
	met    codec.Enums
	notes  enumNotes
	names  map[*plan.Type]string
	usedBy map[string][]string // the notes that lead to each
	enums  []string            // the notes that name some number
}

func (n *noter) addPart(note, part string, t *plan.Type) {
	if t = notedType(t); t == nil {
		return
	}
	name := n.add(t)
	n.notes[note][part] = name
	n.usedBy[name] = append(n.usedBy[name], note)
}

// notedType returns the type whose note is t's, or nil if that can lead to no enum.
func notedType(t *plan.Type) *plan.Type {
	if !t.HoldsEnums() {
		return nil
	}
	for t.Kind == plan.Array || t.Kind == plan.Slice || t.Kind == plan.Pointer {
		t = t.Elem
	}
	return t
}

// partsOf yields those of a map or a struct.
func partsOf(t *plan.Type) iter.Seq2[string, *plan.Type] {
	return func(yield func(string, *plan.Type) bool) {
		if t.Kind == plan.Map {
			_ = yield(keyPart, t.Key) && yield(valuePart, t.Elem)
			return
		}
		for _, f := range t.Stored(plan.Saved) {
			if !f.ByNumber && !yield(f.Name, f.Type) {
				return
			}
		}
	}
}

// add returns the name of a type's note.
func (n *noter) add(t *plan.Type) string {
	if t.Kind == plan.Interface {
		return concretesNote
	}
	if name, isAdded := n.names[t]; isAdded {
		return name
	}
	name := t.SavedName()
	for i := 2; n.notes[name] != nil; i++ {
		name = t.SavedName() + "#" + strconv.Itoa(i)
	}
	n.names[t] = name
	n.notes[name] = map[string]string{}
	for part, inner := range partsOf(t) {
		n.addPart(name, part, inner)
	}
	if t.Enum {
		n.nameNumbers(t, n.notes[name])
		if len(n.notes[name]) > 0 {
			n.enums = append(n.enums, name)
		}
	}
	return name
}

// nameNumbers notes the names of the values that were met. One without a name may be a set of flags, and depends on the
// names of its bits.
func (n *noter) nameNumbers(t *plan.Type, note map[string]string) {
	v := t.New()
	name := func(bits uint64) bool {
		v.SetUint(bits)
		constant := v.ConstantName()
		if constant != "" {
			note[spellInteger(v)] = constant
		}
		return constant != ""
	}
	var unnamed uint64
	for _, bits := range n.met.Of(t) {
		if !name(bits) {
			unnamed |= bits
		}
	}
	for ; unnamed != 0; unnamed &= unnamed - 1 {
		name(unnamed & -unnamed)
	}
}

func spellInteger(v plan.Value) string {
	if v.Type.Structure.Kind == plan.Int {
		return strconv.FormatInt(v.Int(), 10)
	}
	return strconv.FormatUint(v.Uint(), 10)
}

// useful returns the notes that do lead to some name.
func (n *noter) useful() enumNotes {
	kept := enumNotes{}
	for queue := slices.Clone(n.enums); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; kept[name] == nil {
			kept[name] = n.notes[name]
			queue = append(queue, n.usedBy[name]...)
		}
	}
	for name, note := range kept {
		if !slices.Contains(n.enums, name) {
			maps.DeleteFunc(note, func(_, to string) bool { return kept[to] == nil })
		}
	}
	return kept
}
