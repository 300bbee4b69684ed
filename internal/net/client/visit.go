package client

import (
	"math"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/save/option"
)

// A visit is a client's state for one world of one peer. It ties the parts together, and passes each packet's records
// and parcels through them.
type visit struct {
	client *Client
	moves  uint64 // how many times the peer had moved before this visit
	stamp  wire.Stamp
	types  *wire.Types

	progress  progress
	played    playedLog
	clock     clock
	budget    budget
	mirrors   mirrors
	parser    parser
	transfers transfers
	adopter   adopter
	updater   updater
	writer    writer
	parcels   [][]byte // working memory
}

func newVisit(c *Client) *visit {
	v := &visit{client: c, types: wire.NewTypes(c.world, c.options)}
	v.budget = budget{options: c.options, receiver: &c.conn.receiver}
	v.mirrors.init(c.world, &v.budget, len(c.options.Concretes.All()) > 0)
	v.writer.init(c.world, &v.mirrors, v.types)
	v.parser.init(v.types, &v.mirrors, &v.transfers, &v.budget)
	v.updater.init(c.world, &v.mirrors, &v.writer, &c.despawner, &c.histories, &v.budget)
	v.adopter = adopter{
		parser: &v.parser, mirrors: &v.mirrors, updater: &v.updater,
		despawner: &c.despawner, predictions: &c.predictions, histories: &c.histories,
	}
	v.transfers = transfers{adopter: &v.adopter, progress: &v.progress, budget: &v.budget, bySlot: map[uint32][]wire.Transfer{}}
	return v
}

func (v *visit) hasBegun() bool { return v.progress.latest > 0 }

// isRewound reports whether the game has loaded or restored the client's world since the visit's first packet.
func (v *visit) isRewound() bool { return v.hasBegun() && v.mirrors.era.IsOver() }

// parse checks the pieces and the records of a packet, and reports whether the records can be read yet.
func (v *visit) parse(h *wire.Header, records []byte) bool {
	v.budget.renew()
	if h.Pieces != nil {
		v.budget.spend(v.client.conn.receiver.Needs(h.Pieces))
	}
	return v.parser.parse(records, h.Number, h.Tick)
}

// take applies a packet for which parse has raised no fault. isParsed is the result of parse.
func (v *visit) take(h *wire.Header, records []byte, isParsed bool) {
	receiver := &v.client.conn.receiver
	if !v.hasBegun() {
		v.stamp = wire.StampOf(h.Peer, h.Moves)
		v.mirrors.era = v.client.world.Era()
		v.types.CheckCatalog(h.Catalog)
	}
	v.adopter.stillUntil = max(v.progress.complete, h.Settled)
	receiver.Notice(h.Number)
	if isParsed {
		v.takeRecords(h)
	}
	if h.Pieces != nil {
		wire.FatalOnFault(func() {
			v.takeParcels(h)
			isParsed = isParsed || v.retryRecords(h, records)
		})
	}
	if h.Sweep > v.progress.sweep && isParsed {
		v.progress.sweep = h.Sweep
		v.adopter.sweep(h.Sweep, h.Tick)
		wire.FatalOnFault(v.transfers.applyAll)
	}
	v.progress.note(h, isParsed)
	if !v.transfers.isStalled { // while a transfer is stalled, some acked data has not been applied
		v.progress.settle(h, receiver.Taken)
	}
	v.mirrors.bury(v.progress.latest)
	v.client.histories.Advance(v.progress.latest)
}

// takeRecords adopts the parsed records, and applies the transfers that were waiting for them.
func (v *visit) takeRecords(h *wire.Header) {
	var waiting []uint32
	for i := range v.parser.records {
		r := &v.parser.records[i]
		v.adopter.adopt(r, h.Number, h.Tick)
		if v.transfers.has(r.slot) {
			waiting = append(waiting, r.slot)
		}
	}
	v.client.conn.receiver.Take(h.Number, h.Oldest)
	for _, slot := range waiting {
		wire.FatalOnFault(func() { v.transfers.apply(slot) })
	}
}

// retryRecords parses a packet's records again, because the description that they needed may have come in the same
// packet. It takes the records if they can now be read.
func (v *visit) retryRecords(h *wire.Header, records []byte) (isParsed bool) {
	v.budget.renew()
	if isParsed = v.parser.parse(records, h.Number, h.Tick); isParsed {
		v.takeRecords(h)
	}
	return isParsed
}

func (v *visit) takeParcels(h *wire.Header) {
	v.parcels = v.client.conn.receiver.Assemble(v.parcels[:0], h.Floor, h.Pieces)
	defer clear(v.parcels)
	for _, parcel := range v.parcels {
		switch {
		case channel.IsMessage(parcel):
			v.client.conn.mail.inbox.Add(parcel)
		case parcel[0] == wire.TransferParcel:
			t, slot := wire.ParseTransfer(parcel)
			v.played.note(t.Tick, t.Played)
			v.transfers.add(t, slot)
		case parcel[0] == wire.DescriptionParcel:
			v.budget.payForDescriptions(len(parcel))
			v.types.Learn(parcel)
			v.transfers.applyAll()
		case parcel[0] == wire.InputTypeParcel:
			conn := v.client.conn
			v.budget.payForDescriptions(len(parcel))
			conn.sender.Post(wire.JudgeInputType(parcel, conn.inputs.typ), channel.Urgent, channel.Reliable)
		default:
			fault.Raise("the data is damaged: a parcel is of no known kind")
		}
	}
}

// A budget limits the memory that a server can make its client use to snapshot.MaxBytes.
type budget struct {
	options  *option.Reading
	receiver *channel.Receiver
	held     int64 // the approximate memory of the visit, including its entities
}

// The approximate memory of each of these structures, in bytes.
const (
	mirrorBytes    = 320
	blobBytes      = 64
	referenceBytes = 96
	tombstoneBytes = 48
	transferBytes  = 128
)

// renew resets the parser's allowance to MaxBytes minus the memory that is already in use.
func (b *budget) renew() {
	b.options.Budget.Reset(b.options.MaxBytes)
	b.spend(b.held + b.receiver.Bytes())
}

// hold counts memory that stays in use after the current packet, and release stops counting it.
func (b *budget) hold(bytes int64)    { b.held += bytes }
func (b *budget) release(bytes int64) { b.held -= bytes }

func (b *budget) spend(bytes int64) { b.options.Spend(bytes) }

// lift removes the limit. Call it before decoding mirrors into the world: that memory was already counted when the
// records were parsed.
func (b *budget) lift() { b.options.Budget.Reset(math.MaxInt64) }

// payForDescriptions counts the memory for size bytes of descriptions. It raises a fault if, once parsed, they could
// exceed the budget.
func (b *budget) payForDescriptions(size int) {
	const worstBytes, usualBytes = 64, 8 // bytes of memory for each byte of the descriptions
	b.renew()
	fault.Check(b.options.Budget.Check(int64(size), worstBytes))
	b.held += usualBytes * int64(size)
}
