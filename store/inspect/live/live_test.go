package live_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
	"github.com/entities/entities/store/inspect/live"
)

type (
	Mount  struct{ Speed float32 }
	Player struct {
		store.Actor
		Rival store.Ref[Player]
		level uint8
		Bag   []struct{ Count int }
		Mount *Mount `entity:"sidecar"`
	}
)

func populated(n int) *store.World {
	w := store.NewWorld()
	store.Of[Player](w).SpawnN(n, func(i int, p *Player) {
		p.Name, p.Position.X, p.Bag = fragment.Name("Player "+strconv.Itoa(i)), float64(i), make([]struct{ Count int }, 1)
		if i%10 == 0 {
			p.Mount = &Mount{}
		}
	})
	w.Flush()
	return w
}

func request(method, target, body string) *http.Request {
	return httptest.NewRequest(method, "http://localhost:8080"+target, strings.NewReader(body))
}

// serve plays the game's part, calling poll until the request is answered.
func serve(in *live.Inspector, r *http.Request, poll func()) *httptest.ResponseRecorder {
	response, done := httptest.NewRecorder(), make(chan struct{})
	go func() {
		defer close(done)
		in.ServeHTTP(response, r)
	}()
	for {
		select {
		case <-done:
			return response
		case <-time.After(100 * time.Microsecond):
			poll()
		}
	}
}

func get[T any](t *testing.T, in *live.Inspector, target string) (result T) {
	t.Helper()
	response := serve(in, request(http.MethodGet, target, ""), in.Poll)
	require.Equal(t, http.StatusOK, response.Code, response.Body.String())
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &result))
	return result
}

func TestAListIsSearchedAndFiltered(t *testing.T) {
	w := populated(3000)
	w.Despawn(store.Of[Player](w).First().ID)
	in := live.New(w)
	for query, want := range map[string]string{
		"":                                 "2999 from 1v1",
		"q=pLAYER+12":                      "111 from 12v1",
		"q=1500v1":                         "1 from 1500v1",
		"q=nobody":                         "0",
		"has=live_test.Mount":              "299 from 10v1",
		"q=live_test.Player+7v1+%22x%22":   "1 from 7v1",
		"has=live_test.Mount&q=player+299": "1 from 2990v1",
		"has=fragment.Position":            "2999 from 1v1",
	} {
		found := get[listing](t, in, "/api/find?type=live_test.Player&"+query)
		got := strconv.Itoa(found.Total)
		if len(found.IDs) > 0 {
			got += " from " + found.IDs[0]
		}
		assert.Equal(t, want, got, query)
	}
}

func TestMapFindsPositionLikeFragments(t *testing.T) {
	type (
		vec    struct{ x, y int16 }
		Direct struct {
			store.Entity
			X, Y float32
		}
		Nested struct {
			store.Entity
			Velocity vec
			Body     struct{ Pos [3]float64 }
		}
		Rival struct {
			store.Entity
			Target, Position fragment.Position
		}
		Side struct {
			store.Entity
			Location *vec `entity:"sidecar"`
		}
		Wind struct {
			store.Entity
			Velocity fragment.Velocity
		}
	)
	w := store.NewWorld()
	store.Spawn(w, Direct{X: 1, Y: 2})
	store.Spawn(w, Direct{X: float32(math.NaN())})
	store.Spawn(w, Nested{}).Get(w).Body.Pos = [3]float64{3, 4, 9}
	store.Spawn(w, Rival{Position: fragment.Position{X: 5, Y: 6}})
	store.Spawn(w, Side{Location: &vec{7, 8}})
	store.Spawn(w, Side{})
	store.Spawn(w, Wind{})
	found := get[struct{ Layers []struct{ XY []int } }](t, live.New(w), "/api/map")
	assert.Equal(t, "[{[1 2]} {[3 4]} {[5 6]} {[7 8]}]", fmt.Sprint(found.Layers))
}

func TestWarningWhenFlushIsNeverCalled(t *testing.T) {
	w := populated(10)
	in := live.New(w)
	warning := func() string {
		for range 200 {
			in.Poll()
		}
		return get[struct{ Warning string }](t, in, "/api/world").Warning
	}
	assert.Empty(t, warning())
	store.Of[Player](w).Clear()
	assert.Contains(t, warning(), "11 changes have piled up")
	w.Flush()
	assert.Empty(t, warning())
}

