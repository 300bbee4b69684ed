// Package live serves a web page that is a debugger for a running game's world. The page has tables of entities to sort
// and filter, a full view of any entity with its recent history, a map, and controls to pause and step the game.
//
//	inspector, err := live.Listen(w, "localhost:8080")
//	...
//	defer inspector.Close()
//	for running {
//		// systems
//		w.Flush()
//		inspector.Poll()
//	}
//
// The inspector touches the world only inside [Inspector.Poll]. The page is embedded in the program and loads nothing
// from elsewhere. The page has no login, so it is for the local machine only: the inspector refuses requests whose Host
// is not a loopback name or address, and refuses writes from another origin.
package live

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/store"
)

// An Inspector serves the debugging page for one world. It is an [http.Handler]. To serve the page below a path, mount
// the Inspector with [http.StripPrefix] at a path that ends in a slash.
type Inspector struct {
	world    *store.World
	editable bool
	noWait   bool
	run      string // a random token, by which a page notices that the game has been restarted
	started  time.Time
	handler  http.Handler
	server   *http.Server
	served   chan struct{} // closed when the server has given up its port
	url      string

	queue chan *job
	polls atomic.Uint64 // calls of Poll, plus the iterations of hold while the game is paused
	pause pause

	// Only Poll touches these.
	running   []*job
	catalog   catalog
	recorder  recorder
	flushes   uint64 // the world's count of flushes, as of the last Poll
	flushedAt uint64 // the frame in which that count last changed
}

// An Option configures [New] and [Listen].
type Option struct{ editable, noWait bool }

// Editable lets the page set fields, despawn entities and pause the game. Without it the page only reads.
func Editable() Option { return Option{editable: true} }

// NoWait keeps [Inspector.Poll] from blocking while the game is paused, so that a window can go on drawing. The game
// must then check [Inspector.Paused] and skip its systems itself.
func NoWait() Option { return Option{noWait: true} }

// New returns an inspector of w. It starts no server: the caller must serve the inspector as an [http.Handler].
func New(w *store.World, options ...Option) *Inspector {
	in := &Inspector{world: w, queue: make(chan *job, maxJobs), run: rand.Text()[:8], started: time.Now()}
	for _, option := range options {
		in.editable, in.noWait = in.editable || option.editable, in.noWait || option.noWait
	}
	in.recorder = recorder{world: in.inside(), catalog: &in.catalog, byID: map[ids.ID]*record{}}
	in.handler = in.routes()
	return in
}

// Listen returns an inspector of w, and starts an HTTP server for it at addr, such as "localhost:8080". Port 0 picks a
// free port. An address that is not loopback is an error.
func Listen(w *store.World, addr string, options ...Option) (*Inspector, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil || !isLoopback(host) {
		return nil, fmt.Errorf("live.Listen(%q): the page has no login, so it needs a loopback host and a port, such as localhost:8080", addr)
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1" // whatever the resolver would say
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("live.Listen: %w", err)
	}
	in := New(w, options...)
	in.url = "http://" + listener.Addr().String() + "/"
	in.server = &http.Server{
		Handler: in, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: 10 * time.Second, WriteTimeout: 2 * maxWait, IdleTimeout: time.Minute,
	}
	in.served = make(chan struct{})
	go func() {
		defer close(in.served)
		// Serve returns at Close. It closes the listener even if Close was called before Serve.
		_ = in.server.Serve(listener)
	}()
	return in, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// URL returns the address of the page, or "" if the inspector was made by [New].
func (in *Inspector) URL() string { return in.url }

// Close resumes a paused game, and keeps the page from pausing it again. It stops the server that [Listen] started, if
// any, and frees its port. Any goroutine may call Close, and Poll may still be called afterwards.
func (in *Inspector) Close() error {
	in.pause.closed.Store(true)
	if in.server == nil {
		return nil
	}
	err := in.server.Close()
	<-in.served
	return err
}
