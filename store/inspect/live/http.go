package live

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/entities/entities/internal/describe"
)

//go:embed page
var page embed.FS

const (
	maxHeaderBytes = 16 << 10
	maxQueryBytes  = 4 << 10
	maxBodyBytes   = 8 * describe.MaxInput // so that the longest text which can be edited fits, however it is escaped
)

// A failure is an error with an HTTP status. Any other error is a bad request.
type failure struct {
	status  int
	message string
}

func (f failure) Error() string { return f.message }

// ServeHTTP serves the page and its requests.
func (in *Inspector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Entities-Run", in.run)
	switch {
	// This stops DNS rebinding, in which another site points its own name at this machine.
	case !isLoopback((&url.URL{Host: r.Host}).Hostname()):
		http.Error(w, "this page answers only to localhost", http.StatusForbidden)
	case len(r.URL.RawQuery) > maxQueryBytes:
		http.Error(w, "the query is too long", http.StatusRequestURITooLong)
	default:
		in.sawPage()
		in.handler.ServeHTTP(w, r)
	}
}

func (in *Inspector) routes() http.Handler {
	mux := http.NewServeMux()
	files, _ := fs.Sub(page, "page") // fails only for a malformed name
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /api/pulse", in.pulse)
	mux.HandleFunc("POST /api/stay", in.stay)
	for pattern, prepare := range map[string]func(*http.Request) (task, error){
		"GET /api/world":    func(*http.Request) (task, error) { return in.summary, nil },
		"GET /api/map":      in.sample,
		"GET /api/find":     in.find,
		"GET /api/table":    in.table,
		"GET /api/entity":   in.entity,
		"GET /api/history":  in.history,
		"POST /api/set":     in.edit(in.set),
		"POST /api/despawn": in.edit(in.despawn),
		"POST /api/pause":   in.control,
		"POST /api/trap":    in.setTrap,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var result any
			t, err := prepare(r)
			if err == nil {
				result, err = in.await(r, t)
			}
			respond(w, result, err)
		})
	}
	return http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(mux), maxBodyBytes)
}

func respond(w http.ResponseWriter, result any, err error) {
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // fails only if the client has gone
		return
	}
	status := http.StatusBadRequest
	if f, ok := errors.AsType[failure](err); ok {
		status = f.status
	} else if errors.As(err, new(*http.MaxBytesError)) {
		status = http.StatusRequestEntityTooLarge
	}
	http.Error(w, err.Error(), status)
}
