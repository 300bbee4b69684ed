package replica

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A Server finds what has changed in a world, once for all of its peers. Neither the world nor
// the server refers to a peer, so there is nothing to close.
//
// Between two Updates the world may change freely, and each peer may be served on a goroutine of its own.
// No peer may be in use during an Update.
type Server struct {
	census   *form.Census
	lastPeer atomic.Uint32
}

// NewServer returns a server of w, at tick 0.
func NewServer(w *store.World) *Server {
	s := &Server{census: form.NewCensus((*world.World)(w))}
	s.lastPeer.Store(rand.Uint32()) // so that a client can tell the peers of two servers apart, and those of two runs
	return s
}

// Update begins a tick, in which the peers send the world as it is now. It only reads the world, which need not be
// flushed, and costs one scan of it. It fails if the world holds a value that cannot be saved, and then the tick has not begun.
func (s *Server) Update() error { return fault.Attempt("replica.Server.Update", s.census.Take) }

// Tick returns how many Updates have succeeded.
func (s *Server) Tick() uint64 { return s.census.Tick }

// Join returns the server's side of a new client. It sees nothing at first.
func (s *Server) Join() *Peer {
	return &Peer{census: s.census, id: s.lastPeer.Add(1), index: map[uint32]linkID{}, flight: flight{oldest: 1}}
}
