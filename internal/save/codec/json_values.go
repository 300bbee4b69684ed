package codec

import (
	"math"
	"strconv"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/schema"
)

// A JSONWriter prints values from memory. It does the common kinds itself, for speed, and has the others
// encoded in binary and then copied. Both ways give the same text.
type JSONWriter struct {
	Printer
	Values  Encoder
	encoded []byte
	stored  map[string]*Stored
	// recent has the text of some fractions. Those take the most time to spell, and a game has the same speeds and sizes many times over.
	recent [64]struct {
		value float64
		bits  int
		text  []byte
	}
}

// Write writes the t at p. For a Sidecar, p is the address of its value, or nil.
func (w *JSONWriter) Write(t *schema.Type, p mem.Addr) { w.write(t, p, 0) }

func (w *JSONWriter) write(t *schema.Type, p mem.Addr, depth int) {
	start := len(w.Text)
	switch {
	case w.scalar(t, p), t.Kind == schema.Struct && w.shortStruct(t, p):
	case t.Kind == schema.Sidecar && p == nil:
		w.Text = append(w.Text, "null"...)
	case t.Kind == schema.Sidecar && t.Elem.Kind == schema.Struct:
		w.write(t.Elem, p, depth)
	case t.Kind == schema.Struct:
		w.Block(schema.ObjectForm, func() {
			for i := range t.Fields {
				w.Field(t.Fields[i].Name)
				w.write(t.Fields[i].Type, t.Fields[i].At(p), depth)
			}
		})
		w.joinLines(start)
	case t.Kind == schema.Slice && t.Elem.Kind == schema.Struct && mem.As[mem.Header](p).Addr != nil:
		slice, depth := mem.As[mem.Header](p), t.Deeper(depth)
		w.Block(schema.ListForm, func() {
			for i := range uintptr(slice.Len) {
				w.Item()
				w.write(t.Elem, mem.Add(slice.Addr, i*t.Elem.Go.Size), depth)
			}
		})
		w.joinLines(start)
	default:
		w.viaBinary(t, p, depth)
	}
}

func (w *JSONWriter) viaBinary(t *schema.Type, p mem.Addr, depth int) {
	w.encoded = w.Values.appendValue(w.encoded[:0], t, p, depth)
	if len(w.stored) < len(w.Values.Concretes) {
		w.stored = map[string]*Stored{}
		for name, c := range w.Values.Concretes {
			w.stored[name] = &Stored{root: c.Type}
		}
	}
	reader := NewReader(w.encoded)
	reader.Concretes = w.stored
	w.Copy(&Source{Reader: reader, Next: t, Shortest: true})
}

// scalar writes a value and reports true, if it is one of the usual scalars.
func (w *JSONWriter) scalar(t *schema.Type, p mem.Addr) bool {
	switch t.Kind {
	case schema.Bool:
		w.Text = strconv.AppendBool(w.Text, *mem.As[bool](p))
	case schema.Int:
		w.Text = strconv.AppendInt(w.Text, t.Int(p), 10)
	case schema.Uint, schema.Byte:
		w.Text = strconv.AppendUint(w.Text, t.Uint(p), 10)
	case schema.Float32:
		return w.float(float64(*mem.As[float32](p)), 32)
	case schema.Float64:
		return w.float(*mem.As[float64](p), 64)
	case schema.String:
		w.String(*mem.As[string](p))
	case schema.ID:
		w.ID(*mem.As[ids.ID](p))
	default:
		return false
	}
	return true
}

func (w *JSONWriter) float(f float64, bits int) bool {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return false
	}
	if f == math.Trunc(f) {
		w.Text = appendFloatText(w.Text, f, bits)
		return true
	}
	const scatter = 0x9e3779b97f4a7c15
	known := &w.recent[math.Float64bits(f)*scatter>>58]
	if known.value != f || known.bits != bits {
		known.value, known.bits, known.text = f, bits, appendFloatText(known.text[:0], f, bits)
	}
	w.Text = append(w.Text, known.text...)
	return true
}

// Field is Member for the name of a field, which never needs an escape.
func (p *Printer) Field(name string) {
	p.Item()
	p.key(name)
}

func (p *Printer) key(name string) {
	p.Text = append(append(append(p.Text, '"'), name...), '"', ':', ' ')
}

// ID writes an ID.
func (p *Printer) ID(id ids.ID) { p.Text = append(id.Append(append(p.Text, '"')), '"') }

// shortStruct writes a struct on one line and reports true, if it is a few scalars that joinLines would put there.
func (w *JSONWriter) shortStruct(t *schema.Type, p mem.Addr) bool {
	start := len(w.Text)
	if len(t.Fields) > 8 || w.depth >= schema.MaxNesting {
		return false
	}
	w.Text = append(w.Text, '{')
	for i := range t.Fields {
		f := &t.Fields[i]
		if i > 0 {
			w.Text = append(w.Text, ',', ' ')
		}
		w.key(f.Name)
		if !w.scalar(f.Type, f.At(p)) || len(w.Text)-start >= lineWidth {
			w.Text = w.Text[:start]
			return false
		}
	}
	w.Text = append(w.Text, '}')
	return true
}
