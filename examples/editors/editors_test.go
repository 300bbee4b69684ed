package editors_test

import (
	"fmt"
	"image/color"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/editors"
	"github.com/entities/entities/examples/editors/ldtk"
	"github.com/entities/entities/examples/editors/tiled"
	"github.com/entities/entities/store"
)

type (
	Point  = editors.Point
	Patrol struct {
		Leader store.ID
		Speed  float64
	}
	Monster struct {
		store.Entity
		Position Point
		Health   int
		Tint     color.RGBA
		Patrol   Patrol
		Guards   []store.ID
		Route    []Point
	}
	Trigger struct {
		store.Entity
		Corner, Size Point
		Rotation     float64
	}
)

var (
	files       = os.DirFS("testdata")
	green, blue = color.RGBA{G: 255, A: 255}, color.RGBA{B: 255, A: 255}
)

// snippet: choose
func choose(o editors.Object) editors.Entity {
	switch class := strings.ToLower(o.Class); {
	case o.Layer == "walls":
		return editors.Scenery
	case class == "goblin":
		return editors.Entity{Type: "Monster", Prefab: "prefabs/goblin.json", Fields: map[string]any{"Position": o.Corner}}
	case class == "trigger":
		return editors.Entity{Type: "Trigger", Fields: map[string]any{"Corner": o.Corner, "Size": o.Size, "Rotation": o.Rotation}}
	}
	return editors.Entity{} // an error that names the object
}

// snippet: end

func load(objects []editors.Object) (*store.World, error) {
	w := store.NewWorld()
	store.Of[Monster](w)
	store.Of[Trigger](w)
	return w, editors.Loader{Choose: choose, Prefabs: files}.Load(w, objects)
}

func monstersOf(t *testing.T, objects []editors.Object) (*store.World, []*Monster) {
	w, err := load(objects)
	require.NoError(t, err)
	return w, slices.Collect(store.EachEntity[Monster](w))
}

func TestATiledMap(t *testing.T) {
	objects, err := tiled.Read(files, "cave.tmj", "cave.tiled-project")
	require.NoError(t, err)
	w, all := monstersOf(t, objects)
	chief, guard := all[0], all[1]
	assert.Equal(t, &Monster{chief.Entity, Point{X: 132, Y: 26}, 1, blue, Patrol{Speed: 2}, []store.ID{guard.ID, {}}, nil}, chief)
	assert.Equal(t, &Monster{guard.Entity, Point{X: 100, Y: 42}, 7, green, Patrol{chief.ID, 2}, nil, nil}, guard)
	exit := store.Of[Trigger](w).First()
	assert.Equal(t, &Trigger{exit.Entity, Point{X: 8, Y: 8}, Point{X: 48, Y: 24}, 90}, exit)
	assert.Equal(t, 3, w.Len())
	assert.Len(t, objects[3].Outline, 3)
}

func TestTheDefaultsOfAResolvedClassLeaveThePrefabAsItIs(t *testing.T) {
	objects, err := tiled.Read(files, "resolved.tmj", "cave.tiled-project")
	require.NoError(t, err)
	_, all := monstersOf(t, objects)
	assert.Equal(t, &Monster{Entity: all[0].Entity, Health: 5, Tint: green, Patrol: Patrol{all[0].ID, 2}}, all[0])
}

// mapWith returns the objects of a map that has just one.
func mapWith(object string) ([]editors.Object, error) {
	text := `{"type": "map", "layers": [{"name": "things", "objects": [{"id": 7, "name": "Bob", ` + object + `}]}],
		"tilesets": [{"firstgid": 1, "objectalignment": "center"}, {"firstgid": 9, "source": "old.tsx"}]}`
	return tiled.Read(fstest.MapFS{"map": {Data: []byte("\ufeff" + text)}, "old.tsx": {Data: []byte("<tileset/>")}}, "map", "")
}

func TestATileTurnsAroundItsAnchor(t *testing.T) {
	objects, err := mapWith(`"gid": 1, "x": 100, "y": 100, "width": 20, "height": 10, "rotation": 90`)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{105, 90}, []float64{objects[0].Corner.X, objects[0].Corner.Y}, 1e-9)
}

func TestAMistakeNamesItsObjectAndItsCause(t *testing.T) {
	const goblin = `"type": "goblin", "properties": `
	for object, cause := range map[string]string{
		`"type": ""`:              "no entity for it",
		`"template": "goblin.tx"`: "Detach templates",
		`"gid": 9`:                "Embed tilesets",
		goblin + `[{"name": "helth", "type": "int", "value": 1}]`:                                  "Health",
		goblin + `[{"name": "health", "type": "float", "value": 1.5}]`:                             "1.5",
		goblin + `[{"name": "ID", "type": "int", "value": 1}]`:                                     "rename the field",
		goblin + `[{"name": "guards", "type": "list", "value": [{"type": "object", "value": 8}]}]`: "refers to #8",
		goblin + `[{"name": "patrol", "type": "class", "propertytype": "Patrol", "value": {}}]`:    "pass the project",
	} {
		objects, err := mapWith(object)
		if err == nil {
			_, err = load(objects)
		}
		require.ErrorContains(t, err, `object #7 "Bob"`)
		assert.ErrorContains(t, err, cause)
	}
	_, err := tiled.Read(files, "cave.ldtk", "")
	require.ErrorContains(t, err, "no map of Tiled")
	_, err = ldtk.Read(files, "cave/Hall.ldtkl")
	assert.ErrorContains(t, err, "pass the project's")
}

func TestLDtkLevelsLieSideBySide(t *testing.T) {
	levels, err := ldtk.Read(files, "cave.ldtk")
	require.NoError(t, err)
	assert.Equal(t, ldtk.Level{Name: "Field", World: "Above", Corner: Point{X: -512, Y: 64}, Size: Point{X: 256, Y: 128}}, levels[2])
	_, err = load(levels[0].Objects)
	require.ErrorContains(t, err, "refers to b2")

	_, all := monstersOf(t, slices.Concat(levels[0].Objects, levels[1].Objects))
	chief, guard := all[0], all[1]
	assert.Equal(t, &Monster{chief.Entity, Point{X: 32, Y: 16}, 5, green, Patrol{Speed: 2}, []store.ID{guard.ID, {}}, nil}, chief)
	assert.Equal(t, &Monster{guard.Entity, Point{X: 276, Y: 18}, 5, blue, Patrol{Speed: 2}, nil, []Point{{X: 284, Y: 10}}}, guard)
}

func Example() {
	w := store.NewWorld()
	store.Of[Monster](w)
	store.Of[Trigger](w)
	// snippet: load
	objects, err := tiled.Read(files, "cave.tmj", "cave.tiled-project")
	if err == nil {
		err = editors.Loader{Choose: choose, Prefabs: files}.Load(w, objects)
	}
	// snippet: end
	fmt.Println(w.Len(), err)
	// Output: 3 <nil>
}
