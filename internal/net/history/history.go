package history

import (
	"math"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A History holds the recent values of the fragment F, for each entity on a server or on a client.
type History[F any] struct {
	typ    *plan.Type
	trails trails[F]

	models     map[*wire.Layout]*model
	lastLayout *wire.Layout
	lastModel  *model
	at, next   *F // working memory
}

// A model is a scratch entity of one type, outside any world. Record decodes leaves into it, and then copies out the F.
type model struct {
	part   *wire.Part
	body   wire.Body
	header *world.Header
}

// New returns a history that keeps the last reach ticks.
func New[F any](reach int) *History[F] {
	h := &History[F]{typ: plan.For[F](), at: new(F), next: new(F)}
	h.trails.reach = uint64(reach)
	h.Clear()
	return h
}

// Clear implements Recorder.
func (h *History[F]) Clear() {
	h.trails = newTrails[F](h.trails.reach)
	h.models = map[*wire.Layout]*model{}
	h.lastLayout, h.lastModel = nil, nil
}

// Meet implements Recorder.
func (h *History[F]) Meet(l *wire.Layout) { h.modelOf(l) }

func (h *History[F]) modelOf(l *wire.Layout) *model {
	if l != h.lastLayout {
		m := h.models[l]
		if m == nil {
			entity := l.Table.Plan().New()
			m = &model{part: l.PartOf("replica.Remember", h.typ), header: world.HeaderOf(entity)}
			m.body.Outside(entity)
			h.models[l] = m
		}
		h.lastLayout, h.lastModel = l, m
	}
	return h.lastModel
}

// Record implements Recorder.
func (h *History[F]) Record(news News) {
	m := h.modelOf(news.Layout)
	if news.IsOff {
		h.trails.pause(news.ID, news.Tick)
		return
	}
	if news.Changed != wire.AllLeaves && news.Changed&m.part.Set == 0 {
		return
	}
	news.Values.Fill(m.part.Leaves, &m.body)
	m.header.Set(news.ID)
	f := mem.As[F](m.body.Part(m.part))
	if f == nil {
		h.trails.pause(news.ID, news.Tick)
		return
	}
	if len(h.typ.Columns) > 0 { // copy the columns, because the model will reuse their memory
		f = mem.As[F](h.typ.At(mem.Of(f)).Standalone().Addr())
	}
	moving := max(news.Tick-min(news.StillUntil, news.Tick), 1) // for how many ticks the value may have been changing
	h.trails.set(news.ID, news.Tick, uint32(min(moving, math.MaxUint32)), f)
}

// End implements Recorder.
func (h *History[F]) End(id ids.ID, tick uint64) { h.trails.end(id, tick) }

// Advance implements Recorder.
func (h *History[F]) Advance(tick uint64) { h.trails.advance(tick) }

// Reach implements Recorder.
func (h *History[F]) Reach() uint64 { return h.trails.reach }

// IDs yields each entity for which At may find a value: first the living entities in order of slot, and then the ended
// entities in the order in which they ended.
func (h *History[F]) IDs(yield func(ids.ID) bool) {
	for slot := 0; slot < len(h.trails.living); slot++ { //nolint:intrange // the loop's body may have the history cleared
		if id := h.trails.living[slot].id; !id.IsZero() && !yield(id) {
			return
		}
	}
	for i := 0; i < h.trails.endings.Len(); i++ { //nolint:intrange // likewise
		if e := h.trails.endings.All()[i]; h.trails.isLastOfItsID(e) && !yield(e.id) {
			return
		}
	}
}

// At is replica.History.At.
func (h *History[F]) At(id ids.ID, moment float64) (value F, ok bool) {
	share, ok := h.trails.around(id, moment, h.at, h.next)
	if !ok {
		return value, false
	}
	h.isolate(h.at)
	if share <= 0 {
		return *h.at, true
	}
	if own, hasLerp := any(h.at).(interface{ Lerp(F, float64) F }); hasLerp {
		h.isolate(h.next)
		return own.Lerp(*h.next, share), true
	}
	h.typ.At(mem.Of(h.at)).Blend(h.typ.At(mem.Of(h.next)), share)
	return *h.at, true
}

// isolate turns *f, a shallow copy of a sample, into a deep copy, so that the caller cannot change the sample.
func (h *History[F]) isolate(f *F) {
	if !h.typ.SelfContained() {
		_ = h.typ.At(mem.Of(f)).Isolate() // cannot fail: a decoded value is a tree, without cycles
	}
}
