package reflectq

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A piece is one write that goes into making a view.
type piece struct {
	to     uintptr // offset in the view
	stride uintptr // of its source
	offset uintptr // of its source in the entity, if it is there
	place  int     // among the cursor's quick pieces, if it is one

	action   action
	term     int
	optional bool
	from     uintptr      // offset in the term
	size     uintptr      // of copyBytes
	source   *world.Place // nil for a constant
	constant mem.Addr
}

type action uint8

const (
	putAddress  action = iota
	putItab            // an interface's first word
	copyPointer        // one word that the garbage collector follows
	copyBytes
)

// The places of the quick pieces: addresses, then two copies of 16 bytes, three of 8, and three of a pointer.
const firstWide, firstNarrow, firstPointer, quickPieces = 8, 10, 13, 16

// lentWords is the most addresses that fillWords writes.
const lentWords = 6

// counts says which quick pieces a view has.
type counts struct {
	addresses, wide, narrow, pointers uint8
	hasRest                           bool
	more                              bool // than one address and the wide copies
}

// A way is how a loop gets from one view to the next.
type way uint8

const (
	byPieces   way = iota
	bySliding      // a view by value that is only addresses; if it is too large to slide, it is made in batches
	byWords        // a lent view that is only addresses
	byRowWords     // and those that follow take all from the entity itself, not from a column
	byRowOptional
	byRowCopies
	ways
)

// A viewRecipe says how to make a view of the entities of one type.
type viewRecipe struct {
	counts
	way         way
	quick, rest []piece
}

func (q *query) newViewRecipe(m *match) *viewRecipe {
	r, inEntity := new(viewRecipe), true
	for _, p := range q.view {
		s := &m.sources[p.term]
		switch {
		case s.Origin == world.Nowhere || p.action == putItab:
			p.action, p.constant = putAddress, s.Itab
		case s.Origin == world.InPool && p.optional:
			// The entity's own field has the pointer, which is far quicker to get at than the pool's index.
			p.action, p.source, p.stride = copyPointer, &world.Place{Origin: world.InRow, Offset: s.Offset}, m.rows.Size()
		default:
			p.source, p.stride = s, s.Stride
		}
		inEntity = inEntity && p.source != nil && p.source.Origin == world.InRow && p.source.Lane == 0
		if inEntity {
			p.offset = p.source.Offset + p.from
		}
		r.add(p)
	}
	r.hasRest = r.rest != nil
	r.more = r.hasRest || r.addresses > 1 || r.narrow+r.pointers > 0
	onlyAddresses := q.viewSize == uintptr(r.addresses)*wordSize
	switch {
	case onlyAddresses && q.lender == nil:
		r.way = bySliding
	case onlyAddresses && r.addresses <= lentWords && inEntity:
		r.way = byRowWords
	case onlyAddresses && r.addresses <= lentWords:
		r.way = byWords
	case !inEntity || r.hasRest || r.addresses == 0 || r.narrow > 0:
	case r.addresses <= 2 && r.pointers == 1 && r.wide == 0:
		r.way = byRowOptional
		r.repeat(0, r.addresses)
	case r.addresses == 1 && r.pointers == 0 && r.wide > 0:
		r.way = byRowCopies
		r.repeat(firstWide, r.wide)
	}
	return r
}

// repeat gives a way that writes two pieces of some kind a second one, if there is only one. Writing it twice does no
// harm.
func (r *viewRecipe) repeat(place int, count uint8) {
	if count == 1 {
		twin := r.quick[slices.IndexFunc(r.quick, func(p piece) bool { return p.place == place })]
		twin.place++
		r.quick = append(r.quick, twin)
	}
}

// isFragment reports whether a struct is made only of numbers, strings and the like, which are no use as terms.
func isFragment(v reflect.Type) bool {
	return v.NumField() > 0 && !slices.ContainsFunc(slices.Collect(v.Fields()), func(f reflect.StructField) bool {
		return f.Type.Name() == "" || f.Type.PkgPath() != ""
	})
}

