package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/schema"
)

// AppendCount appends an unsigned varint.
func AppendCount(b []byte, n int) []byte { return binary.AppendUvarint(b, uint64(n)) }

// AppendBytes appends a length and the bytes.
func AppendBytes[S string | []byte](b []byte, data S) []byte {
	return append(AppendCount(b, len(data)), data...)
}

// AppendID appends an ID.
func AppendID(b []byte, id ids.ID) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(b, uint64(id.Index())), uint64(id.Generation()))
}

// An Encoder writes values. The zero Encoder is ready.
type Encoder struct {
	// AsVersion1 has every value written as version 1 did, even where that loses something.
	AsVersion1 bool
	// NeedsVersion2 is set once something is written that version 1 cannot read.
	NeedsVersion2 bool
	// Concretes has the types that interfaces were found to hold, by name.
	Concretes map[string]*schema.Concrete
}

// Version returns the oldest version that has all that was written. So older programs can read a file that uses nothing new.
func (e *Encoder) Version() byte {
	if e.NeedsVersion2 {
		return 2
	}
	return 1
}

// AppendValue appends the t at p. For a Sidecar, p is the address of its value, or nil.
func (e *Encoder) AppendValue(b []byte, t *schema.Type, p mem.Addr) []byte {
	return e.appendValue(b, t, p, 0)
}

func (e *Encoder) appendValue(b []byte, t *schema.Type, p mem.Addr, depth int) []byte {
	switch t.Kind {
	case schema.Bool, schema.Byte:
		return append(b, *mem.As[byte](p))
	case schema.Int:
		return binary.AppendVarint(b, t.Int(p))
	case schema.Uint:
		return binary.AppendUvarint(b, t.Uint(p))
	case schema.Float32:
		return appendFloat32(b, p)
	case schema.Float64:
		return appendFloat64(b, p)
	case schema.Complex64:
		return appendFloat32(appendFloat32(b, p), mem.Add(p, 4))
	case schema.Complex128:
		return appendFloat64(appendFloat64(b, p), mem.Add(p, 8))
	case schema.String:
		return AppendBytes(b, *mem.As[string](p))
	case schema.ID:
		return AppendID(b, *mem.As[ids.ID](p))
	case schema.Struct:
		if len(t.Leaves) == 0 {
			return append(b, 0)
		}
		for i := range t.Leaves {
			b = e.appendValue(b, t.Leaves[i].Type, t.Leaves[i].At(p), depth)
		}
		return b
	default:
		return e.appendOther(b, t, p, depth)
	}
}

func (e *Encoder) appendOther(b []byte, t *schema.Type, p mem.Addr, depth int) []byte {
	switch t.Kind {
	case schema.Time:
		m := schema.MomentOf(*mem.As[time.Time](p))
		return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(b, m.Unix), m.Nanos), m.Offset)
	case schema.Binary, schema.Text:
		data, noted := t.Marshal(p, e.AsVersion1)
		e.NeedsVersion2 = e.NeedsVersion2 || noted
		return AppendBytes(b, data)
	case schema.Array:
		if t.Len == 0 {
			return append(b, 0)
		}
		return e.appendElements(b, t.Elem, p, t.Len, depth)
	case schema.Slice:
		if slice := mem.As[mem.Header](p); slice.Addr != nil {
			return e.appendElements(AppendCount(b, slice.Len+1), t.Elem, slice.Addr, slice.Len, t.Deeper(depth))
		}
	case schema.Map:
		if m := mem.Value(t.Go.Type, p); !m.IsNil() {
			return e.appendEntries(AppendCount(b, m.Len()+1), t, p, m.Len(), t.Deeper(depth))
		}
	case schema.Sidecar:
		if p != nil {
			return e.appendValue(append(b, 1), t.Elem, p, depth)
		}
	case schema.Pointer:
		if value := *mem.As[mem.Addr](p); value != nil {
			return e.appendValue(append(b, 1), t.Elem, value, t.Deeper(depth))
		}
	case schema.Interface:
		if held, value := t.Go.Held(p); held != nil {
			c := e.meet(schema.ConcreteOf(held, t.Mode))
			return e.appendValue(AppendBytes(b, c.Name), c.Type, value, t.Deeper(depth))
		}
	}
	return append(b, 0)
}

func (e *Encoder) meet(c *schema.Concrete) *schema.Concrete {
	switch other := e.Concretes[c.Name]; {
	case other == c:
	case other != nil:
		schema.Raise("own fields hold a %v and a %v, which have the same name; give one a field _ struct{} `entity:\"name=…\"`", other.Go.Type, c.Go.Type)
	case e.Concretes == nil:
		e.Concretes = map[string]*schema.Concrete{c.Name: c}
	default:
		e.Concretes[c.Name] = c
	}
	return c
}

// Processors disagree on the bits of the NaNs that they make, so all are stored as one.
const (
	nan32 = 0x7fc00000
	nan64 = 0x7ff8000000000001
)

func appendFloat32(b []byte, p mem.Addr) []byte {
	bits := *mem.As[uint32](p)
	if bits<<1 > 0xff<<24 {
		bits = nan32
	}
	return binary.LittleEndian.AppendUint32(b, bits)
}

func appendFloat64(b []byte, p mem.Addr) []byte {
	bits := *mem.As[uint64](p)
	if bits<<1 > 0x7ff<<53 {
		bits = nan64
	}
	return binary.LittleEndian.AppendUint64(b, bits)
}

func (e *Encoder) appendElements(b []byte, t *schema.Type, first mem.Addr, n, depth int) []byte {
	if t.Kind == schema.Byte {
		return append(b, mem.Slice[byte](first, n)...)
	}
	for i := range n {
		b = e.appendValue(b, t, mem.Add(first, uintptr(i)*t.Go.Size), depth)
	}
	return b
}

// appendEntries sorts by the keys if they are strings or integers, and otherwise by the encoded entries.
func (e *Encoder) appendEntries(b []byte, t *schema.Type, m mem.Addr, n, depth int) []byte {
	type entry struct {
		text     string
		number   uint64
		from, to int
		keyEnd   int // 0 for a key that equals no other, such as NaN
	}
	start, entries := len(b), make([]entry, 0, n)
	for k, value := range t.Go.Entries(m) {
		item := entry{from: len(b) - start}
		switch t.Key.Kind {
		case schema.String:
			item.text = *mem.As[string](k)
		case schema.Int:
			item.number = uint64(t.Key.Int(k)) ^ 1<<63
		case schema.Uint:
			item.number = t.Key.Uint(k)
		}
		b = e.appendValue(b, t.Key, k, depth)
		if key := mem.Value(t.Key.Go.Type, k); key.Equal(key) { //nolint:gocritic // false for NaN
			item.keyEnd = len(b) - start
		}
		b = e.appendValue(b, t.Elem, value, depth)
		item.to = len(b) - start
		entries = append(entries, item)
	}
	unsorted := bytes.Clone(b[start:])
	slices.SortFunc(entries, func(x, y entry) int {
		return cmp.Or(cmp.Compare(x.text, y.text), cmp.Compare(x.number, y.number), bytes.Compare(unsorted[x.from:x.to], unsorted[y.from:y.to]))
	})
	b = b[:start]
	for i, item := range entries {
		if i > 0 && item.keyEnd > 0 && bytes.HasPrefix(unsorted[entries[i-1].from:], unsorted[item.from:item.keyEnd]) {
			schema.Raise("two keys of a %v differ only in what is not saved; use keys that are saved whole", t.Go.Type)
		}
		b = append(b, unsorted[item.from:item.to]...)
	}
	return b
}
