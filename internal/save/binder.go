package save

import (
	"strings"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// A Binder reads JSON into values of today's types: fields by name, and numbers by value. It reads over a value, and
// the fields that an object lacks stay as they are. The value must share nothing with another.
type Binder struct {
	*jsonc.Reader
	// SawID, if set, is told of each reference that is read as an ID.
	SawID func(ids.ID)
	// Overrides is set while values are read over those of a prefab.
	Overrides bool

	loader  *Loader
	scope   plan.Scope
	dialect Dialect
	// unknown is told of a field that the type lacks, and why. If it returns, the field is skipped.
	unknown func(path string, reason func() string)

	// What the file says of its types.
	versions *fileVersions
	enums    *fileEnums
	nilText  string

	note      *enumNote // of the value being read
	path      []string
	fields    []*plan.Field // those of the entity in hand that lead to the value being read
	isLenient bool          // there is a dialect; a save has none, and skips those calls
	depth     int
	keys      map[*plan.Type]*keyTable
	given     []*key            // the memory of the records that are being read
	choices   map[choice]answer // see choose
	strict    *Binder           // see TryStrictly
}

// A Dialect adds to what a Binder reads. That of a save adds nothing.
type Dialect interface {
	// Route returns the way to the field of a struct that a key names, or nil. It depends on nothing else.
	Route(t *plan.Type, key string) Route
	// Member reads the value of a key that names no field, and reports whether it did.
	Member(key string) bool
	// Shorthand reads a value that is not in its saved form, and reports whether it did.
	Shorthand(token jsonc.Token, v plan.Value) bool
	// HasShorthand reports whether Shorthand may read a token of that form.
	HasShorthand(token jsonc.Token, t *plan.Type) bool
	// FieldToken returns the token to read a field from, in place of the one that was found.
	FieldToken(token jsonc.Token, f *plan.Field) jsonc.Token
	// Given is told of each value, once all that the file gives of it has been read. It begins at an offset.
	Given(v plan.Value, at int)
	// Replaced is told that the value about to be read keeps nothing of what it was, though it may be a struct.
	Replaced()
}

type savedDialect struct{}

func (savedDialect) Route(t *plan.Type, key string) Route      { return SavedRoute(t, key) }
func (savedDialect) Member(string) bool                        { return false }
func (savedDialect) Shorthand(jsonc.Token, plan.Value) bool    { return false }
func (savedDialect) HasShorthand(jsonc.Token, *plan.Type) bool { return false }

func (savedDialect) FieldToken(token jsonc.Token, _ *plan.Field) jsonc.Token { return token }
func (savedDialect) Given(plan.Value, int)                                   {}
func (savedDialect) Replaced()                                               {}

func (l *Loader) newBinder(scope plan.Scope) *Binder {
	return &Binder{
		Reader:   new(jsonc.Reader),
		loader:   l,
		scope:    scope,
		dialect:  savedDialect{},
		unknown:  l.skip,
		keys:     map[*plan.Type]*keyTable{},
		versions: &fileVersions{loader: l, stored: map[*plan.Type]int{}},
		enums:    &fileEnums{numbers: map[*plan.Type]map[string][]uint64{}, renumberings: map[notedEnum]*renumbering{}},
		nilText:  nilText,
	}
}

// Reset makes b the binder of another text.
func (b *Binder) Reset(text string) {
	b.Reader.Reset(text)
	b.choices = nil
}

// SetDialect must come before any value is read.
func (b *Binder) SetDialect(d Dialect) { b.dialect, b.isLenient = d, true }

// Fields returns the fields that lead from the entity to the value being read, if there is a dialect.
func (b *Binder) Fields() []*plan.Field { return b.fields }

// EnterField adds to Fields, until LeaveField.
func (b *Binder) EnterField(f *plan.Field) { b.fields = append(b.fields, f) }

// LeaveField undoes EnterField.
func (b *Binder) LeaveField() { b.fields = b.fields[:len(b.fields)-1] }

// Enter adds a name to the path.
func (b *Binder) Enter(name string) { b.path = append(b.path, name) }

// Leave undoes Enter. It is never deferred, so that a fault leaves the path as it was.
func (b *Binder) Leave() { b.path = b.path[:len(b.path)-1] }

// Path returns the type and the fields that lead to the value being read, also after a fault.
func (b *Binder) Path() string {
	const shown = 6 // at each end
	var names []string
	for i, name := range b.path {
		switch {
		case i < shown || i >= len(b.path)-shown:
			names = append(names, fault.Quote(name))
		case i == shown:
			names = append(names, "…")
		}
	}
	return strings.Join(names, ".")
}

// SkipUnknown drops the next value as an unknown field, or raises a fault with the given reason.
func (b *Binder) SkipUnknown(reason func() string) {
	b.unknown(b.Path(), reason)
	b.Skip()
}

// Try calls read, and returns what it raises. The binder is then as it was just after the token was read.
func (b *Binder) Try(token jsonc.Token, read func()) error {
	path, depth, given, note := len(b.path), b.depth, len(b.given), b.note
	fields := b.fields
	err := fault.Catch(read)
	if err != nil {
		b.path = b.path[:path]
		b.fields = fields
		b.depth = depth
		b.note = note
		b.given = b.given[:given]
		b.Rewind(token)
	}
	return err
}

// TryStrictly reads a value if all of it is in its saved form, and reports whether it did.
func (b *Binder) TryStrictly(token jsonc.Token, v plan.Value) bool {
	if b.strict == nil {
		b.strict = b.loader.newBinder(b.scope)
		b.strict.Reader = b.Reader
		b.strict.SawID = b.SawID
		b.strict.versions = b.versions
		b.strict.enums = b.enums
		b.strict.nilText = b.nilText
		b.strict.unknown = func(string, func() string) { fault.Raise("unknown field") }
	}
	b.strict.depth = b.depth
	b.strict.note = b.note
	scratch := fault.Must(v.Clone())
	if b.strict.Try(token, func() { b.strict.Saved(token, scratch) }) != nil {
		return false
	}
	v.Assign(scratch)
	return true
}

// Value reads the value that begins with a token.
func (b *Binder) Value(token jsonc.Token, v plan.Value) {
	switch {
	// A null in place of a number is refused: it is likely a NaN that another tool has lost.
	case token.Form == jsonc.Null && !v.Type.Kind.IsBasic():
		b.null(v)
	case v.Type.Kind.MayHaveVersion() && b.versions.of(v.Type) != v.Type.Version():
		b.upgrade(token, v, b.versions.of(v.Type))
	default:
		b.current(token, v)
	}
	if b.isLenient {
		b.dialect.Given(v, token.At)
	}
}

// fresh is Value for a zero value.
func (b *Binder) fresh(token jsonc.Token, v plan.Value) {
	fault.Check(b.loader.Defaults.Start(v))
	b.Value(token, v)
}

// reset drops what a value started as, for one that the file gives whole. The fields that no file has stay.
func (b *Binder) reset(v plan.Value) {
	v.Clear(b.scope)
	if v.Type.Kind == plan.Struct || v.Type.Kind == plan.Array {
		fault.Check(b.loader.Defaults.Start(v))
	}
}

func (b *Binder) unconverted(token jsonc.Token, v plan.Value) {
	if !b.dialect.Shorthand(token, v) {
		b.Saved(token, v)
	}
}

// IsNilText reports whether a token stands for a slice or a map that is nil, but whose sidecar or pointer is not.
func (b *Binder) IsNilText(token jsonc.Token, t *plan.Type) bool {
	canBeNil := t.Kind == plan.Slice || t.Kind == plan.Map
	return canBeNil && token.Form == jsonc.String && (token.Text == nilText || token.Text == b.nilText)
}

// Saved is Value for a value in the form that a save has. Its parts may have any form.
func (b *Binder) Saved(token jsonc.Token, v plan.Value) {
	switch v.Type.Kind {
	case plan.Struct:
		token.Want(jsonc.Object)
		b.object(v, nil)
	case plan.Marshalled:
		b.marshalled(token, v)
		b.NoteIDs(v)
	case plan.Array:
		b.array(token, v)
	case plan.Slice, plan.Map, plan.Pointer, plan.Interface:
		b.depth = codec.Deeper(v.Type, b.depth)
		b.container(token, v)
		b.depth--
	default:
		b.scalar(token, v)
	}
}

// NoteIDs tells SawID of the references in a value that the user's code has made.
func (b *Binder) NoteIDs(v plan.Value) {
	if b.SawID == nil {
		return
	}
	fault.Check(v.EachID(func(id ids.ID) {
		if id.Generation() != 0 { // or else it is the zero ID or a label's stand-in, and names no entity
			b.SawID(id)
		}
	}))
}

func (b *Binder) array(token jsonc.Token, v plan.Value) {
	token.Want(jsonc.List)
	b.reset(v)
	for i := 0; b.More(jsonc.List); i++ {
		element := b.Next()
		if i == v.Type.Len {
			fault.Raise("the list is longer than the %d that fit; shorten it, or lengthen the array", i)
		}
		b.Value(element, v.List().At(i))
	}
}

func (b *Binder) container(token jsonc.Token, v plan.Value) {
	switch kind := v.Type.Kind; {
	case b.IsNilText(token, v.Type):
		v.SetZero()
	case kind == plan.Slice:
		token.Want(jsonc.List)
		b.affordList(token, v.Type.Elem.Bytes())
		v.MakeSlice(0)
		for b.More(jsonc.List) {
			b.spend(v.Type.Elem.Bytes())
			b.fresh(b.Next(), v.Append())
		}
	case kind == plan.Map:
		b.entries(token, v)
	case kind == plan.Pointer:
		v.Point(b.over(token, v.Held()))
	default:
		b.held(token, v)
	}
}

func (b *Binder) spend(bytes int64) { fault.Check(b.loader.Budget.Spend(1, bytes)) }

// affordList raises a fault if there is not the memory for the elements of the list that a token opens. It reads
// nothing, and counts them only if the rest of the text could be too many.
func (b *Binder) affordList(token jsonc.Token, bytesOfEach int64) {
	if b.loader.Budget.Affords(int64(b.Len()-token.At)/2, bytesOfEach) {
		return
	}
	fault.Check(b.loader.Budget.Check(int64(b.CountItems(token)), bytesOfEach))
}

// over reads a new value over a copy of old, or if that is Absent over what its type starts as.
func (b *Binder) over(token jsonc.Token, old plan.Value) plan.Value {
	b.spend(old.Type.Bytes())
	v := old.Copy()
	if old.Absent() {
		b.fresh(token, v)
	} else {
		b.Value(token, v)
	}
	return v
}

// entries reads an object, or a list of pairs.
func (b *Binder) entries(token jsonc.Token, m plan.Value) {
	if token.Form != jsonc.List {
		token.Want(jsonc.Object)
	}
	m.MakeMap(0)
	key, value := m.Type.Key.New(), m.Type.Elem.New()
	note := b.note
	for n := 0; b.More(token.Form); n++ {
		if n == 0 {
			b.spend(m.Type.MapBytes())
		}
		b.spend(m.Type.EntryBytes())
		key.SetZero()
		value.SetZero()
		if token.Form == jsonc.Object {
			name := b.Key()
			b.note = note.key()
			b.Value(name, key)
			b.note = note.part(name.Text)
			b.fresh(b.Next(), value)
		} else {
			b.note = note
			b.pair(b.Next(), key, value)
		}
		codec.Put(m, key, value)
	}
	b.note = note
}

// pair reads a list of two into zero values.
func (b *Binder) pair(token jsonc.Token, first, second plan.Value) {
	const reason = "expected a list of two"
	token.Want(jsonc.List)
	note := b.note
	notes := [...]*enumNote{note.key(), note.part(valuePart)}
	for i, v := range [...]plan.Value{first, second} {
		if !b.More(jsonc.List) {
			fault.Raise(reason)
		}
		b.note = notes[i]
		b.fresh(b.Next(), v)
	}
	b.note = note
	if b.More(jsonc.List) {
		fault.Raise(reason)
	}
}
