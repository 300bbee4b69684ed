package replica

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Server finds what has changed in a world, and does that work once for all of its peers. Neither the world nor the
// server holds a reference to a peer, so there is nothing to close.
//
// Between two Updates the world may change freely. Each peer may be served on a goroutine of its own, even while the
// next tick's systems run. The exception is a peer whose [Peer.Prioritize] function reads the world: Next calls that
// function, so the systems must wait for Next. No peer may be in use during an Update.
type Server struct {
	world    *encoded.World
	lastPeer atomic.Uint32
}

// NewServer returns a server for w, at tick 0. The option [snapshot.Types] lists the types of messages, and
// [snapshot.MaxBytes] limits the memory that a client's message may take once it is decoded. NewServer panics on any
// other option.
func NewServer(w *store.World, options ...snapshot.Option) *Server {
	const op = "replica.NewServer"
	option.MustBeAmong(op, options, "Types", "MaxBytes")
	s := &Server{world: encoded.New((*world.World)(w), option.NewReading(option.Gather(op, options)))}
	s.lastPeer.Store(rand.Uint32()) // so that a client can tell the peers of two servers apart, and those of two runs
	return s
}

// Update begins a tick. During that tick the peers send the world as it was at this call. Update only reads the world,
// which need not be flushed, and costs one scan of the world. If the world holds a value that cannot be saved, Update
// fails and does not begin a tick.
func (s *Server) Update() error { return fault.Attempt("replica.Server.Update", s.world.Update) }

// Tick returns how many Updates have succeeded.
func (s *Server) Tick() uint64 { return s.world.Tick() }

// Join returns the Peer for a new client. The peer sees nothing at first.
func (s *Server) Join() *Peer {
	p := new(Peer)
	p.in.Init(s.lastPeer.Add(1), s.world)
	return p
}
