package live_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect/live"
)

// A session is a game that runs by itself, in a bubble of made-up time.
type session struct {
	*live.Inspector
	t      *testing.T
	frames atomic.Int64
}

func play(t *testing.T, w *store.World, frame func(n int64), options ...live.Option) *session {
	s := &session{Inspector: live.New(w, append(options, live.Editable())...), t: t}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			if !s.Paused() {
				frame(s.frames.Add(1))
			}
			s.Poll()
		}
	}()
	t.Cleanup(func() {
		require.NoError(t, s.Close())
		<-done
	})
	return s
}

func (s *session) call(method, target, body string) string {
	response := httptest.NewRecorder()
	s.ServeHTTP(response, request(method, "/api/"+target, body))
	return response.Body.String()
}

func (s *session) post(action, body string) {
	require.JSONEq(s.t, "{}", s.call(http.MethodPost, action, body))
}

// framesIn returns how many are played in some time.
func (s *session) framesIn(d time.Duration) int64 {
	before := s.frames.Load()
	time.Sleep(d)
	return s.frames.Load() - before
}

func TestPauseAndStep(t *testing.T) {
	for name, option := range map[string]live.Option{"Poll holds": {}, "NoWait": live.NoWait()} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := play(t, populated(1), func(int64) {}, option)
				s.post("pause", `{"paused": true}`)
				assert.Zero(t, s.framesIn(time.Second))
				assert.Contains(t, s.call(http.MethodGet, "world", ""), `"paused":true`)
				for _, steps := range []int64{1, 7} {
					before := s.frames.Load()
					s.post("pause", fmt.Sprintf(`{"paused": true, "steps": %d}`, steps))
					time.Sleep(time.Second)
					assert.Equal(t, steps, s.frames.Load()-before)
				}
				time.Sleep(2 * time.Second)
				assert.Positive(t, s.framesIn(time.Second), "with no page open")

				go s.call(http.MethodPost, "stay", "")
				s.post("pause", `{"paused": true}`)
				assert.Zero(t, s.framesIn(time.Hour/60), "with a hidden page open")
				require.NoError(t, s.Close())
				assert.False(t, s.Paused())
				assert.Positive(t, s.framesIn(time.Second))
				assert.Contains(t, s.call(http.MethodPost, "pause", `{"paused": true}`), "closed")
				time.Sleep(3 * time.Second) // for the page's request to end
			})
		})
	}
}

func TestPausingNeedsEditable(t *testing.T) {
	in := live.New(populated(1))
	for _, action := range []string{"pause", "trap"} {
		assert.Equal(t, http.StatusForbidden, serve(in, request(http.MethodPost, "/api/"+action, `{"paused": true}`), in.Poll).Code)
	}
}

func TestATrapSeesAChangeThatThePageCutsOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := populated(2)
		p := store.Of[Player](w).First()
		p.Bag, p.Rival = make([]struct{ Count int }, 500), store.RefTo[Player](store.Spawn(w, Player{}).ID())
		s := play(t, w, func(frame int64) {
			switch frame {
			case 20:
				w.Despawn(p.Rival.ID()) // which is no change to the field
			case 30:
				p.Bag[499].Count++
			}
		})
		s.post("trap", `{"id": "0v1", "key": "Bag", "on": true}`)
		s.post("trap", `{"id": "0v1", "key": "Rival", "on": true}`)
		s.post("set", `{"id": "0v1", "path": "Bag[0].Count", "value": "1"}`) // nor is the page's own edit
		time.Sleep(time.Second)
		assert.Equal(t, int64(30), s.frames.Load())
		assert.Contains(t, s.call(http.MethodGet, "world", ""), "Bag[499].Count of 0v1 went from 0 to 1")
	})
}

func TestATrapKeepsItsEntityRecordedAndIgnoresTheDeathOfAKey(t *testing.T) {
	type Rival struct {
		store.Entity
		Threat map[store.ID]int
		Wait   time.Duration
	}
	synctest.Test(t, func(t *testing.T) {
		w := populated(1)
		key := store.Of[Player](w).First().ID
		id := store.Spawn(w, Rival{Threat: map[store.ID]int{key: 1}}).ID()
		s := play(t, w, func(frame int64) { w.Despawn(map[int64]store.ID{100: key, 1000: id}[frame]) })
		go s.call(http.MethodPost, "stay", "") // a hidden page, which asks nothing more
		s.post("set", `{"id": "1v1", "path": "Wait", "value": "1500ms"}`)
		s.post("trap", `{"id": "1v1", "key": "Threat[0v1]", "on": true}`)
		s.post("trap", `{"id": "1v1", "key": "Threat", "on": true}`)
		s.post("trap", `{"id": "1v1", "on": true}`)
		time.Sleep(20 * time.Second)
		assert.Equal(t, int64(1000), s.frames.Load())
		assert.Regexp(t, `"frame":999,.*"key":"Threat\[0v1\]".*1\.5s`, s.call(http.MethodGet, "history?id=1v1&from=999", ""))
		require.NoError(t, s.Close())
		time.Sleep(3 * time.Second) // for the page's request to end
	})
}