func TestEditing(t *testing.T) {
	w := populated(2)
	in, p := live.New(w, live.Editable()), store.Of[Player](w).First()
	post := func(action, body string) string {
		return serve(in, request(http.MethodPost, "/api/"+action, body), in.Poll).Body.String()
	}
	set := func(path, value string) string {
		return post("set", fmt.Sprintf(`{"id":"0v1","path":%q,"value":%q}`, path, value))
	}
	for path, value := range map[string]string{
		"Name": " <b> ", "Position.Y": "-2.5", "level": " 010", "Flags": "0b11", "Rival": "1v1", "Bag[0].Count": "7", "Mount.Speed": "3",
	} {
		assert.JSONEq(t, "{}", set(path, value), path)
	}
	assert.Equal(t, " <b> |-2.5|10|3|1v1|[{7}]|3", fmt.Sprintf("%v|%v|%v|%v|%v|%v|%v", p.Name, p.Position.Y, p.level, p.Flags, p.Rival, p.Bag, p.Mount.Speed))

	before := inspect.Entity(w, p.ID)
	for message, edit := range map[string][2]string{
		"does not fit level":       {"level", "256"},
		"does not fit Mount.Speed": {"Mount.Speed", "1e39"},
		"is no float64":            {"Position.X", "far"},
		"not a finite number":      {"Position.X", "NaN"},
		"is not an ID":             {"Rival", "bob"},
		`no field "ID"`:            {"ID", "5v5"},
		`no field "Mount"`:         {"Mount", "nil"},
		`no field "Bag[1].Count"`:  {"Bag[1].Count", "1"},
		`no field ""`:              {"", ""},
	} {
		assert.Contains(t, set(edit[0], edit[1]), message)
		assert.Equal(t, before, inspect.Entity(w, p.ID))
	}

	reflectq.OnRemove(w, func(store.ID, *Player) { panic("from a hook") })
	assert.Contains(t, post("despawn", `{"id":"0v1"}`), "the game panicked: from a hook")
	assert.Contains(t, post("despawn", `{"id":"0v1"}`), "0v1 is dead")
	assert.NoError(t, w.Check())
}

func TestRefusedRequestsChangeNothing(t *testing.T) {
	w := populated(1)
	readOnly, editable := live.New(w), live.New(w, live.Editable())
	despawn := func(header, value string) *http.Request {
		r := request(http.MethodPost, "/api/despawn", `{"id":"0v1"}`)
		r.Header.Set(header, value)
		return r
	}
	foreign := request(http.MethodGet, "/", "")
	foreign.Host = "localhost.example.test:8080"
	for i, c := range []struct {
		in     *live.Inspector
		r      *http.Request
		status int
	}{
		{readOnly, despawn("Sec-Fetch-Site", "same-origin"), http.StatusForbidden},
		{editable, foreign, http.StatusForbidden},
		{editable, despawn("Origin", "http://localhost:9999"), http.StatusForbidden},
		{editable, despawn("Sec-Fetch-Site", "cross-site"), http.StatusForbidden},
		{editable, request(http.MethodGet, "/api/despawn?id=0v1", ""), http.StatusNotFound},
		{editable, request(http.MethodPost, "/api/set", `{"value":"`+strings.Repeat("x", 1<<20)), http.StatusRequestEntityTooLarge},
		{editable, request(http.MethodPost, "/api/set", `{`), http.StatusBadRequest},
		{editable, request(http.MethodGet, "/api/find?q="+strings.Repeat("x", 1<<16), ""), http.StatusRequestURITooLong},
		{editable, request(http.MethodGet, "/api/find?type=Nothing", ""), http.StatusNotFound},
		{editable, request(http.MethodGet, "/api/entity?id=x", ""), http.StatusBadRequest},
	} {
		assert.Equal(t, c.status, serve(c.in, c.r, c.in.Poll).Code, "case %d", i)
	}
	assert.Equal(t, 1, w.Len())
}

func TestGameThatStopsPollingGetsNotRespondingAndNoLateWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := populated(1)
		in := live.New(w, live.Editable())
		var clients sync.WaitGroup
		for range 100 { // more than the queue holds
			clients.Go(func() {
				response := httptest.NewRecorder()
				in.ServeHTTP(response, request(http.MethodPost, "/api/despawn", `{"id":"0v1"}`))
				assert.Equal(t, http.StatusServiceUnavailable, response.Code)
				assert.Contains(t, response.Body.String(), "not responding")
			})
		}
		clients.Wait()
		in.Poll()
		assert.Equal(t, 1, w.Len())
	})
}

func TestWritesGoAheadOfReadsAndKeepTheirOwnOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := populated(1)
		in := live.New(w, live.Editable())
		read := httptest.NewRecorder()
		go in.ServeHTTP(read, request(http.MethodGet, "/api/find?type=live_test.Player", ""))
		for _, name := range []string{"first", "second"} {
			synctest.Wait()
			go in.ServeHTTP(httptest.NewRecorder(), request(http.MethodPost, "/api/set", `{"id":"0v1","path":"Name","value":"`+name+`"}`))
		}
		synctest.Wait()
		in.Poll()
		synctest.Wait()
		assert.Contains(t, read.Body.String(), "second")
		assert.Equal(t, fragment.Name("second"), store.Of[Player](w).First().Name)
	})
}

