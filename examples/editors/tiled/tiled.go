// Package tiled reads the objects of a map that Tiled has saved or exported as JSON. Tile layers are left to the game.
package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/entities/entities/examples/editors"
)

// These are the parts of Tiled's format that matter here. In Tiled 1.9 Type was called Class.
type (
	layer struct { // or a group of layers, or the whole map
		Name             string
		OffsetX, OffsetY float64
		Visible          *bool
		Layers           []layer
		Objects          []object
	}
	object struct {
		ID                            int
		Name, Type, Class, Template   string
		X, Y, Width, Height, Rotation float64
		GID                           uint32
		Visible                       *bool
		Polygon, Polyline             []editors.Point
		Properties                    []property
	}
	tileset struct {
		FirstGID                uint32
		Source, ObjectAlignment string
		Tiles                   []tile
	}
	tile struct {
		ID          uint32
		Type, Class string
		Properties  []property
	}
	tiledMap struct {
		layer
		Type, Orientation string
		Tilesets          []tileset
	}
)

// A reader collects the objects of one map.
type reader struct {
	fsys    fs.FS
	folder  string
	file    tiledMap
	classes classes
	objects []editors.Object
}

// Read returns the objects of a map. Each has the label "#" and its ID. Templates must be detached, which is an option
// of the export.
//
// The project is the path of the .tiled-project file, which has the custom classes, or "" if there are none. What the
// designer has left at the default of its class is left to the prefab, even if the export has resolved the classes.
func Read(fsys fs.FS, name, project string) ([]editors.Object, error) {
	r := reader{fsys: fsys, folder: path.Dir(name)}
	if err := cmp.Or(editors.ReadJSON(fsys, name, &r.file), r.classes.read(fsys, project)); err != nil {
		return nil, err
	}
	if r.file.Type != "map" {
		return nil, fmt.Errorf("%s is no map of Tiled", name)
	}
	r.classes.areResolved = true
	err := r.addLayer(r.file.layer, editors.Point{}, false)
	if r.classes.sawGap { // so the export has resolved nothing, and each value is one that the designer has set
		r.classes.areResolved, r.objects = false, nil
		err = r.addLayer(r.file.layer, editors.Point{}, false)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r.objects, nil
}

func isFalse(visible *bool) bool { return visible != nil && !*visible }

func (r *reader) addLayer(l layer, offset editors.Point, isHidden bool) error {
	offset = offset.Plus(editors.Point{X: l.OffsetX, Y: l.OffsetY})
	isHidden = isHidden || isFalse(l.Visible)
	for _, placed := range l.Objects {
		at := offset.Plus(editors.Point{X: placed.X, Y: placed.Y})
		o := editors.Object{
			Label: fmt.Sprint("#", placed.ID), Name: placed.Name, Class: cmp.Or(placed.Type, placed.Class), Layer: l.Name,
			Anchor: at, Corner: at, Size: editors.Point{X: placed.Width, Y: placed.Height}, Rotation: placed.Rotation,
			Outline: append(placed.Polygon, placed.Polyline...), GID: placed.GID, IsHidden: isHidden || isFalse(placed.Visible),
		}
		if err := r.complete(&o, placed, offset); err != nil {
			return fmt.Errorf("%v: %w", o, err)
		}
		r.objects = append(r.objects, o)
	}
	for _, inner := range l.Layers {
		if err := r.addLayer(inner, offset, isHidden); err != nil {
			return err
		}
	}
	return nil
}

// complete adds what an object has from its tile, and its fields.
func (r *reader) complete(o *editors.Object, placed object, offset editors.Point) (err error) {
	isIsometric := r.file.Orientation == "isometric"
	switch {
	case placed.Template != "":
		return fmt.Errorf("it is made from the template %q; export the map with Detach templates", placed.Template)
	case isIsometric && offset != editors.Point{}:
		return errors.New("its layer has an offset, which an isometric map counts in other units than objects; move the objects instead")
	}
	properties := placed.Properties
	if placed.GID != 0 {
		set, t, err := r.findTile(placed.GID)
		if err != nil {
			return err
		}
		o.Class = cmp.Or(o.Class, t.Type, t.Class)
		properties = slices.Concat(t.Properties, properties)
		if !isIsometric { // where a tile stands upright on its Anchor, and has no corner on the ground
			o.Corner = cornerOf(o, cmp.Or(strings.TrimPrefix(set.ObjectAlignment, "unspecified"), "bottomleft"))
		}
	}
	o.Fields, err = r.classes.fields(o.Class, properties, nil)
	return err
}

// findTile returns the zero tile for one about which its set says nothing.
func (r *reader) findTile(gid uint32) (*tileset, tile, error) {
	const flipFlags = 0xf000_0000
	gid &^= flipFlags
	for i, entry := range slices.Backward(r.file.Tilesets) {
		if entry.FirstGID > gid {
			continue
		}
		set := &r.file.Tilesets[i]
		if set.Source != "" {
			if err := editors.ReadJSON(r.fsys, path.Join(r.folder, set.Source), set); err != nil {
				return nil, tile{}, fmt.Errorf("%w; save its tileset as JSON, or export the map with Embed tilesets", err)
			}
			set.Source = ""
		}
		if at := slices.IndexFunc(set.Tiles, func(t tile) bool { return t.ID == gid-set.FirstGID }); at >= 0 {
			return set, set.Tiles[at], nil
		}
		return set, tile{}, nil
	}
	return nil, tile{}, fmt.Errorf("no tileset has its tile %d", gid)
}

// cornerOf returns the top left corner of an object that is aligned, and rotated, at another point.
func cornerOf(o *editors.Object, alignment string) editors.Point {
	share := func(start, end string) float64 {
		switch {
		case strings.Contains(alignment, start):
			return 0
		case strings.Contains(alignment, end):
			return 1
		}
		return 0.5
	}
	x, y := -o.Size.X*share("left", "right"), -o.Size.Y*share("top", "bottom")
	sin, cos := math.Sincos(o.Rotation * math.Pi / 180)
	return o.Anchor.Plus(editors.Point{X: x*cos - y*sin, Y: x*sin + y*cos})
}