func TestHistoryIsBoundedAndEnds(t *testing.T) {
	type history struct {
		Alive   bool
		Moments []struct{ Frame int }
	}
	synctest.Test(t, func(t *testing.T) {
		w := populated(1)
		in := live.New(w)
		assert.Len(t, get[history](t, in, "/api/history?id=0v1").Moments, 1)
		for range 1000 {
			in.Poll()
		}
		w.Despawn(store.Of[Player](w).First().ID)
		got := get[history](t, in, "/api/history?id=0v1")
		assert.False(t, got.Alive)
		require.Len(t, got.Moments, 300)
		assert.Equal(t, 299, got.Moments[299].Frame-got.Moments[0].Frame)
		time.Sleep(time.Minute)
		in.Poll()
		assert.Len(t, get[history](t, in, "/api/history?id=0v1").Moments, 300, "a page may go back to it")
		time.Sleep(time.Hour)
		in.Poll()
		assert.Empty(t, get[history](t, in, "/api/history?id=0v1").Moments)
	})
}

func TestEachLinkIsRecordedOrSaidToBeLost(t *testing.T) {
	type history struct {
		Moments []struct{ Title string }
		Lost    []string
	}
	w := populated(3000)
	players := slices.Collect(store.EachEntity[Player](w))
	players[0].Rival, players[1].Rival = store.RefTo[Player](players[1].ID), store.RefTo[Player](players[2].ID)
	in := live.New(w)
	get[struct{}](t, in, "/api/table?ids=0v1")
	for _, p := range players[:3] {
		w.Despawn(p.ID)
	}
	assert.Empty(t, get[history](t, in, "/api/history?id=0v1").Lost)
	rival := get[history](t, in, "/api/history?id=1v1")
	assert.Equal(t, history{[]struct{ Title string }{{`live_test.Player 1v1 "Player 1"`}}, []string{"2v1"}}, rival)

	for page := range slices.Chunk(players[3:], 25) {
		var list []string
		for _, p := range page {
			list = append(list, p.ID.String())
		}
		get[struct{}](t, in, "/api/table?ids="+strings.Join(list, "+"))
	}
	store.Of[Player](w).Clear()
	assert.NotEmpty(t, get[history](t, in, "/api/history?id=0v1").Moments, "it was selected")
	assert.Empty(t, get[history](t, in, "/api/history?id=3v1").Moments, "it has been crowded out")
	assert.NotEmpty(t, get[history](t, in, "/api/history?id=2999v1").Moments)
}

func TestAWriteIsMadeOnlyAsItWasMeant(t *testing.T) {
	type Crate struct{ store.Entity }
	w := populated(1)
	crate := store.Spawn(w, Crate{}).ID()
	in := live.New(w, live.Editable())
	time.Sleep(3 * time.Millisecond)
	for body, want := range map[string]string{
		`"run": "other", "path": "level", "value": "1"`:            "restarted",
		`"deadline": 1, "path": "level", "value": "1"`:             "was not responding",
		`"type": "live_test.Crate", "path": "level", "value": "1"`: "0v1 has become a live_test.Player",
		`"path": "Rival", "value": "` + crate.String() + `"`:       "Rival: 1v1 is a live_test.Crate, but the field refers to a live_test.Player",
		`"path": "Position.X", "value": "NaN"`:                     `Position.X: "NaN" is not a finite number`,
		`"path": "Name", "value": "x", "quoted": true`:             "Name: write the text as in Go",
	} {
		assert.Contains(t, serve(in, request(http.MethodPost, "/api/set", `{"id": "0v1", `+body+`}`), in.Poll).Body.String(), want)
	}
	assert.Equal(t, Player{}.level, store.Of[Player](w).First().level)
}

type (
	Mood   int
	Hunt   struct{ Prey []store.ID }
	Health struct{ fragment.Gauge[int64] }
	Beast  struct {
		store.Entity
		Name   string
		Health *Health `entity:"column"`
		Mood   Mood
		Ratio  float32
		Tame   bool
		Steed  *Mount `entity:"sidecar"`
		Plan   any    `entity:"own"`
		Den    *Hunt  `entity:"own"`
	}
)

func (m Mood) String() string { return [...]string{"calm", "angry"}[m] }

// zoo has the players 0v1 to 2v1, of which the first is mounted, and the beasts 3v1 to 5v1.
func zoo() *store.World {
	w := populated(3)
	first := store.Of[Player](w).First().ID
	health := func(n int64) *Health { return &Health{fragment.Gauge[int64]{Value: n}} }
	store.Spawn(w, Beast{Name: "Great Wolf", Health: health(1<<60 + 1), Mood: 1, Ratio: 0.1, Plan: &Hunt{[]store.ID{first}}})
	store.Spawn(w, Beast{Name: "ant", Health: health(-5), Ratio: float32(math.NaN()), Steed: &Mount{2}, Den: &Hunt{[]store.ID{{}, first}}})
	store.Spawn(w, Beast{Name: "ȺB", Health: health(1 << 60), Ratio: -3, Tame: true})
	return w
}

