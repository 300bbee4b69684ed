// Package ldtk reads the entities of an LDtk project. Tile and grid layers are left to the game.
package ldtk

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/entities/entities/examples/editors"
	"github.com/entities/entities/store"
)

// A Level has its objects at their places in its world, so several levels of one world can be loaded together. They have
// to be, if a reference leads from one to another.
type Level struct {
	Name, World  string // the latter is empty unless the project has several
	Corner, Size editors.Point
	Depth        int // of levels that lie above each other
	Objects      []editors.Object
}

// These are the parts of LDtk's format that matter here.
type (
	world struct { // or the whole project
		Identifier, WorldLayout string
		Levels                  []level
		Worlds                  []world
	}
	level struct {
		Identifier, ExternalRelPath  string
		WorldX, WorldY, PxWid, PxHei float64
		WorldDepth                   int
		LayerInstances               []layer
	}
	layer struct {
		Name            string  `json:"__identifier"`
		GridSize        float64 `json:"__gridSize"`
		OffsetX         float64 `json:"__pxTotalOffsetX"`
		OffsetY         float64 `json:"__pxTotalOffsetY"`
		Visible         bool
		EntityInstances []entity
	}
	entity struct {
		Class          string     `json:"__identifier"`
		Pivot          [2]float64 `json:"__pivot"`
		IID            string
		Px             [2]float64
		Width, Height  float64
		FieldInstances []field
	}
	field struct {
		Name  string `json:"__identifier"`
		Type  string `json:"__type"`
		Value any    `json:"__value"`
	}
)

// Read returns the levels of all of a project's worlds, also those that are in files of their own. An object's label is
// its IID. A field that is null is left to the prefab, and a field of a point is the middle of that cell, in pixels.
func Read(fsys fs.FS, name string) ([]Level, error) {
	var project world
	if err := editors.ReadJSON(fsys, name, &project); err != nil {
		return nil, err
	}
	var levels []Level
	for _, w := range append(project.Worlds, project) {
		var next editors.Point // where the next level of a linear layout lies, which the file does not say
		for _, l := range w.Levels {
			if l.ExternalRelPath != "" {
				if err := editors.ReadJSON(fsys, path.Join(path.Dir(name), l.ExternalRelPath), &l); err != nil {
					return nil, fmt.Errorf("level %s: %w", l.Identifier, err)
				}
			}
			corner := editors.Point{X: l.WorldX, Y: l.WorldY}
			switch w.WorldLayout {
			case "LinearHorizontal":
				corner, next.X = next, next.X+l.PxWid
			case "LinearVertical":
				corner, next.Y = next, next.Y+l.PxHei
			}
			levels = append(levels, Level{l.Identifier, w.Identifier, corner, editors.Point{X: l.PxWid, Y: l.PxHei}, l.WorldDepth, l.objects(corner)})
		}
	}
	if len(levels) == 0 {
		return nil, fmt.Errorf("%s has no levels; pass the project's .ldtk file", name)
	}
	return levels, nil
}

func (l level) objects(corner editors.Point) (objects []editors.Object) {
	for _, layer := range l.LayerInstances {
		origin := corner.Plus(editors.Point{X: layer.OffsetX, Y: layer.OffsetY})
		for _, e := range layer.EntityInstances {
			at := origin.Plus(editors.Point{X: e.Px[0], Y: e.Px[1]})
			o := editors.Object{
				Label: e.IID, Class: e.Class, Layer: layer.Name, IsHidden: !layer.Visible, Fields: map[string]any{},
				Anchor: at, Corner: at.Plus(editors.Point{X: -e.Pivot[0] * e.Width, Y: -e.Pivot[1] * e.Height}),
				Size: editors.Point{X: e.Width, Y: e.Height},
			}
			for _, f := range e.FieldInstances {
				if f.Value != nil {
					o.Fields[f.Name] = convert(f.Type, f.Value, origin, layer.GridSize)
				}
			}
			objects = append(objects, o)
		}
	}
	return objects
}

// convert returns a field's value as a level writes it.
func convert(typ string, value any, origin editors.Point, gridSize float64) any {
	if list, isList := value.([]any); isList {
		itemType := strings.TrimSuffix(strings.TrimPrefix(typ, "Array<"), ">")
		for i := range list {
			list[i] = convert(itemType, list[i], origin, gridSize)
		}
		return list
	}
	keys, _ := value.(map[string]any)
	middle := func(key string) float64 {
		cell, _ := strconv.ParseFloat(fmt.Sprint(keys[key]), 64)
		return (cell + 0.5) * gridSize
	}
	switch {
	case typ == "EntityRef" && keys == nil:
		return store.ID{}.String()
	case typ == "EntityRef":
		return editors.Ref(fmt.Sprint(keys["entityIid"]))
	case typ == "Point" && keys != nil:
		return origin.Plus(editors.Point{X: middle("cx"), Y: middle("cy")})
	}
	return value
}
