package read

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/notes"
	"github.com/entities/entities/internal/save/outline"
	"github.com/entities/entities/internal/save/write"
	"github.com/entities/entities/internal/world"
)

// ReadBinary reads a binary save, to the end of the input.
func (l *Loader) ReadBinary(in save.Input) *world.Contents {
	return l.openBinarySave(in).world(&outline.Outline{})
}

func (l *Loader) openBinarySave(in save.Input) *binaryReader {
	r := l.newBinaryReader(in, save.SaveContent)
	if more, _ := io.ReadFull(in, make([]byte, 1)); more > 0 {
		fault.Damaged("the data is damaged: more follows the end of the save")
	}
	return r
}

// ReadDiff reads one diff. It must be either a full diff, or a diff whose base equals the loader's world.
func (l *Loader) ReadDiff(in save.Input) *world.Contents {
	r := l.newBinaryReader(in, save.DiffContent)
	if r.hasBase = r.Bool(); !r.hasBase {
		return r.world(&outline.Outline{})
	}
	base := outline.OfWorld(l.World, r.Scope, r.formatVersion)
	defer base.Release()
	if write.HashOf(base) != binary.LittleEndian.Uint64(r.Take(8)) {
		fault.Check(notes.ErrOutOfStep)
	}
	l.Budget.Credit(bytesOf(base))
	var renewed []ids.ID
	if r.formatVersion >= 3 {
		renewed = save.ReadIDs(&r.Reader, nil, nil)
	}
	for _, id := range renewed {
		r.renewed[id] = true
	}
	contents := r.world(base)
	contents.Lineage = base.Lineage.Renewing(renewed)
	return contents
}

// bytesOf returns the approximate memory that it takes to load everything in an outline.
func bytesOf(o *outline.Outline) int64 {
	bytes := int64(o.Slots) * slotBytes
	for _, t := range o.Tables {
		bytes += int64(t.Len()) * t.Plan().Bytes()
	}
	return bytes
}

// The minimum encoded size of a list element that has two parts, or three. Count uses these to check a count against
// the data that is left.
const (
	minPairBytes   = 2
	minTripleBytes = 3
)

// A binaryReader reads what a binaryWriter wrote.
type binaryReader struct {
	codec.Decoder
	loader  *Loader
	builder *Builder
	hasBase bool
	base    *outline.Outline
	renewed map[ids.ID]bool // the IDs of the base that name different entities after the diff

	formatVersion  int
	entityVersions map[string]int // by name, for the entity types above version 1
	concretes      map[string]*storedConcrete
	// concretesAreUnchanged is set if every type in concretes is known, and its stored values need no migration and no
	// renumbering.
	concretesAreUnchanged bool

	// A value whose type has changed is transcoded to JSON, and then read by the binder.
	transcoder save.Transcoder
	binder     *bind.Binder
	maxText    int // the limit on the length of one value's JSON
}

func (l *Loader) newBinaryReader(in save.Input, content save.Content) *binaryReader {
	body, version := save.ReadFrame(in, l.MaxBytes, content)
	r := &binaryReader{
		loader:         l,
		formatVersion:  version,
		entityVersions: map[string]int{},
		concretes:      map[string]*storedConcrete{},
		renewed:        map[ids.ID]bool{},
	}
	r.Decoder = codec.Decoder{Scope: plan.Saved, Defaults: l.Defaults, Budget: l.Budget, Held: r.held}
	r.Reset(body)
	if content == save.DiffContent {
		r.Scope = plan.Synced
		if omitsPrivate := version >= 3 && r.Bool(); omitsPrivate {
			r.Scope = plan.Public
		}
	}
	r.binder = l.newBinder(&bind.Source{Scope: r.Scope}, version)
	r.transcoder = save.NewTranscoder(&r.Reader, r.concreteSchema)
	r.maxText = maxTextOf(len(body), l.MaxBytes)
	return r
}

// maxTextOf returns the limit on the length of the JSON that one value of a file is transcoded to. The JSON includes
// field names, so it is longer than the binary value. It must also fit in the memory that maxBytes allows.
func maxTextOf(fileBytes int, maxBytes int64) int {
	const (
		always        = 1 << 20
		lettersInByte = 512 // more than any real type has
		memoryPerByte = 8
	)
	byFile := always + lettersInByte*int64(fileBytes)
	byLimit := memoryPerByte * min(maxBytes, math.MaxInt/2/memoryPerByte)
	return int(min(byFile, byLimit))
}

// begin reads all that comes before the tables.
func (r *binaryReader) begin(base *outline.Outline) {
	r.base = base
	r.builder = r.loader.NewBuilder(base.Slots + r.Left()/2) // an ID takes two bytes or more
	r.binder.Notes = notes.Open(r.preface(), r.formatVersion, &r.loader.ValueMigrations)
	r.binder.Notes.KeepsNumbers = r.hasBase
	r.concretesAreUnchanged = r.checkConcretes()
	r.free()
	for _, last := range r.list(base.Retired) {
		r.builder.Retire(last)
	}
}

func (r *binaryReader) world(base *outline.Outline) *world.Contents {
	r.begin(base)
	for range r.Count(minPairBytes) {
		if number := r.Below(len(base.Tables) + 1); number == 0 {
			r.newTable(r.tableHead())
		} else {
			r.changedTable(&base.Tables[number-1])
		}
	}
	r.orders()
	r.families()
	if r.formatVersion >= 3 && r.Left() > 1 { // an empty list would take just one byte
		for _, id := range r.list(base.Disabled) {
			r.builder.Disable(id)
		}
	}
	if r.Left() > 0 {
		r.Damaged("more follows its end")
	}
	return r.builder.Finish()
}

// list reads a list of IDs against base. The result is valid until the next call.
func (r *binaryReader) list(base []ids.ID) []ids.ID {
	r.builder.list = save.ReadIDs(&r.Reader, base, r.builder.list)
	return r.builder.list
}

func (r *binaryReader) free() {
	if hasRanges := r.builder.contents.Compacted && r.Bool(); !hasRanges {
		for _, next := range r.list(r.base.Free) {
			r.builder.Free(next)
		}
		return
	}
	for n := r.Below(math.MaxInt32); n > 0; n = r.Below(math.MaxInt32) {
		r.builder.FreeRange(r.ID(), int64(n))
	}
}

func (r *binaryReader) orders() {
	used := make([]bool, len(r.base.Orders)+1)
	for range r.Count(minTripleBytes) {
		var base []ids.ID
		if number := r.Below(len(used)); number > 0 {
			if used[number] {
				r.Damaged("a pool is listed twice")
			}
			used[number] = true
			base = r.base.Orders[number-1].Owners
		}
		field := string(r.Bytes())
		r.builder.Order(field, save.ReadIDs(&r.Reader, base, nil))
	}
}

func (r *binaryReader) families() {
	listed := map[ids.ID]bool{}
	for range r.Count(minTripleBytes) {
		parent := r.ID()
		if listed[parent] { // otherwise each repeat could copy all the children for a few bytes of input
			r.Damaged("the children of " + parent.String() + " are listed twice")
		}
		listed[parent] = true
		r.builder.Link(parent, r.list(r.base.ChildrenOf(parent))...)
	}
	for _, f := range r.base.Families {
		if !listed[f.Parent] {
			r.builder.Link(f.Parent, f.Children...)
		}
	}
}
