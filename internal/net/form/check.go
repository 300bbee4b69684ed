package form

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/world"
)

// A Decoder reads images into one world. Check finds all that can be wrong with one, so that writing it cannot fail halfway.
type Decoder struct {
	// Mentions has the IDs in the images that Check has passed, until the caller shortens it.
	Mentions []Mention
	// Skipped has the names of the types that SkipUnknown has left out, once each.
	Skipped []string

	w        *world.World
	options  *save.Loader
	local    func(remote ids.ID) ids.ID
	forms    map[string]*Form
	held     map[heldKey]*concrete
	r        codec.Decoder
	forOwner bool

	leaf   *leaf // that is being read
	size   int64 // of the memory that the image will take as an entity
	number [2]uint64
	moment time.Time

	at      parts
	lost    bool // an ID has been read as zero
	changes []sidecarChange
	encoder encoder
}

// A Mention is an ID in an image.
type Mention struct {
	Remote ids.ID
	Link   Links // of the leaf that has it
	// Sum is a checksum of that leaf. While an entity is hidden, what a leaf says of it can change unseen.
	Sum uint32
}

// A Head is what Check has found out about an image.
type Head struct {
	Form       *Form // nil if the type is skipped
	Generation uint32
	leaves     uint16 // where those begin
	ForOwner   bool
	Parent     ids.ID
	Rank       uint64 // orders the parent's children
	Size       int64  // about how much memory the entity takes

}

// NewDecoder returns a decoder for the world and the options of a loader. Local returns the world's ID for one in an image, or zero.
func NewDecoder(options *save.Loader, local func(remote ids.ID) ids.ID) *Decoder {
	return &Decoder{w: options.World, options: options, local: local, forms: map[string]*Form{}, held: map[heldKey]*concrete{}}
}

// Check reads an image without writing anything, and replaces h with its head. It is quickest if h has the image's form.
func (d *Decoder) Check(image []byte, h *Head) {
	if d.readHead(image, h); h.Form == nil {
		return
	}
	d.forOwner, d.size = h.ForOwner, int64(h.Form.Table.Plan().Size)+int64(len(image))
	for rest, leaves := image[h.leaves:], h.Form.leaves; ; rest, leaves = d.r.Rest(), leaves[1:] {
		if rest, leaves = checkQuick(rest, leaves); len(leaves) == 0 {
			if h.Size = d.size; len(rest) > 0 {
				fault.Raise("the data is damaged: more follows the end of an entity")
			}
			return
		}
		d.r.Reset(rest)
		if l := &leaves[0]; d.isSent(l.private) && (!l.sidecar || d.r.Bool()) {
			d.checkLeaf(l)
		}
	}
}

func (d *Decoder) checkLeaf(l *leaf) {
	if d.leaf = l; l.part > 0 {
		d.size += int64(l.Size)
	}
	data, before := d.r.Rest(), len(d.Mentions)
	if d.check(l.node, 0); len(d.Mentions) > before && l.Kind != plan.ID {
		sum := crc32.ChecksumIEEE(data[:len(data)-d.r.Left()])
		for i := range d.Mentions[before:] {
			d.Mentions[before+i].Sum = sum
		}
	}
}

func (d *Decoder) readHead(image []byte, h *Head) {
	d.r.Reset(image)
	first := d.r.Uint()
	if first < 2 || first>>1 > math.MaxUint32 {
		d.r.Damaged("a generation is out of range")
	}
	*h = Head{Form: h.Form, Generation: uint32(first >> 1), ForOwner: first&1 != 0}
	if f := h.Form; f != nil && d.r.Left() > len(f.encoded) && string(d.r.Rest()[:len(f.encoded)]) == f.encoded {
		d.r.Take(len(f.encoded))
	} else {
		name, fingerprint := d.tag()
		if h.Form = d.formNamed(name); h.Form == nil {
			return
		}
		h.Form.mustBe(fingerprint)
	}
	if h.Parent = d.id(); !h.Parent.IsZero() {
		h.Rank = d.r.Uint()
	}
	h.leaves = uint16(len(image) - d.r.Left())
}

func (d *Decoder) isSent(private bool) bool { return !private || d.forOwner }

func (d *Decoder) tag() (name []byte, fingerprint uint32) {
	if name = d.r.Bytes(); len(name) == 0 {
		return nil, 0
	}
	return name, binary.LittleEndian.Uint32(d.r.Take(4))
}

// maxSkipped bounds the names that a server can make a client remember.
const maxSkipped = 1024

func (d *Decoder) formNamed(sent []byte) *Form {
	if f := d.forms[string(sent)]; f != nil {
		return f
	}
	name := string(sent)
	var found *world.Table
	var names []string
	for _, t := range d.w.Known() {
		own := t.Plan().SavedName()
		if !t.Plan().In(plan.Synced) {
			continue
		}
		if names = append(names, own); own == name {
			mustBeOnly(name, found, t)
			found = t
		}
	}
	switch {
	case found != nil:
		d.forms[name] = New(found)
	case !d.options.SkipUnknown:
		fault.Raise("unknown type %s; of the types that are not tagged nosync, the world knows %s: call store.Of for another, or pass snapshot.SkipUnknown",
			fault.Quote(name), fault.Choices(names))
	case len(d.Skipped) < maxSkipped && !slices.Contains(d.Skipped, fault.Quote(name)):
		d.Skipped = append(d.Skipped, fault.Quote(name))
	}
	return d.forms[name]
}

