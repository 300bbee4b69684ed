package read

import (
	"errors"
	"math"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/bind"
)

// ReadSave reads the whole of a JSON save into the Builder.
func (d *Document) ReadSave() {
	r := &saveReader{Document: d}
	d.Within(func() {
		fault.AsDamage(func() { d.top.Read("slots", r.readSlots) })
		err := fault.Catch(func() { bind.AdviseMigration(r.readEntities) })
		if err != nil && !errors.Is(err, save.ErrTypeChanged) {
			fault.Raise(`%w. This is a save, since it has the key "slots"; a file without that is read as a level`, err)
		}
		fault.Check(err)
		if !r.hasCount {
			d.ReachReferences()
		}
		d.IssueIDs()
		fault.AsDamage(func() { d.ReadRelations(r) })
	})
}

// A saveReader is the EntityReader and the Namer of a save, where an entity has no other name than its ID.
type saveReader struct {
	*Document
	row      Row // the entity being read
	hasCount bool
}

func (r *saveReader) readEntities() {
	r.SeekEntities()
	for t := range r.Entities() {
		if t == nil {
			r.SkipEntity(r.Member)
			continue
		}
		r.row = r.Add(t)
		r.Entity(r.row.Value(), r)
	}
}

func (r *saveReader) OwnID(token jsonc.Token) { fault.AsDamage(func() { r.SetID(r.row, token) }) }

func (*saveReader) Member(string) bool { return false }

func (*saveReader) EntityOf(token jsonc.Token) (ids.ID, bool) { return bind.ParseID(token), true }

func (r *saveReader) Link(parent, child ids.ID) { r.Builder.Link(parent, child) }

func (r *saveReader) readSlots() {
	s := save.ReadSections(&r.Reader)
	s.Allow("count", "compacted", "free", "retired")
	s.Read("compacted", r.readCompacted)
	r.hasCount = s.Has("count")
	s.Read("count", func() { r.Builder.Reach(bind.ReadCount(&r.Reader, math.MaxUint32)) })
	s.Read("free", func() {
		for range r.Items() {
			r.readFree(r.Next())
		}
	})
	s.Read("retired", func() {
		for range r.Items() {
			r.Builder.Retire(bind.ParseID(r.Next()))
		}
	})
}

func (r *saveReader) readCompacted() {
	if r.Next().IsTrue() {
		r.Builder.AllowRanges()
	}
}

// readFree reads a free slot, or a range such as "9v2..4v2".
func (r *saveReader) readFree(token jsonc.Token) {
	from, to, isRange := strings.Cut(token.Text, save.RangeMark)
	if !isRange {
		r.Builder.Free(bind.ParseID(token))
		return
	}
	first := fault.Must(ids.Parse(from))
	last := fault.Must(ids.Parse(to))
	if first.Generation() != last.Generation() {
		fault.Raise("a range of free slots must be at one generation")
	}
	r.Builder.FreeRange(first, int64(first.Index())-int64(last.Index())+1)
}