func (r *viewRecipe) add(p piece) {
	addQuick := func(first int, count *uint8) {
		p.place = first + int(*count)
		r.quick = append(r.quick, p)
		*count++
	}
	switch {
	case p.source != nil && p.source.Origin == world.InPool:
		r.rest = append(r.rest, p)
	case p.action == putAddress && r.addresses < firstWide:
		addQuick(0, &r.addresses)
	case p.action == copyPointer && firstPointer+r.pointers < quickPieces:
		addQuick(firstPointer, &r.pointers)
	case p.size == 16 && firstWide+r.wide < firstNarrow:
		addQuick(firstWide, &r.wide)
	case p.size == 8 && firstNarrow+r.narrow < firstPointer:
		addQuick(firstNarrow, &r.narrow)
	default:
		r.rest = append(r.rest, p)
	}
}

func viewQuery(key reflect.Type) query {
	v := key.Field(0).Type.Field(0).Type
	q := query{name: "reflectq.EachView[" + v.String() + "]", isView: true}
	if v.Kind() == reflect.Pointer {
		v = v.Elem()
		q.lender = newViewLender(v)
	}
	q.viewSize = v.Size()
	if v.Kind() != reflect.Struct || q.lender != nil && v.Name() != "" && isFragment(v) {
		world.Panicf("%s: a view is a struct with one field per term; use reflectq.Each for a single term", q.name)
	}
	for f := range v.Fields() {
		t := q.mustYield(f.Type)
		switch tag := f.Tag.Get(plan.TagKey); {
		case tag == "":
		case tag != "optional":
			world.Panicf("%s: the field %s has the tag %q; a view knows only `entity:\"optional\"`", q.name, f.Name, tag)
		case t.Form == world.ByValue || t.Form == world.OwnID:
			world.Panicf("%s: the optional field %s is a copy, which cannot be nil; declare it as *%v", q.name, f.Name, f.Type)
		default:
			t.Optional = true
		}
		switch at := (piece{term: len(q.terms), optional: t.Optional, to: f.Offset}); t.Form {
		case world.ByPointer:
			q.view = append(q.view, at)
		case world.AsInterface:
			q.view = append(q.view, piece{action: putItab, term: at.term, to: at.to}, piece{term: at.term, to: at.to + mem.WordSize})
		default:
			q.view = appendCopy(q.view, plan.Of(f.Type), at)
		}
		q.terms = append(q.terms, t)
	}
	return q
}

func (p piece) moved(by uintptr) piece {
	p.to, p.from = p.to+by, p.from+by
	return p
}

func (p piece) as(action action, size uintptr) piece {
	p.action, p.size = action, size
	return p
}

// appendCopy appends the pieces that copy a value of type s. Pointers are copied
// as pointers, since reflect's own copy would move the view to the heap.
func appendCopy(pieces []piece, s *plan.Type, at piece) []piece {
	switch {
	case s.PointerFree:
		pieces = appendBytes(pieces, s.Size, at)
	case s.Go.Kind() == reflect.Struct:
		for _, f := range s.Fields {
			pieces = appendCopy(pieces, f.Declared, at.moved(f.Offset))
		}
	case s.Go.Kind() == reflect.Array:
		for i := range s.Go.Len() {
			pieces = appendCopy(pieces, s.Elem, at.moved(uintptr(i)*s.Elem.Size))
		}
	case s.Go.Kind() == reflect.Interface:
		pieces = append(pieces, at.as(copyPointer, 0), at.moved(mem.WordSize).as(copyPointer, 0))
	default: // a pointer, followed in a string or slice by lengths
		pieces = append(pieces, at.as(copyPointer, 0))
		pieces = appendBytes(pieces, s.Size-mem.WordSize, at.moved(mem.WordSize))
	}
	return pieces
}

// appendBytes cuts a small value into the sizes that are copied without a call.
func appendBytes(pieces []piece, size uintptr, at piece) []piece {
	for _, quick := range []uintptr{16, 8} {
		for ; size >= quick && size <= 48; size -= quick {
			pieces, at = append(pieces, at.as(copyBytes, quick)), at.moved(quick)
		}
	}
	if size > 0 {
		pieces = append(pieces, at.as(copyBytes, size))
	}
	return pieces
}
