package save

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// Privacy says what a diff does with private fields.
type Privacy uint8

// The choices.
const (
	RefusePrivate Privacy = iota
	IncludePrivate
	OmitPrivate
)

// Diff returns the frame that turns from into to. If from is nil, it is a full diff.
func Diff(from, to *world.Contents, privacy Privacy) []byte {
	scope := plan.Synced
	if privacy == OmitPrivate {
		scope = plan.Public
	}
	base, o := &outline{}, outlineContents(to, scope)
	defer o.release()
	frame := codec.AppendBool(newFrame(nil), privacy == OmitPrivate)
	frame = codec.AppendBool(frame, from != nil)
	if from != nil {
		base = outlineContents(from, scope)
		defer base.release()
		frame = binary.LittleEndian.AppendUint64(frame, base.hash())
	}
	w := newBinaryWriter(base, o)
	if from != nil {
		frame = w.appendRenewed(frame)
	}
	frame = w.appendWorld(frame)
	if privacy == RefusePrivate {
		refusePrivate(append(base.types(nil), o.types(w.values.Concretes)...))
	}
	return Seal(frame, DiffContent)
}

func refusePrivate(types []*plan.Type) {
	if i := slices.IndexFunc(types, (*plan.Type).HoldsPrivate); i >= 0 {
		fault.Raise("%v has a private field; pass snapshot.Private(true) to send it, as to a standby server, "+
			"or snapshot.Private(false) to leave it out, as for a spectator", types[i].Go)
	}
}

// isRenewed reports whether an ID that both outlines have names two entities, as it may after a load or a rollback.
func (w *binaryWriter) isRenewed(id ids.ID) bool { return w.to.lineage.Replaces(&w.base.lineage, id) }

// appendRenewed appends the list of those.
func (w *binaryWriter) appendRenewed(b []byte) []byte {
	var renewed []ids.ID
	for _, t := range w.base.tables {
		for _, id := range t.Owners() {
			if w.isRenewed(id) && w.to.has(id) {
				renewed = append(renewed, id)
			}
		}
	}
	w.out = b
	w.list(nil, renewed)
	return w.out
}
