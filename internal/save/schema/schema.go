// Package schema says what a Go type is saved as: which fields, under which
// names, of which kinds. A binary save carries its schemas, so the same Type also
// describes a type that the program no longer has. A Binder reads such values into
// the types of today: fields are matched by name, and numbers by value.
package schema

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/entities/entities/internal/shape"
)

// A Kind is a way to store a value. Its numbers are part of the binary format.
type Kind uint8

// The kinds. The width of an integer is not stored, so that it may change.
const (
	Bool Kind = iota + 1
	Int
	Uint
	Byte
	Float32
	Float64
	Complex64
	Complex128
	String
	ID
	Time
	Binary // by MarshalBinary
	Text   // by MarshalText
	Array
	Slice
	Map
	Struct
	Sidecar
	Pointer   // that owns its value
	Interface // likewise
)

// MaxInline bounds how deeply structs and arrays nest with no slice or map between them.
const MaxInline = 64

// A Type is the stored form of one type. It never changes, and may refer to itself.
type Type struct {
	Kind   Kind
	Len    int     // of an Array
	Key    *Type   // of a Map
	Elem   *Type   // of an Array, Slice, Map, Sidecar or Pointer
	Fields []Field // of a Struct

	// The rest is set only for a type of this program.
	Go      *shape.Shape
	Leaves  []Field      // Fields, with those of nested structs in place of the structs
	Omitted []Field      // known by name, but not stored
	MinSize int          // of a value in the binary format; at least 1
	Plain   func() *Type // of Binary and Text: the type without its marshalling, or nil
	// Described is how a schema lists a type that is declared from an ID or a Ref: as the struct that it is. The
	// value's bytes are the same either way, so files and hashes are those of version 1.
	Described *Type
	Mode      Mode

	// These are of the Fields, followed by the Omitted ones.
	names, jsonNames, squeezedNames Directory
}

// A Field is one field of a Struct.
type Field struct {
	Name     string
	Was      []string
	JSONName string
	Offset   uintptr
	Embedded bool
	OwnID    bool
	Column   bool // the field points at its value, which is stored as if it were inline
	Private  bool
	Step     float64
	Type     *Type
}

// An Entity is the stored form of an entity type. Its Fields leave out its own ID.
type Entity struct {
	*Type
	Name  string
	Was   []string
	OwnID Field
	// DeclaredIDs is set if some type in it is Described, which in JSON takes version 2.
	DeclaredIDs bool
	// Owns is set if it has a Pointer or an Interface, which takes version 2.
	Owns bool
	// Skipped is set, and Type is nil, if the type is not stored at all.
	Skipped bool
}

// A Mode is a purpose of storing.
type Mode uint8

// The modes.
const (
	Save     Mode = iota // leaves out nosave
	Readable             // is Save, but prefers text marshalling to binary
	Sync                 // leaves out nosave and nosync
)

func (m Mode) scope() shape.Scope {
	if m == Sync {
		return shape.Synced
	}
	return shape.Saved
}

type cacheKey struct {
	shape *shape.Shape
	mode  Mode
}

var cache = struct {
	sync.Mutex
	entities map[cacheKey]*Entity
}{entities: map[cacheKey]*Entity{}}

// Of returns the stored form of an entity type, or raises a fault that names a field that cannot be stored.
func Of(s *shape.Shape, mode Mode) *Entity {
	cache.Lock()
	defer cache.Unlock()
	key := cacheKey{s, mode}
	if cache.entities[key] == nil {
		cache.entities[key] = newEntity(s, mode)
	}
	return cache.entities[key]
}

// Names returns what saves call an entity type, and what older ones did.
func Names(s *shape.Shape) (name string, was []string) {
	name = cmp.Or(s.Tags.Name, s.Type.Name())
	if s.Tags.Name == "" && strings.Contains(name, "[") {
		name = qualifiers.ReplaceAllString(name, "")
	}
	return name, s.Tags.Was
}

// qualifiers matches what the name of a generic type says of where its arguments were declared.
var qualifiers = regexp.MustCompile(`[^\s\[\]*,()]*\.|·\d+`)

// Field returns the i'th of the Fields followed by the Omitted ones.
func (t *Type) Field(i int) *Field {
	if i < len(t.Fields) {
		return &t.Fields[i]
	}
	return &t.Omitted[i-len(t.Fields)]
}

// Find returns the fields that a name could stand for, numbered as for Field.
func (t *Type) Find(name string) []int { return t.names.Find(name) }

// FindLoosely is Find by json tags, and then by names without their '_', '-' and spaces.
func (t *Type) FindLoosely(name string) []int {
	if found := t.jsonNames.Find(name); found != nil {
		return found
	}
	return t.squeezedNames.Find(squeeze(name))
}

var squeeze = strings.NewReplacer("_", "", "-", "", " ", "").Replace

func (t *Type) listNames() {
	for i := range len(t.Fields) + len(t.Omitted) {
		f := t.Field(i)
		t.names.Add(i, f.Name, f.Was)
		for _, name := range append([]string{f.Name, f.JSONName}, f.Was...) {
			if name = squeeze(name); name != "" {
				t.squeezedNames.Add(i, name, nil)
			}
		}
		if f.JSONName != "" {
			t.jsonNames.Add(i, f.JSONName, nil)
		}
	}
}

// promoter returns the index of the one embedded struct through which t has a field that find finds, or -1.
func (t *Type) promoter(name string, find func(*Type, string) []int) int {
	found := -1
	for i, f := range t.Fields {
		if f.Embedded && f.Type.Kind == Struct && (find(f.Type, name) != nil || f.Type.promoter(name, find) >= 0) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

// InlineDepth returns how deeply structs, arrays and sidecars nest in t, or more
// than MaxInline if that is too deep or endless. It keeps its results in known.
func (t *Type) InlineDepth(known map[*Type]int) int { return t.inlineDepth(known, 0) }

func (t *Type) inlineDepth(known map[*Type]int, above int) (depth int) {
	if depth, ok := known[t]; ok {
		return depth
	}
	if above > MaxInline {
		return MaxInline + 1
	}
	if t.Kind == Array || t.Kind == Sidecar {
		depth = 1 + t.Elem.inlineDepth(known, above+1)
	}
	for _, f := range t.Fields {
		depth = max(depth, 1+f.Type.inlineDepth(known, above+1))
	}
	known[t] = depth
	return depth
}
