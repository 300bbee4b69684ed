package wire_test

import (
	"iter"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

var counter = rapid.Uint64Range(1, 1<<40)

func upTo(t *rapid.T, most uint64) uint64 { return rapid.Uint64Range(1, most).Draw(t, "earlier") }

func TestAHeaderComesBackWithItsPiecesAndRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := wire.Header{IsLast: rapid.Bool().Draw(t, "last"), IsHeard: rapid.Bool().Draw(t, "heard"), Ack: new(channel.Ack)}
		want.Peer, want.Number, want.Tick = rapid.Uint32().Draw(t, "peer"), counter.Draw(t, "number"), counter.Draw(t, "tick")
		want.Oldest, want.Settled, want.Horizon = upTo(t, want.Number), upTo(t, want.Tick), want.Tick
		for section, fill := range sectionFillers(t, &want) {
			if rapid.Bool().Draw(t, "has section") {
				want.Sections |= section
				fill()
			}
		}
		records := rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "records")
		head := want.Append(nil)
		packet := want.Finish(slices.Concat(head, records), len(head))

		got := wire.Header{Ack: new(channel.Ack)}
		require.Equal(t, records, got.Parse(packet))
		require.Equal(t, want, got)
		packet[rapid.IntRange(0, len(packet)-1).Draw(t, "damaged")]++
		require.Error(t, fault.Catch(func() { got.Parse(packet) }))
	})
}

func sectionFillers(t *rapid.T, h *wire.Header) iter.Seq2[wire.Sections, func()] {
	fillers := map[wire.Sections]func(){
		wire.HasCatalog: func() { h.Catalog = rapid.Make[wire.Sums]().Draw(t, "catalog") },
		wire.HasMoves:   func() { h.Moves = counter.Draw(t, "moves") },
		wire.HasSweep:   func() { h.Sweep = upTo(t, h.Number) },
		wire.HasPieces: func() {
			h.Floor, h.Pieces = counter.Draw(t, "floor"), rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "pieces")
		},
		wire.HasInputs: func() {
			h.Inputs = wire.InputReport{Received: 1 << 41, Played: counter.Draw(t, "played"), Ahead: 1 << 31}
		},
		wire.HasUnread: func() { h.Horizon, h.Posted = upTo(t, h.Tick), counter.Draw(t, "posted") },
		wire.HasRead:   func() { h.Read = counter.Draw(t, "read") },
		wire.HasAck:    func() { h.Ack = &channel.Ack{Newest: 9, Taken: channel.Runs{{First: 2, Last: 5}}} },
	}
	return func(yield func(wire.Sections, func()) bool) {
		for _, section := range slices.Sorted(maps.Keys(fillers)) {
			if !yield(section, fillers[section]) {
				return
			}
		}
	}
}

func TestTheInputsThatFitAnAckComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := wire.Ack{Sections: wire.HasInputs | wire.HasRequests, Requests: rapid.SliceOfN(rapid.Uint32(), 1, wire.MaxRequests).Draw(t, "requests")}
		section := wire.Inputs{First: counter.Draw(t, "first")}
		head := sent.Taken.Append(sent.AppendHead(nil), 32)
		room := rapid.IntRange(20, 300).Draw(t, "room")
		w := section.Writer(head, room, room)
		var want, got []wire.Input
		for _, place := range rapid.SliceOf(rapid.Uint64Range(0, wire.MaxInputs-1)).Draw(t, "places") {
			in := wire.NewInput(section.First+place, counter.Draw(t, "moment"), rapid.SliceOfN(rapid.Byte(), 0, wire.MaxInput).Draw(t, "data"))
			if w.Add(&in) {
				want = append(want, in)
			}
		}
		require.LessOrEqual(t, len(w.End()), len(head)+room)
		var parsed wire.Ack
		require.True(t, parsed.Parse(channel.Seal(w.End(), 0)))
		parsed.Inputs.Each(func(in wire.Input) { got = append(got, in) })
		require.Equal(t, want, got)
		require.Equal(t, sent.Requests, parsed.Requests)
	})
}

