package write

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/save/outline"
	"github.com/entities/entities/internal/world"
)

// Diff returns the frame that turns from into to. If from is nil, it is a full diff.
func Diff(from, to *world.Contents, privacy option.Privacy) []byte {
	scope := plan.Synced
	if privacy == option.OmitPrivate {
		scope = plan.Public
	}
	base, o := &outline.Outline{}, outline.OfContents(to, scope)
	defer o.Release()
	frame := codec.AppendBool(save.NewFrame(nil), privacy == option.OmitPrivate)
	frame = codec.AppendBool(frame, from != nil)
	if from != nil {
		base = outline.OfContents(from, scope)
		defer base.Release()
		frame = binary.LittleEndian.AppendUint64(frame, HashOf(base))
	}
	w := newBinaryWriter(base, o)
	if from != nil {
		frame = w.appendRenewed(frame)
	}
	frame = w.appendWorld(frame)
	if privacy == option.RefusePrivate {
		refusePrivate(append(base.Types(nil), o.Types(w.values.Concretes)...))
	}
	return save.Seal(frame, save.DiffContent)
}

func refusePrivate(types []*plan.Type) {
	if i := slices.IndexFunc(types, (*plan.Type).HoldsPrivate); i >= 0 {
		fault.Raise("%v has a private field; pass snapshot.Private(true) to send it, as to a standby server, "+
			"or snapshot.Private(false) to leave it out, as for a spectator", types[i].Go)
	}
}

// isRenewed reports whether an ID that is in both outlines names a different entity in each. That can happen after a
// load or a rollback.
func (w *binaryWriter) isRenewed(id ids.ID) bool { return w.to.Lineage.Replaces(&w.base.Lineage, id) }

// appendRenewed appends the list of the IDs that are in both outlines and for which isRenewed is true.
func (w *binaryWriter) appendRenewed(b []byte) []byte {
	var renewed []ids.ID
	for _, t := range w.base.Tables {
		for _, id := range t.Owners() {
			if w.isRenewed(id) && w.to.Has(id) {
				renewed = append(renewed, id)
			}
		}
	}
	w.out = b
	w.list(nil, renewed)
	return w.out
}
