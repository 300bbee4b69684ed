package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// A piece is one write that goes into making a view.
type piece struct {
	action action
	term   int
	to     uintptr // offset in the view
	from   uintptr // offset in the term; for a match, in the entity unless there is a source
	size   uintptr // of copyBytes

	source   *world.Place
	constant mem.Addr
	stride   uintptr // of an address in the row
}

type action uint8

const (
	putAddress  action = iota
	putConstant        // an interface's first word, or nil
	copyPointer        // one word that the garbage collector follows
	copy1
	copy4
	copy8
	copy16
	copyBytes
)

// A viewRecipe says how to make a view of the entities of one type.
type viewRecipe struct {
	pieces []piece
	// If slides, the view is only addresses, that each move by a stride from row to row.
	slides  bool
	strides [slidingWords]uintptr
}

func newViewRecipe(pieces []piece, m *match) viewRecipe {
	r := viewRecipe{slides: true}
	for i, p := range pieces {
		switch s := &m.sources[p.term]; {
		case s.Origin == world.Nowhere || p.action == putConstant:
			p.action, p.constant = putConstant, s.Itab
		case s.Origin == world.InRow:
			p.from += s.Offset
		default:
			p.source = s
		}
		r.slides = r.slides && p.action <= putConstant && p.source == nil && p.to == uintptr(i)*mem.WordSize
		if p.action == putAddress {
			p.stride = m.rows.Size()
		}
		if i < slidingWords {
			r.strides[i] = p.stride
		}
		r.pieces = append(r.pieces, p)
	}
	return r
}

func viewQuery(key reflect.Type) query {
	v := key.Field(0).Type.Field(0).Type
	q := query{name: "reflectq.EachView[" + v.String() + "]", viewSize: v.Size()}
	if v.Kind() != reflect.Struct {
		world.Panicf("%s: a view is a struct with one field per term; use reflectq.Each for a single term", q.name)
	}
	for f := range v.Fields() {
		t := q.mustParse(f.Type)
		switch tag := f.Tag.Get(shape.TagKey); {
		case tag == "":
		case tag != "optional":
			world.Panicf("%s: the field %s has the tag %q; a view knows only `entity:\"optional\"`", q.name, f.Name, tag)
		case t.Form == world.ByValue || t.Form == world.OwnID:
			world.Panicf("%s: the optional field %s is a copy, which cannot be nil; declare it as *%v", q.name, f.Name, f.Type)
		default:
			t.Optional = true
		}
		switch at := (piece{term: len(q.terms), to: f.Offset}); t.Form {
		case world.ByPointer:
			q.view = append(q.view, at)
		case world.AsInterface:
			q.view = append(q.view, piece{action: putConstant, term: at.term, to: at.to}, piece{term: at.term, to: at.to + mem.WordSize})
		default:
			q.view = appendCopy(q.view, shape.Of(f.Type), at)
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

// appendCopy appends the pieces that copy a value of shape s. Pointers are copied
// as pointers, since reflect's own copy would move the view to the heap.
func appendCopy(pieces []piece, s *shape.Shape, at piece) []piece {
	switch {
	case s.PointerFree:
		pieces = appendBytes(pieces, s.Size, at)
	case s.Kind == reflect.Struct:
		for _, f := range s.Fields {
			pieces = appendCopy(pieces, f.Shape, at.moved(f.Offset))
		}
	case s.Kind == reflect.Array:
		for i := range s.Type.Len() {
			pieces = appendCopy(pieces, s.Elem, at.moved(uintptr(i)*s.Elem.Size))
		}
	case s.Kind == reflect.Interface:
		pieces = append(pieces, at.as(copyPointer, 0), at.moved(mem.WordSize).as(copyPointer, 0))
	default: // a pointer, followed in a string or slice by lengths
		pieces = append(pieces, at.as(copyPointer, 0))
		pieces = appendBytes(pieces, s.Size-mem.WordSize, at.moved(mem.WordSize))
	}
	return pieces
}

// appendBytes copies a small value in pieces of fixed sizes, which need no call.
func appendBytes(pieces []piece, size uintptr, at piece) []piece {
	if size > 32 {
		return append(pieces, at.as(copyBytes, size))
	}
	for _, fixed := range []piece{at.as(copy16, 16), at.as(copy8, 8), at.as(copy4, 4), at.as(copy1, 1)} {
		for ; size >= fixed.size; size -= fixed.size {
			pieces, at = append(pieces, at.as(fixed.action, 0)), at.moved(fixed.size)
		}
	}
	return pieces
}
