// Package editors loads what a map editor has placed, as entities made from prefabs. Its packages tiled and ldtk read
// the editors' files. To use them in a game, copy this folder.
package editors

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Point is in pixels, with Y downwards.
type Point struct{ X, Y float64 }

// Plus returns the sum of two points.
func (p Point) Plus(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// An Object is one thing that a designer has placed. Its positions are in the whole map, with all offsets added.
type Object struct {
	Label string // unique; references name it, and snapshot.Labels reports it
	Name  string // what the designer calls it, if anything
	Class string // as the editor spells it; may be empty
	Layer string

	Anchor   Point   // what the editor calls its position, such as the feet of a sprite
	Corner   Point   // the top left one
	Size     Point   // zero for a point
	Rotation float64 // in degrees, clockwise around Corner
	Outline  []Point // of a polygon or a line, from Corner
	GID      uint32  // of a Tiled object that is a tile, with its flipping flags
	IsHidden bool

	// Fields has the designer's own fields, as a level writes them. They override the prefab's.
	Fields map[string]any
}

func (o Object) String() string {
	return fmt.Sprintf("object %s %q of class %q, at %v, %v in layer %q", o.Label, o.Name, o.Class, o.Anchor.X, o.Anchor.Y, o.Layer)
}

// A Ref in Fields refers to the object with that Label.
type Ref string

// An Entity is what the game makes of an object. The zero Entity refuses the object.
type Entity struct {
	Type   string // the name of the entity type
	Prefab string // the path of a file, or "" for none
	// Fields has those that the game takes from the object, such as its position. The object's own Fields win over them.
	Fields map[string]any

	isScenery bool
}

// Scenery is for an object that is to be no entity, such as the outline of a wall.
var Scenery = Entity{isScenery: true}

// A Loader has what a game says about its objects.
type Loader struct {
	// Choose says what an object is. It may also change the object's Fields, as to drop one that is not for the entity.
	Choose  func(Object) Entity
	Prefabs fs.FS
	// Versions has the types that are above version 1, with the version that the objects' fields are written for.
	Versions map[string]int
}

// Load replaces the contents of w with the entities for some objects, as snapshot.Load does. An error names the object.
func (l Loader) Load(w *store.World, objects []Object, options ...snapshot.Option) error {
	byType, err := l.choose(objects)
	if err != nil {
		return err
	}
	text, onLine := l.write(byType)
	err = snapshot.Load(bytes.NewReader(text), w, append(slices.Clip(options), snapshot.Prefabs(l.Prefabs))...)
	if place := placeInText.FindStringSubmatch(fmt.Sprint(err)); place != nil {
		line, _ := strconv.Atoi(place[1])
		if o, isFound := onLine[line]; isFound {
			return fmt.Errorf("%v: %w", o, err)
		}
	}
	return err
}

var placeInText = regexp.MustCompile(`line (\d+), column`)

// A chosen is an object with its entity, as a level has that.
type chosen struct {
	Object
	text []byte
}

func (l Loader) choose(objects []Object) (byType map[string][]chosen, err error) {
	entities, isEntity := make([]Entity, len(objects)), map[Ref]bool{}
	for i, o := range objects {
		entities[i] = l.Choose(o)
		isEntity[Ref(o.Label)] = !entities[i].isScenery
	}
	byType = map[string][]chosen{}
	for i, e := range entities {
		o := objects[i]
		if e.isScenery {
			continue
		}
		if e.Type == "" {
			return nil, fmt.Errorf("%v: the game has no entity for it; correct its class, or have Choose call it scenery", o)
		}
		if ref := findRef(o.Fields, func(r Ref) bool { return !isEntity[r] }); ref != "" {
			return nil, fmt.Errorf("%v: it refers to %s, which is scenery, or is not among the objects that are loaded", o, ref)
		}
		if _, isTaken := o.Fields["ID"]; isTaken {
			return nil, fmt.Errorf("%v: its field ID would be the entity's own; rename the field", o)
		}
		text, err := json.Marshal(keysOf(o, e))
		if err != nil {
			return nil, fmt.Errorf("%v: %w", o, err)
		}
		byType[e.Type] = append(byType[e.Type], chosen{o, text})
	}
	return byType, nil
}

func keysOf(o Object, e Entity) map[string]any {
	keys := map[string]any{}
	maps.Copy(keys, e.Fields)
	maps.Copy(keys, o.Fields)
	keys["ID"] = o.Label
	if e.Prefab != "" {
		keys["$like"] = e.Prefab
	}
	return keys
}

// findRef returns a reference in a value for which a test is true, or "".
func findRef(value any, test func(Ref) bool) Ref {
	var inside []any
	switch value := value.(type) {
	case Ref:
		if test(value) {
			return value
		}
	case []any:
		inside = value
	case map[string]any:
		inside = slices.Collect(maps.Values(value))
	}
	for _, v := range inside {
		if found := findRef(v, test); found != "" {
			return found
		}
	}
	return ""
}

// write returns a level that has each object on a line of its own, so that the line of a mistake tells the object.
func (l Loader) write(byType map[string][]chosen) (text []byte, onLine map[int]Object) {
	lines, onLine := [][]byte{[]byte(`{"versions": {`)}, map[int]Object{}
	for typ, version := range l.Versions {
		lines = append(lines, fmt.Appendf(nil, "%q: %d,", typ, version)) // a level may have trailing commas
	}
	lines = append(lines, []byte(`}, "entities": {`))
	for _, typ := range slices.Sorted(maps.Keys(byType)) {
		lines = append(lines, fmt.Appendf(nil, "%q: [", typ))
		for _, c := range byType[typ] {
			lines = append(lines, append(c.text, ','))
			onLine[len(lines)] = c.Object
		}
		lines = append(lines, []byte("],"))
	}
	return append(bytes.Join(lines, []byte("\n")), "}}"...), onLine
}

// ReadJSON decodes a file of an editor, and keeps its numbers exact.
func ReadJSON(fsys fs.FS, name string, into any) error {
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s is not in the editor's JSON format: %w", name, err)
	}
	return nil
}