func TestThePartsOfRecordsComeBack(t *testing.T) {
	type record struct {
		slot     uint32
		kind     wire.RecordKind
		label    string
		identity wire.Identity
		view     wire.View
	}
	records := rapid.Custom(func(t *rapid.T) record {
		r := record{slot: rapid.Uint32Range(0, ids.MaxSlots-1).Draw(t, "slot"), kind: wire.RecordKind(rapid.IntRange(0, 3).Draw(t, "kind"))}
		r.label = rapid.SampledFrom([]string{"Hero", "Chest", ""}).Draw(t, "label")
		r.identity = rapid.Make[wire.Identity]().Filter(func(e wire.Identity) bool { return e.Generation > 0 && e.Ticket.N > 0 }).Draw(t, "identity")
		r.view = wire.View{TreePlace: wire.TreePlace{Parent: ids.New(r.slot, 1), Rank: rapid.Int64Max(1<<62).Draw(t, "rank")}, Revision: 200}
		return r
	})
	rapid.Check(t, func(t *rapid.T) {
		var out wire.RecordWriter
		var data []byte
		want := rapid.SliceOf(records).Draw(t, "records")
		for _, r := range want {
			data = r.view.Append(r.identity.Append(out.AppendLabel(out.AppendHead(data, r.slot, r.kind), r.label)))
		}
		var in wire.RecordReader
		in.Restart(data)
		for _, r := range want {
			slot, kind := in.Head()
			require.Equal(t, r, record{slot, kind, string(in.Label()), wire.ReadIdentity(&in.Reader), wire.ReadView(&in.Reader)})
		}
		require.Zero(t, in.Left())
	})
}

func TestABlobBringsAnyCopySinceItsBaseUpToDate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var blob wire.Blob
		byTick := [][]byte{nil}
		data := rapid.SliceOfN(rapid.Byte(), 60, 400).Draw(t, "data")
		for tick := range rapid.Uint64Range(1, 80).Draw(t, "ticks") {
			at := rapid.IntRange(0, len(data)).Draw(t, "at")
			data = slices.Concat(data[:at], rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(t, "added"), data[min(len(data), at+rapid.IntRange(0, 2).Draw(t, "dropped")):])
			blob.Set(data, tick+1, true)
			byTick = append(byTick, data)
		}
		base := upTo(t, blob.ChangedAt)
		asOf := rapid.Uint64Range(base, blob.ChangedAt).Draw(t, "as of")
		record := codec.NewReader(blob.AppendSince(nil, base, blob.ChangedAt))
		require.Equal(t, data, new(wire.BlobReader).Read(record, wire.Changed, blob.ChangedAt, byTick[asOf], asOf))
	})
}

func TestAScalarIsWrittenAsAnEncoderWritesItAndReadAsItsBits(t *testing.T) {
	type scalars struct {
		store.Entity
		B       bool
		I8      int8
		I32     int32
		I64     int64
		U8      uint8
		U16     uint16
		F32     float32
		F64     float64
		Rounded float32 `entity:"step=0.25"`
	}
	rapid.Check(t, func(t *rapid.T) {
		w, n := store.NewWorld(), rapid.Int64().Draw(t, "n")
		f := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0.125, -0.375, 0.49999999999999994 / 4})).Draw(t, "f")
		id := store.Spawn(w, scalars{store.Entity{}, n > 0, int8(n), int32(n), n, uint8(n), uint16(n), float32(f), f, float32(f)}).ID()
		table, row := (*world.World)(w).Find(ids.ID(id))
		var body wire.Body
		body.InRow(table.Rows(), row, ids.ID(id))
		encoder := wire.NewEncoder()
		for _, leaf := range wire.OwnLayout(table).Scalars {
			data := leaf.Scalar.Append(nil, leaf.BitsIn(table.Rows(), row))
			require.Equal(t, encoder.RoundedValue(nil, body.Inline(leaf), leaf.Step), data)
			body.SetBits(leaf, leaf.Scalar.Read(codec.NewReader(data)))
		}
		got := store.Get[scalars](w, id)
		require.Equal(t, scalars{got.Entity, n > 0, int8(n), int32(n), n, uint8(n), uint16(n), float32(f), f, got.Rounded}, *got)
		require.InDelta(t, math.Round(4*float64(float32(f)))/4, got.Rounded, 0)
	})
}
