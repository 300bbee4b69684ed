package guide

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing/fstest"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// snippet: objects

// An object is an entity as a level has it, and objects has them by type.
type (
	object  map[string]any
	objects map[string][]object
)

var typeOfPrefab = map[string]string{"goblin": "Enemy"}

func (all objects) add(prefab, label string, x, y float64, fields object) error {
	typ, ok := typeOfPrefab[prefab]
	if !ok {
		return fmt.Errorf("object %s at %v, %v: no prefab is called %q", label, x, y, prefab)
	}
	o := object{"ID": label, "$like": "assets/" + prefab + ".json", "Position": []float64{x, y}}
	maps.Copy(o, fields)
	all[typ] = append(all[typ], o)
	return nil
}

// withLevel is the assets, and one more file.
type withLevel struct{ level fstest.MapFS }

func (w withLevel) Open(name string) (fs.File, error) {
	if w.level[name] != nil {
		return w.level.Open(name)
	}
	return assets.Open(name)
}

func (all objects) load(w *store.World) error {
	text, err := json.MarshalIndent(object{"entities": all}, "", " ")
	if err != nil {
		return err
	}
	return snapshot.LoadFS(withLevel{fstest.MapFS{"level": {Data: text}}}, "level", w)
}

// snippet: end

// snippet: tiled

// A tiledLayer is also a group of layers, or the whole map.
type tiledLayer struct {
	Name    string
	Layers  []tiledLayer
	Objects []struct {
		ID         int
		Type       string
		X, Y       float64
		Properties []struct {
			Name, Type string
			Value      json.RawMessage
		}
	}
}

// addTiled leaves out the layers that are named as scenery, such as those with the outlines of walls.
func (all objects) addTiled(layer tiledLayer, scenery ...string) (err error) {
	for _, placed := range layer.Objects {
		fields := object{}
		for _, p := range placed.Properties {
			if p.Type != "object" {
				fields[p.Name] = p.Value
			} else if string(p.Value) != "0" { // which is no object
				fields[p.Name] = "#" + string(p.Value)
			}
		}
		err = cmp.Or(err, all.add(placed.Type, fmt.Sprint("#", placed.ID), placed.X, placed.Y, fields))
	}
	for _, inner := range layer.Layers {
		if !slices.Contains(scenery, inner.Name) {
			err = cmp.Or(err, all.addTiled(inner, scenery...))
		}
	}
	return err
}

// snippet: end

// snippet: ldtk

// An ldtkLevel is an element of a project's "levels", or the whole of a level's own file.
type ldtkLevel struct {
	LayerInstances []struct {
		EntityInstances []struct {
			Prefab         string `json:"__identifier"`
			IID            string
			Px             [2]float64
			FieldInstances []struct {
				Name  string `json:"__identifier"`
				Value any    `json:"__value"`
			}
		}
	}
}

func (all objects) addLDtk(level ldtkLevel) (err error) {
	if level.LayerInstances == nil {
		return errors.New("the level has no layers here; decode its own .ldtkl file")
	}
	for _, layer := range level.LayerInstances {
		for _, placed := range layer.EntityInstances {
			fields := object{}
			for _, field := range placed.FieldInstances {
				if field.Value != nil { // which leaves it as the prefab has it
					fields[field.Name] = withLabels(field.Value)
				}
			}
			err = cmp.Or(err, all.add(placed.Prefab, placed.IID, placed.Px[0], placed.Px[1], fields))
		}
	}
	return err
}

// withLabels turns a reference, or each in a list, into its entity's label.
func withLabels(value any) any {
	if ref, _ := value.(map[string]any); ref["entityIid"] != nil {
		return ref["entityIid"]
	}
	list, _ := value.([]any)
	for i := range list {
		list[i] = withLabels(list[i])
	}
	return value
}

// snippet: end

func decoded[T any](name string) (value T) {
	file, err := assets.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(file, &value)
	}
	if err != nil {
		panic(err)
	}
	return value
}

func (all objects) show() {
	w := newGameWorld()
	err := all.load(w)
	for e := range store.EachEntity[Enemy](w) {
		if target := e.Target.Get(w); target != nil {
			fmt.Println(e.Name, e.Position, e.Health.Max, "watches", target.Name, target.Position)
		}
	}
	fmt.Println(w.Len(), err)
}

func Example_tiled() {
	cave := decoded[tiledLayer]("assets/cave.tmj")
	fmt.Println(objects{}.addTiled(cave))

	all := objects{}
	fmt.Println(all.addTiled(cave, "walls"))
	all.show()
	// Output:
	// object #3 at 0, 96: no prefab is called ""
	// <nil>
	// lookout {32 16} 5 watches goblin {80 48}
	// 4 <nil>
}

func Example_ldtk() {
	project := decoded[struct{ Levels []ldtkLevel }]("assets/cave.ldtk")
	all := objects{}
	fmt.Println(all.addLDtk(project.Levels[0]))
	all.show()
	fmt.Println(all.addLDtk(project.Levels[1]))
	// Output:
	// <nil>
	// lookout {32 16} 5 watches goblin {80 48}
	// 4 <nil>
	// the level has no layers here; decode its own .ldtkl file
}

func Example_ldtkListOfReferences() {
	fmt.Println(withLabels([]any{map[string]any{"entityIid": "a1"}, map[string]any{"entityIid": "b2"}}))
	// Output: [a1 b2]
}
