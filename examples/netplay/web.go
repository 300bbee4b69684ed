package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
)

//go:embed page/index.html
var indexPage []byte

// pageFiles has what the browser loads, by path.
type pageFiles map[string][]byte

// buildPage compiles the client. That needs the go command, and this program's module around the working folder.
func buildPage(ctx context.Context) (pageFiles, error) {
	folder, err := os.MkdirTemp("", "netplay")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary := filepath.Join(folder, "game.wasm")
	source := path.Join(path.Dir(reflect.TypeFor[game.Player]().PkgPath()), "page")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s", "-o", binary, source)
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if said, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("the client could not be built; run this in the library's checkout: %w\n%s", err, said)
	}
	root, rootErr := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	loader, loaderErr := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	wasm, wasmErr := os.ReadFile(binary)
	return pageFiles{"/": indexPage, "/wasm_exec.js": loader, "/game.wasm": wasm}, errors.Join(rootErr, loaderErr, wasmErr)
}

// runWeb serves the game until ctx ends.
func runWeb(ctx context.Context, out io.Writer, set settings, files pageFiles) error {
	if strings.HasPrefix(set.web, ":") {
		set.web = "localhost" + set.web
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", set.web)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	h, err := newHost()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	isLocal := listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	site := &site{ctx: ctx, host: h, files: files, weather: set.Weather, isLocal: isLocal}
	web := &http.Server{Handler: site, ReadHeaderTimeout: timeout}
	defer func() { _ = web.Close() }()
	go func() { _ = web.Serve(listener) }() // which ends with Close

	set.updates, set.dropEvery = math.MaxInt, 0
	for range set.clients {
		go newBot(h, set).playForEver(ctx)
	}
	_, _ = fmt.Fprintf(out, "play at http://%v\n", listener.Addr())
	return h.serve(ctx, set.pace)
}

type site struct {
	ctx     context.Context
	host    *host
	files   pageFiles
	weather line.Weather
	isLocal bool
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := (&url.URL{Host: r.Host}).Hostname()
	switch file := s.files[r.URL.Path]; {
	case s.isLocal && name != "localhost" && !net.ParseIP(name).IsLoopback(): // another site may point its own name here
		http.Error(w, "this game is served to localhost only", http.StatusForbidden)
	case r.URL.Path == "/play":
		if conn, err := websocket.Accept(w, r, nil); err == nil { // which refuses other origins
			s.host.admit(s.ctx, line.New(s.ctx, newWebSocket(conn), s.weather))
		}
	case file == nil:
		http.NotFound(w, r)
	default:
		w.Header().Set("Cache-Control", "no-store")
		http.ServeContent(w, r, r.URL.Path, time.Time{}, bytes.NewReader(file))
	}
}
