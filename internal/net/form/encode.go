package form

import (
	"bytes"
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A Cut is the part of an image that tells of another entity, and so is only for a peer that sees that one.
type Cut struct {
	ID       ids.ID
	From, To int
	Entry    bool // it is a map's entry, which is left out; anything else becomes the zero ID
}

// AppendFiltered appends an image without what it tells of hidden entities. The cuts are sorted by From.
func AppendFiltered(b, image []byte, cuts []Cut, hidden func(ids.ID) bool) []byte {
	done := 0
	for _, cut := range cuts {
		if cut.From < done || !hidden(cut.ID) {
			continue
		}
		if b, done = append(b, image[done:cut.From]...), cut.To; !cut.Entry {
			b = append(b, 0)
		}
	}
	return append(b, image[done:]...)
}

// An encoder writes one image at a time. Once warm it allocates only for types that marshal themselves.
type encoder struct {
	out        []byte
	cuts       []Cut
	forOwner   bool // private fields are written
	hasPrivate bool // one has been met

	scalars   codec.Encoder
	entries   []entry // of the maps being written, innermost last
	unsorted  []byte
	spareCuts []Cut
}

func (e *encoder) begin(forOwner bool) {
	e.out, e.cuts, e.entries, e.forOwner, e.hasPrivate = e.out[:0], e.cuts[:0], e.entries[:0], forOwner, false
}

// image writes a whole one, and returns the length of its tail.
func (e *encoder) image(f *Form, id ids.ID, place kin, at parts, forOwner bool) (tail int) {
	e.begin(forOwner)
	e.out = append(binary.AppendUvarint(e.out, uint64(id.Generation())<<1), f.encoded...)
	if e.id(place.parent); !place.parent.IsZero() {
		e.out = binary.AppendUvarint(e.out, place.rank)
		e.cuts[0].To = len(e.out)
	}
	e.leaves(f.leaves[:f.flatLeaves], at)
	flat := len(e.out)
	if f.flatLeaves < len(f.leaves) {
		e.leaves(f.leaves[f.flatLeaves:], at)
	}
	if forOwner && e.hasPrivate {
		e.out[0] |= 1
	}
	return len(e.out) - flat
}

func (e *encoder) leaves(leaves []leaf, at parts) {
	for ; ; leaves = leaves[1:] {
		if e.out, leaves = appendQuick(e.out, leaves, at); len(leaves) == 0 {
			return
		}
		switch l := &leaves[0]; {
		case l.private && !e.mayTell():
		case !l.sidecar:
			e.value(l.node, at.at(l), 0)
		case at[l.part] == nil:
			e.out = append(e.out, 0)
		default:
			e.out = append(e.out, 1)
			e.value(l.node, at[l.part], 0)
		}
	}
}

// mayTell notes a private field, and reports whether to write it.
func (e *encoder) mayTell() bool {
	e.hasPrivate = true
	return e.forOwner
}

func (e *encoder) id(id ids.ID) {
	from := len(e.out)
	if e.out = binary.AppendUvarint(e.out, uint64(id.Generation())); id.Generation() != 0 {
		e.out = binary.AppendUvarint(e.out, uint64(id.Index()))
		e.cuts = append(e.cuts, Cut{ID: id, From: from, To: len(e.out)})
	}
}

func (e *encoder) value(n *node, p mem.Addr, depth int) {
	if n.padded {
		e.out = append(e.out, 0)
	}
	switch n.Kind {
	case plan.ID:
		e.id(*mem.As[ids.ID](p))
	case plan.Struct:
		for _, f := range n.fields {
			if !f.Private || e.mayTell() {
				e.value(f.value, f.at(p), depth)
			}
		}
	case plan.Array:
		e.elements(n.elem, p, n.Len, depth)
	case plan.Slice, plan.Map, plan.Pointer, plan.Interface:
		if *mem.As[mem.Addr](p) == nil {
			e.out = append(e.out, 0)
		} else {
			e.contents(n, p, codec.Deeper(n.Type, depth))
		}
	default:
		if n.step == 0 {
			e.out = e.scalars.Value(e.out, n.At(p))
			return
		}
		for i := range n.floats() {
			e.rounded(n.float(p, i), n.step)
		}
	}
}

func (e *encoder) contents(n *node, p mem.Addr, depth int) {
	switch n.Kind {
	case plan.Slice:
		slice := mem.As[mem.Header](p)
		e.out = codec.AppendCount(e.out, slice.Len+1)
		e.elements(n.elem, slice.Addr, slice.Len, depth)
	case plan.Map:
		e.entriesOf(n, p, depth)
	case plan.Pointer:
		e.out = append(e.out, 1)
		e.value(n.elem, *mem.As[mem.Addr](p), depth)
	default:
		held := n.At(p).Held()
		c := concreteOf(held.Type, n.step)
		e.out = append(e.out, c.encoded...)
		e.value(c.node, held.Addr(), depth)
	}
}

func (e *encoder) elements(n *node, first mem.Addr, count, depth int) {
	if n.Kind == plan.Byte || n.Kind == plan.Bool {
		e.out = append(e.out, mem.Slice[byte](first, count)...)
		return
	}
	for i := range uintptr(count) {
		e.value(n, mem.Add(first, i*n.Size), depth)
	}
}

// An entry is where one of a map's has been written, in out and in cuts.
type entry struct{ from, keyEnd, to, firstCut, endCut int }

// entriesOf writes a map's entries in the order of their bytes. Each begins with a mark, in place of a count, so that it can be cut out.
func (e *encoder) entriesOf(n *node, p mem.Addr, depth int) {
	e.out = append(e.out, 1)
	start, firstCut, outer := len(e.out), len(e.cuts), len(e.entries)
	for key, value := range n.At(p).Entries() {
		written := entry{from: len(e.out), firstCut: len(e.cuts)}
		e.out = append(e.out, 1)
		e.value(n.key, key.Addr(), depth)
		keyCuts := len(e.cuts)
		written.keyEnd = len(e.out)
		e.value(n.elem, value.Addr(), depth)
		written.to, written.endCut = len(e.out), len(e.cuts)
		for i := written.firstCut; i < keyCuts; i++ {
			e.cuts[i] = Cut{e.cuts[i].ID, written.from, written.to, true}
		}
		e.entries = append(e.entries, written)
	}
	entries := e.entries[outer:]
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(e.out[a.from:a.to], e.out[b.from:b.to]) })
	for i := 1; i < len(entries); i++ {
		if a, b := entries[i-1], entries[i]; bytes.Equal(e.out[a.from:a.keyEnd], e.out[b.from:b.keyEnd]) && !n.key.hasNaN(e.out[a.from+1:]) {
			fault.Raise("two keys of a %v differ only in what is not sent; use keys that are sent whole", n.Go)
		}
	}
	e.unsorted, e.spareCuts = append(e.unsorted[:0], e.out[start:]...), append(e.spareCuts[:0], e.cuts[firstCut:]...)
	e.out, e.cuts, e.entries = e.out[:start], e.cuts[:firstCut], e.entries[:outer]
	for _, written := range entries {
		moved := len(e.out) - written.from
		e.out = append(e.out, e.unsorted[written.from-start:written.to-start]...)
		for _, cut := range e.spareCuts[written.firstCut-firstCut : written.endCut-firstCut] {
			cut.From, cut.To = cut.From+moved, cut.To+moved
			e.cuts = append(e.cuts, cut)
		}
	}
	e.out = append(e.out, 0)
}