// stalled is a client that never reads its response.
type stalled struct {
	http.ResponseWriter
	writing, release chan struct{}
}

func (s stalled) Write(data []byte) (int, error) {
	close(s.writing)
	<-s.release
	return len(data), nil
}

func TestSlowClientDoesNotStallTheGame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, client := live.New(populated(1)), stalled{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}
		defer close(client.release)
		go in.ServeHTTP(client, request(http.MethodGet, "/api/world", ""))
		synctest.Wait()
		in.Poll()
		<-client.writing
		assert.Equal(t, 1, get[struct{ Entities int }](t, in, "/api/world").Entities)
	})
}

func TestListen(t *testing.T) {
	w := store.NewWorld()
	for _, addr := range []string{":0", "0.0.0.0:0", "[::]:0", "game.example.test:0", "localhost", ""} {
		_, err := live.Listen(w, addr)
		kit.Fails(t, err, "loopback")
	}
	if runtime.GOOS == "js" {
		t.Skip("a js/wasm program has no sockets")
	}
	in, err := live.Listen(w, "localhost:0")
	require.NoError(t, err)
	response, err := http.Get(in.URL())
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, response.StatusCode)
	assert.NoError(t, errors.Join(response.Body.Close(), in.Close()))
}

func TestIdlePollDoesNotAllocate(t *testing.T) { kit.NoAllocs(t, live.New(populated(10)).Poll) }

// BenchmarkPoll reports, for each request of the page at a million entities, the medians of its longest Poll and of its time in all of them.
func BenchmarkPoll(b *testing.B) {
	in := live.New(populated(1_000_000))
	b.Run("idle", func(b *testing.B) {
		for b.Loop() {
			in.Poll()
		}
	})
	benchmarkPolls(b, in, "world", "entity?id=7v1", "map", "map?view=0,-1,1000,1&zoom=1000",
		"find?sort=-Position.X", "find?filter=Bag[0].Count>0", "find?q=player+99999", "find?refers=7v1", "history?id=7v1", "table?ids=1v1+2v1+3v1+4v1+5v1")
}

func BenchmarkPollManyTypes(b *testing.B) {
	benchmarkPolls(b, live.New(kit.Mixed(2000, kit.Kinds(2000, false))), "world", "map", "find")
}

func benchmarkPolls(b *testing.B, in *live.Inspector, names ...string) {
	for _, name := range names {
		b.Run(name, func(b *testing.B) {
			var longest, total []float64
			for b.Loop() {
				var most, sum float64
				serve(in, request(http.MethodGet, "/api/"+strings.Replace(name, "?", "?type=live_test.Player&", 1), ""), func() {
					start := time.Now()
					in.Poll()
					took := time.Since(start).Seconds() * 1000
					most, sum = max(most, took), sum+took
				})
				longest, total = append(longest, most), append(total, sum)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(kit.Median(longest), "ms-longest")
			b.ReportMetric(kit.Median(total), "ms-total")
		})
	}
}

func TestCloseFreesThePort(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("there are no ports")
	}
	addr := "localhost:0"
	for range 200 {
		in, err := live.Listen(store.NewWorld(), addr)
		require.NoError(t, err)
		addr = strings.Trim(strings.TrimPrefix(in.URL(), "http:"), "/")
		require.NoError(t, errors.Join(in.Close(), in.Close()))
	}
}

func TestColumnsAreShownMappedAndEdited(t *testing.T) {
	type Drone struct {
		store.Entity
		Name *fragment.Name     `entity:"column"`
		At   *fragment.Position `entity:"column"`
	}
	w := store.NewWorld()
	drone := store.Spawn(w, Drone{Name: new(fragment.Name("bee")), At: &fragment.Position{X: 1, Y: 2}})
	in := live.New(w, live.Editable())
	response := serve(in, request(http.MethodPost, "/api/set", `{"id": "0v1", "path": "At.X", "value": "5"}`), in.Poll)
	require.Equal(t, http.StatusOK, response.Code, response.Body.String())
	assert.Equal(t, 5.0, drone.Get(w).At.X)
	assert.Equal(t, []float32{5, 2}, get[struct{ Layers []struct{ XY []float32 } }](t, in, "/api/map").Layers[0].XY)
	assert.Equal(t, []string{"0v1"}, get[listing](t, in, "/api/find?q=BE&has=fragment.Position&filter=At.X=5").IDs)
}