type listing struct {
	Total int
	IDs   []string
}

func TestFind(t *testing.T) {
	in := live.New(zoo())
	for query, want := range map[string]string{
		"":                                          "0 1 2 3 4 5",
		"sort=-ID":                                  "5 4 3 2 1 0",
		"sort=Health":                               "4 5 3 0 1 2",
		"sort=-health.value":                        "3 5 4 0 1 2",
		"sort=Ratio&type=live_test.Beast":           "5 3 4",
		"sort=(type)":                               "3 4 5 0 1 2",
		"sort=(name)&type=live_test.Beast":          "3 4 5",
		"has=live_test.Mount":                       "0 4",
		"has=live_test.Mount&sort=-Mount":           "4 0",
		"q=ⱥb":                                      "5",
		`q="ant"`:                                   "4",
		"refers=0v1":                                "3 4",
		"filter=Health.Value < 20":                  "4",
		"filter=Health.Value>-5.5,Tame=true":        "5",
		"filter=Ratio = 0.1":                        "3",
		"filter=Ratio != 0.1":                       "4 5",
		"filter=Ratio = NaN":                        "4",
		"filter=Mood = Angry":                       "3",
		`filter=Name = "Great Wolf"`:                "3",
		"filter=Name ~ AYER and Position.X >= 1":    "1 2",
		"filter=Mount != nil":                       "0 4",
		"filter=Mount.Speed < 1":                    "0",
		"filter=Rival = nil":                        "0 1 2",
		"filter=Mood > calm":                        "3",
		"filter=Rival = none":                       "0 1 2",
		"filter=Den.Prey[1] = 0v1":                  "4",
		"filter=Den.Prey > 1":                       "4",
		"filter=Plan = Hunt":                        "3",
		"filter=Health.Value = 1152921504606846977": "3",
	} {
		found := get[listing](t, in, "/api/find?"+strings.NewReplacer("%3D", "=", "%26", "&").Replace(url.QueryEscape(query)))
		assert.Equal(t, want, strings.ReplaceAll(strings.Join(found.IDs, " "), "v1", ""), query)
	}
	for filter, want := range map[string]string{
		"Health":               "write a field, one of = !=",
		"Health.Value < 1 or":  `cannot read "or"`,
		"Health.Value <> 1":    "cannot read",
		"Helth.Value < 1":      `there is no field "Helth"; use one of ID, Flags, Name, Health`,
		"Health < 1":           "Health: it has parts; compare one of Value, Max",
		"Health.Value < low":   `Health.Value: "low" is not a number`,
		"Rival = bob":          `Rival: "bob" is not an ID`,
		"Mood = sad":           `Mood: "sad" is not a number`,
		"Tame = maybe":         "neither true nor false",
		"Ratio ~ 1":            "~ looks for a part of a text",
		"Plan.Prey = 1":        "only structs, lists and own pointers",
		"Position..X = 1":      "is not a field",
		"Tame = true, Bag > 0": "there is no field",
	} {
		response := serve(in, request(http.MethodGet, "/api/find?filter="+url.QueryEscape(filter), ""), in.Poll)
		assert.Equal(t, http.StatusBadRequest, response.Code, filter)
		assert.Contains(t, response.Body.String(), want)
	}
}

func TestFindMeetsEachEntityOnceWhileRowsMove(t *testing.T) {
	w := populated(30_000)
	in, doomed := live.New(w), kit.Keys(w.All())[:20_000]
	response := serve(in, request(http.MethodGet, "/api/find?sort=-Position.X&filter=Position.X>=20000", ""), func() {
		for range min(len(doomed), 500) { // which has the last rows moved into the holes
			w.Despawn(doomed[0])
			doomed = doomed[1:]
		}
		w.Flush()
		in.Poll()
	})
	var found listing
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &found))
	assert.Equal(t, 10_000, found.Total)
	require.Len(t, found.IDs, 1000)
	for i, id := range found.IDs {
		require.Equal(t, fmt.Sprint(29_999-i, "v1"), id)
	}
}

func TestTableHasTheColumnsThatSuitTheCriteria(t *testing.T) {
	in := live.New(zoo())
	for query, want := range map[string]string{
		"type=live_test.Beast":          `Flags=0 Name="ant" Health.Value=-5 Health.Max=0 Mood=0 (calm) Ratio=NaN Tame=false Steed.Speed=2 Plan=nil Den=& `,
		"has=live_test.Mount&sort=Tame": `(type)=live_test.Beast (name)="ant" Mount.Speed=2 Tame=false `,
		"refers=0v1":                    `(type)=live_test.Beast (name)="ant" (through)=Den `,
	} {
		table := get[struct {
			Columns []string
			Rows    []struct{ Cells []*struct{ Text string } }
		}](t, in, "/api/table?ids=4v1+9v9&"+query)
		got := ""
		for i, cell := range table.Rows[0].Cells {
			if cell != nil {
				got += table.Columns[i] + "=" + cell.Text + " "
			}
		}
		assert.Equal(t, want, got)
		assert.Nil(t, table.Rows[1].Cells)
	}
}
