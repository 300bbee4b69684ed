// Package live serves a web page that shows a running game's world: its types,
// a searchable table of each, any entity in full, counts over time, and a map.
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
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/entities/entities/store"
)

// An Inspector is the page of one world, as an [http.Handler]. To serve it below
// a path, mount it with [http.StripPrefix] at a path that ends in a slash.
type Inspector struct {
	world    *store.World
	editable bool
	handler  http.Handler
	server   *http.Server
	served   chan struct{} // closed when the server has given up its port
	url      string

	queue chan *job
	polls atomic.Uint64

	// Only Poll touches these.
	running   []*job
	catalog   catalog
	flushes   uint64 // the world's count, when last seen to change
	flushedAt uint64 // the value of polls then
}

// An Option configures [New] and [Listen].
type Option struct{ editable bool }

// Editable lets the page set fields and despawn entities. Without it the page only reads.
func Editable() Option { return Option{editable: true} }

// New returns an inspector of w, for the caller to serve.
func New(w *store.World, options ...Option) *Inspector {
	in := &Inspector{world: w, queue: make(chan *job, maxJobs)}
	for _, option := range options {
		in.editable = in.editable || option.editable
	}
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
		Handler: in, MaxHeaderBytes: maxRequestBytes,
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

// Close stops the server that [Listen] started, if any, and frees its port. Poll may still be called.
func (in *Inspector) Close() error {
	if in.server == nil {
		return nil
	}
	err := in.server.Close()
	<-in.served
	return err
}
