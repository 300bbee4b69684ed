package replica

import (
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/store"
)

// Predict sets the F of an entity to what the server last sent, and calls step for each input that the server had not
// played by then. F is a fragment or an entity type. Predict does nothing for an entity that the client did not bring,
// or that lacks an F.
//
// Inputs are played again in each frame, so step should write only fields that are replicated. With the same step on
// both sides, no other force, no dropped input and no step=, the result is just what the server will have.
func Predict[F, I any](c *Client, local store.ID, step func(*F, I)) {
	const op = "replica.Predict"
	m := c.mirrorOf(local)
	if m == nil || c.isRewound() {
		return
	}
	table, row := c.w.Find(m.local)
	if table != m.layout.table {
		return
	}
	part := m.layout.partOf(op, plan.For[F]())
	f := mem.As[F](table.At(&part.place, row))
	if f == nil {
		return
	}
	c.liftBudget()
	c.writer.writeSome(m, row, part.leaves)
	typed, log := inputsOf[I](op, c), &c.inputs
	for n, newest := max(log.playedBy(c.Tick(local))+1, log.oldest()), log.newest; n <= newest; n++ {
		step(f, typed.ring[n%maxInputs])
	}
}