// mustBeOnly raises a fault if a name that t has is already taken.
func mustBeOnly(name string, takenBy, t *world.Table) {
	if takenBy != nil {
		fault.Raise("the name %s could mean %v or %v; tag the base of one `entity:\"name=…\"`", fault.Quote(name), takenBy.Type(), t.Type())
	}
}

func (d *Decoder) id() ids.ID {
	generation := d.r.Uint()
	if generation == 0 {
		return ids.ID{}
	}
	if generation > math.MaxUint32 {
		d.r.Damaged("a generation is out of range")
	}
	return ids.New(uint32(d.r.Below(math.MaxInt32)), uint32(generation))
}

func (d *Decoder) check(n *node, depth int) {
	if n.padded {
		d.r.Below(1)
	}
	switch n.Kind {
	case plan.ID:
		if id := d.id(); !id.IsZero() {
			d.Mentions = append(d.Mentions, Mention{Remote: id, Link: d.leaf.link})
		}
	case plan.String:
		d.r.Bytes()
	case plan.Time:
		d.r.Value(n.At(mem.Of(&d.moment)))
	case plan.Marshalled:
		d.checkMarshalled(n)
	case plan.Struct:
		for _, f := range n.fields {
			if d.isSent(f.Private) {
				d.check(f.value, depth)
			}
		}
	case plan.Array:
		d.checkElements(n.elem, n.Len, depth)
	case plan.Slice, plan.Map, plan.Pointer, plan.Interface:
		d.checkContents(n, depth)
	default:
		d.scalar(n, mem.Of(&d.number))
	}
}

func (d *Decoder) checkContents(n *node, depth int) {
	switch n.Kind {
	case plan.Slice:
		if stored := d.r.Uint(); stored > 0 {
			count := d.r.Claim(stored-1, 1)
			d.size += int64(count) * int64(n.elem.Size)
			d.checkElements(n.elem, count, codec.Deeper(n.Type, depth))
		}
	case plan.Map:
		for present := d.r.Bool(); present && d.r.Bool(); {
			d.size += 2 * int64(n.key.Size+n.elem.Size+1)
			d.check(n.key, codec.Deeper(n.Type, depth))
			d.check(n.elem, codec.Deeper(n.Type, depth))
		}
	case plan.Pointer:
		if d.r.Bool() {
			d.size += int64(n.elem.Size)
			d.check(n.elem, codec.Deeper(n.Type, depth))
		}
	default:
		if c := d.concrete(n); c != nil {
			d.size += int64(c.Size)
			d.check(c.node, codec.Deeper(n.Type, depth))
		}
	}
}

func (d *Decoder) checkElements(n *node, count, depth int) {
	if n.Kind == plan.Byte {
		d.r.Take(count)
		return
	}
	for range count {
		d.check(n, depth)
	}
}

// checkMarshalled gives the bytes to the type's own method, which may not expect what a stranger can send.
func (d *Decoder) checkMarshalled(n *node) {

	defer func() {
		if caught := recover(); caught != nil {
			fault.Raise("reading a %v: %v", n.Go, caught)
		}
	}()
	d.r.Value(n.New())

}

type heldKey struct {
	in   *node
	name string
}

// concrete reads which type an interface holds, or nil for none.
func (d *Decoder) concrete(in *node) *concrete {
	name, fingerprint := d.tag()
	if name == nil {
		return nil
	}
	c := d.held[heldKey{in, string(name)}]
	if c == nil {
		fault.Within(func() string { return d.leaf.path }, func() {
			t := d.options.Concretes.Find(string(name), in.Type, plan.Sent)
			if t == nil {
				fault.Raise("%s", d.options.Concretes.ExplainUnknown(string(name)))
			}
			c = concreteOf(t, in.step)
		})
		if c.name != string(name) { // Find also takes an older name, and a pointer for a value
			fault.Raise("the server's own field holds a %s, and snapshot.Types was given a %s; give it the same", fault.Quote(string(name)), c.name)
		}
		d.held[heldKey{in, c.name}] = c
	}
	c.mustBe(fingerprint)
	return c
}

// scalar reads a boolean or a number.
func (d *Decoder) scalar(n *node, p mem.Addr) {
	if n.step == 0 {
		d.r.Value(n.At(p))
		return
	}
	for i := range n.floats() {
		if twice := d.r.Int(); twice&1 == 0 {
			n.setFloat(p, i, multiple(twice/2, n.step))
		} else {
			n.setFloat(p, i, math.Float64frombits(binary.LittleEndian.Uint64(d.r.Take(8))))
		}
	}
}
