package schema

import (
	"regexp"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// A Source yields values in the data model of JSON.
type Source interface {
	// Read returns the next value. For a list or an object, its Members must be called before anything else is read.
	Read() Value
	// Replay returns a function that reads again the value that Read has just returned, and a number for where that begins.
	Replay() (again func() Value, position int)
}

// A JSONSource is a Source that reads JSON itself, which another program may have written.
type JSONSource interface {
	Source
	// Raw skips the rest of the value that Read has just returned, and returns all of its text.
	Raw(v Value) []byte
	// Offset returns where the next value begins, for Seek.
	Offset() int
	Seek(offset int)
	// Skip is the function of that name, but faster.
	Skip()

	// ReadPlain reads the next value if it is a number, a string, or a struct of them, just as a save has it. Otherwise it reports
	// false and stays where it was, having set at most some of the fields that the value has.
	ReadPlain(t *Type, p mem.Addr) bool
}

// A Value is a scalar, or the start of a list or an object. The zero Value is null.
type Value struct {
	Form Form
	Text string // of a scalar
	// Exact is set for a number that has all of its digits. Other programs write only as many as a float needs.
	Exact bool
	// Members calls visit for each member, with its name if this is an object. Visit must Read one value.
	Members func(visit func(name string))
}

// A Form is one of the forms of JSON, or KeyForm.
type Form uint8

// The forms.
const (
	NullForm Form = iota
	BoolForm
	NumberForm
	StringForm
	ListForm
	ObjectForm
	KeyForm // the name of an object's member, which may stand for a number
)

func (f Form) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object", "a key"}[f]
}

// BinaryKey is the one member of the object that holds the result of MarshalBinary.
const BinaryKey = "base64"

// NilText stands for a nil slice or map in a sidecar that is attached, where null would mean that it is not.
const NilText = "nil"

// MomentKeys are the members of the object that holds a time that RFC 3339 cannot.
var MomentKeys = []string{"unix", "nanos", "offset"}

// Want raises a fault unless v has the given form. A KeyForm passes for a number or a string.
func (v Value) Want(form Form) Value {
	if v.Form == form || v.Form == KeyForm && (form == NumberForm || form == StringForm) {
		return v
	}
	if v.Form == StringForm || v.Form == KeyForm {
		Raise("expected %v, but found %v: %.40q", form, v.Form, v.Text)
	}
	Raise("expected %v, but found %v", form, v.Form)
	return v
}

// ID returns v as an ID.
func (v Value) ID() ids.ID {
	if v.Form != NumberForm { // which Parse has a better message for
		v.Want(StringForm)
	}
	id, err := ids.Parse(v.Text)
	Check(err)
	return id
}

var likeAnID = regexp.MustCompile(`^([0-9]+v[0-9]+)?$`)

// IsLabel reports whether v, where an ID is due, is a name that a level gives to an entity.
func (v Value) IsLabel() bool {
	if v.Form != StringForm && v.Form != KeyForm {
		return false
	}
	_, err := ids.Parse(v.Text)
	return err != nil && !likeAnID.MatchString(v.Text)
}

// MaxNesting bounds the lists and objects of a value that is read without a type to go by.
const MaxNesting = 10 * shape.MaxDepth

// Skip reads a value and drops it.
func Skip(src Source) {
	if text, isJSON := src.(JSONSource); isJSON {
		text.Skip()
	} else {
		skip(src, 0)
	}
}

func skip(src Source, depth int) {
	if depth > MaxNesting {
		Raise("the data is nested more than %d deep", MaxNesting)
	}
	if v := src.Read(); v.Members != nil {
		v.Members(func(string) { skip(src, depth+1) })
	}
}