// hasNaN reports whether the key at the start of some bytes equals no other, so that a map may have it twice.
func (n *node) hasNaN(encoded []byte) bool {
	key, d := reflect.New(n.Go), Decoder{local: func(id ids.ID) ids.ID { return id }}
	d.r.Reset(encoded)
	d.value(n, key.UnsafePointer())
	return !key.Elem().Equal(key.Elem())
}

// rounded writes twice the number of steps, or else a 1 and the float itself.
func (e *encoder) rounded(f, step float64) {
	if steps := math.Round(f / step); math.Abs(steps) < maxSteps {
		e.out = binary.AppendVarint(e.out, 2*int64(steps))
		return
	}
	if math.IsNaN(f) {
		f = math.NaN()
	}
	e.out = binary.LittleEndian.AppendUint64(binary.AppendVarint(e.out, 1), math.Float64bits(f))
}

// floats returns how many a float or a complex number has.
func (n *node) floats() uintptr {
	if n.Kind == plan.Complex64 || n.Kind == plan.Complex128 {
		return 2
	}
	return 1
}

func (n *node) float(p mem.Addr, i uintptr) float64 {
	if n.Size == 4*n.floats() {
		return float64(*mem.Field[float32](p, 4*i))
	}
	return *mem.Field[float64](p, 8*i)
}

func (n *node) setFloat(p mem.Addr, i uintptr, f float64) {
	if n.Size == 4*n.floats() {
		*mem.Field[float32](p, 4*i) = float32(f)
	} else {
		*mem.Field[float64](p, 8*i) = f
	}
}
