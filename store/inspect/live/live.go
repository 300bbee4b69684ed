// Package live serves a web page that is a debugger for a running game's world. It has tables to sort and filter,
// any entity in full with its recent history, a map, and the means to pause the game and step it.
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
// The world is touched only inside [Inspector.Poll]. The page is embedded in the
// program and loads nothing from elsewhere. It has no login, so it is for this
// machine only: requests whose Host is not a loopback name or address are refused,
// and so are writes from another origin.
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

// An Inspector is the page of one world, as an [http.Handler]. To serve it below
// a path, mount it with [http.StripPrefix] at a path that ends in a slash.
type Inspector struct {
	world    *store.World
	editable bool
	noWait   bool
	run      string // tells this inspector from any other that has had its address
	started  time.Time
	handler  http.Handler
	server   *http.Server
	served   chan struct{} // closed when the server has given up its port
	url      string

	queue chan *job
	polls atomic.Uint64 // also counts the turns of a Poll that holds the game
	pause pause

	// Only Poll touches these.
	running   []*job
	catalog   catalog
	recorder  recorder
	flushes   uint64 // the world's count, when last seen to change
	flushedAt uint64 // the frame then
}

// An Option configures [New] and [Listen].
type Option struct{ editable, noWait bool }

// Editable lets the page set fields, despawn entities and pause the game. Without it the page only reads.
func Editable() Option { return Option{editable: true} }

// NoWait keeps [Inspector.Poll] from blocking while the game is paused. The game must then ask
// [Inspector.Paused] and skip its systems itself, so a window can go on drawing.
func NoWait() Option { return Option{noWait: true} }

// New returns an inspector of w, for the caller to serve.
func New(w *store.World, options ...Option) *Inspector {
	in := &Inspector{world: w, queue: make(chan *job, maxJobs), run: rand.Text()[:8], started: time.Now()}
	for _, option := range options {
		in.editable, in.noWait = in.editable || option.editable, in.noWait || option.noWait
	}
	in.recorder = recorder{world: in.inside(), catalog: &in.catalog, byID: map[ids.ID]*record{}}
	in.handler = in.routes()
	return in
}

// Listen returns an inspector of w that serves itself at addr, such as
// "localhost:8080". Port 0 picks a free one. An address that is not loopback is an error.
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
		_ = in.server.Serve(listener) // ends at Close, and closes the listener even if that came first
	}()
	return in, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// URL returns the address of the page, or "" if the inspector was made by [New].
func (in *Inspector) URL() string { return in.url }

// Close lets a paused game go on, for good. It stops the server that [Listen] started, if any, and frees
// its port. Any goroutine may call it, and Poll may still be called afterwards.
func (in *Inspector) Close() error {
	in.pause.closed.Store(true)
	if in.server == nil {
		return nil
	}
	err := in.server.Close()
	<-in.served
	return err
}
