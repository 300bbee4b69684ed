package replica

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Server finds what has changed in a world, once for all of its peers. Neither the world nor the server refers to a
// peer, so there is nothing to close.
//
// Between two Updates the world may change freely, and each peer may be served on a goroutine of its own.
// No peer may be in use during an Update.
type Server struct {
	encodedWorld
	options  *option.Reading
	lastPeer atomic.Uint32

	catalog    *catalog
	catalogued int // how many types the world knew when that was made
	// described has each type that a packet may have named, by its checksum.
	described map[uint32][]*description
	concretes int // how many of the types that the encoded world has met in interfaces are there
}

// NewServer returns a server of w, at tick 0. [snapshot.Types] names the types of messages, and [snapshot.MaxBytes]
// bounds the memory that one from a client may take once it is decoded. It panics on any other option.
func NewServer(w *store.World, options ...snapshot.Option) *Server {
	const op = "replica.NewServer"
	option.MustBeAmong(op, options, "Types", "MaxBytes")
	s := &Server{options: option.NewReading(option.Gather(op, options)), described: map[uint32][]*description{}}
	s.w = (*world.World)(w)
	s.names = map[string]*world.Table{}
	s.staged.init()
	s.lastPeer.Store(rand.Uint32()) // so that a client can tell the peers of two servers apart, and those of two runs
	return s
}

// Update begins a tick, in which the peers send the world as it is now. It only reads the world, which need not be
// flushed, and costs one scan of it. It fails if the world holds a value that cannot be saved, and then the tick has
// not begun.
func (s *Server) Update() error {
	return fault.Attempt("replica.Server.Update", func() {
		s.refresh()
		s.describeNewTypes()
	})
}

func (s *Server) describeNewTypes() {
	if s.catalog == nil || s.w.NumKnown() != s.catalogued {
		known := s.w.Known()
		s.catalog = newCatalog(known, s.options)
		s.catalogued = len(known)
		for _, d := range s.catalog.types {
			s.addDescription(d)
		}
	}
	if met := s.staged.encoder.Concretes; len(met) != s.concretes {
		s.concretes = len(met)
		for _, name := range slices.Sorted(maps.Keys(met)) {
			s.addDescription(describe(met[name]))
		}
	}
}

func (s *Server) addDescription(d *description) {
	if !slices.Contains(s.described[d.checksum], d) {
		s.described[d.checksum] = append(s.described[d.checksum], d)
	}
}

// Tick returns how many Updates have succeeded.
func (s *Server) Tick() uint64 { return s.tick }

// Join returns the server's side of a new client. It sees nothing at first.
func (s *Server) Join() *Peer { return &Peer{server: s, id: s.lastPeer.Add(1)} }
