package snapshot_test

import (
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type Kobold struct {
	store.Entity
	Name  string
	Speed float64
}

func worldOfKobolds() (*store.World, *store.Store[Kobold]) {
	w := store.NewWorld()
	return w, store.Of[Kobold](w)
}

func ExampleLoadFS() {
	files := fstest.MapFS{ // or an embed.FS
		"kobold.json": {Data: []byte(`{"entities": {"Kobold": [{"Name": "kobold", "Speed": 2}]}}`)},
		"cave.json":   {Data: []byte(`{"entities": {"Kobold": [{"$like": "kobold.json", "Name": "chief"}]}}`)},
	}
	w, kobolds := worldOfKobolds()
	fmt.Println(snapshot.LoadFS(files, "cave.json", w), kobolds.First().Name, kobolds.First().Speed)
	// Output: <nil> chief 2
}

func ExampleLabels() {
	w, kobolds := worldOfKobolds()
	labels := map[string]store.ID{}
	err := snapshot.Load(strings.NewReader(`{"entities": {"Kobold": [{}, {"ID": "boss", "Name": "Snag"}]}}`), w, snapshot.Labels(labels))
	fmt.Println(err, kobolds.Get(labels["boss"]).Name)
	// Output: <nil> Snag
}

func ExampleDefault() {
	w, kobolds := worldOfKobolds()
	err := snapshot.Load(strings.NewReader(`{"entities": {"Kobold": [{"Name": "Snag"}]}}`), w, snapshot.Default(Kobold{Speed: 1.5}))
	fmt.Println(err, kobolds.First().Speed)
	// Output: <nil> 1.5
}

func ExampleMigrate() {
	type (
		cartV1 struct {
			store.Entity `entity:"name=Cart"`
			Kilometres   int
		}
		Cart struct {
			store.Entity `entity:"v=2"`
			Metres       int
		}
	)
	const oldSave = `{"version": 1, "entities": {"Cart": [{"Kilometres": 3}]}, "slots": {"count": 1}}`
	w := store.NewWorld()
	carts := store.Of[Cart](w)
	err := snapshot.Load(strings.NewReader(oldSave), w, snapshot.Migrate(func(old cartV1) Cart { return Cart{Metres: 1000 * old.Kilometres} }))
	fmt.Println(err, carts.First().Metres)
	// Output: <nil> 3000
}

func ExampleTypes() {
	type (
		Patrol struct{ Stops int }
		Sentry struct {
			store.Entity
			Orders any `entity:"own"`
		}
	)
	w := store.NewWorld()
	sentries := store.Of[Sentry](w)
	err := snapshot.Load(strings.NewReader(`{"entities": {"Sentry": [{"Orders": {"Patrol": {"Stops": 4}}}]}}`), w, snapshot.Types(Patrol{}))
	fmt.Printf("%v %+v\n", err, sentries.First().Orders)
	// Output: <nil> {Stops:4}
}
