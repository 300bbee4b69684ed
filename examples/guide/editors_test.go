package guide

import (
	"encoding/json"
	"fmt"
	"io/fs"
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

func (all objects) add(prefab, label string, x, y float64) object {
	o := object{"ID": label, "$like": "assets/" + prefab + ".json", "Position": []float64{x, y}}
	all[typeOfPrefab[prefab]] = append(all[typeOfPrefab[prefab]], o)
	return o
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

func fromTiled(file []byte) (objects, error) {
	var tiled struct {
		Layers []struct {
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
	}
	all, err := objects{}, json.Unmarshal(file, &tiled)
	for _, layer := range tiled.Layers {
		for _, placed := range layer.Objects {
			o := all.add(placed.Type, fmt.Sprint("#", placed.ID), placed.X, placed.Y)
			for _, p := range placed.Properties {
				if p.Type != "object" {
					o[p.Name] = p.Value
				} else if string(p.Value) != "0" { // which is no object
					o[p.Name] = "#" + string(p.Value)
				}
			}
		}
	}
	return all, err
}

// snippet: end

// snippet: ldtk

func fromLDtk(file []byte, level int) (objects, error) {
	type entity struct {
		Prefab         string `json:"__identifier"`
		IID            string
		Px             [2]float64
		FieldInstances []struct {
			Name  string          `json:"__identifier"`
			Value json.RawMessage `json:"__value"`
		}
	}
	var ldtk struct {
		Levels []struct {
			LayerInstances []struct{ EntityInstances []entity }
		}
	}
	if err := json.Unmarshal(file, &ldtk); err != nil {
		return nil, err
	}
	all := objects{}
	for _, layer := range ldtk.Levels[level].LayerInstances {
		for _, placed := range layer.EntityInstances {
			o := all.add(placed.Prefab, placed.IID, placed.Px[0], placed.Px[1])
			for _, field := range placed.FieldInstances {
				var ref struct{ EntityIID string }
				if json.Unmarshal(field.Value, &ref) == nil && ref.EntityIID != "" {
					o[field.Name] = ref.EntityIID
				} else if string(field.Value) != "null" { // which leaves it as the prefab has it
					o[field.Name] = field.Value
				}
			}
		}
	}
	return all, nil
}

// snippet: end

func showCave(all objects, err error) {
	w := newGameWorld()
	if err == nil {
		err = all.load(w)
	}
	for e := range store.EachEntity[Enemy](w) {
		if target := e.Target.Get(w); target != nil {
			fmt.Println(e.Name, e.Position, e.Health.Max, "watches", target.Name, target.Position)
		}
	}
	fmt.Println(w.Len(), err)
}

func Example_tiled() {
	file, _ := assets.ReadFile("assets/cave.tmj")
	showCave(fromTiled(file))
	// Output:
	// lookout {32 16} 5 watches goblin {80 48}
	// 4 <nil>
}

func Example_ldtk() {
	file, _ := assets.ReadFile("assets/cave.ldtk")
	showCave(fromLDtk(file, 0))
	// Output:
	// lookout {32 16} 5 watches goblin {80 48}
	// 4 <nil>
}
