package snapshot

import (
	"bytes"
	"io/fs"
	"math"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// An Option configures [Load], [LoadFile], [LoadFS], [Peek], [NewAssets], [Diff] and [Apply], and the Server and the
// Client of package replica.
type Option option.Option

func newOption(name string, configure func(*option.Set)) Option {
	return Option(option.New(name, configure))
}

// SkipUnknown makes a load skip the types and fields that the world does not know, instead of failing. Once the load
// has succeeded, report is called for each skipped type or field, with a path such as "Ghost" or "Player.Health.Regen".
// report may be nil.
//
// A skipped entity's ID is dead, and its children take its place in the tree. An own interface that holds an unknown
// type loads as nil.
func SkipUnknown(report func(path string)) Option {
	return newOption("SkipUnknown", func(set *option.Set) {
		set.SkipUnknown = true
		set.Report = report
	})
}

// MaxBytes makes a load refuse input of more than n bytes. A prefab's bytes count again each time that the prefab is
// used. The load also refuses input that would take more than about 8*n bytes of memory. The default is 1 GiB. MaxBytes
// panics if n is negative.
func MaxBytes(n int64) Option {
	if n < 0 {
		world.Panicf("snapshot.MaxBytes(%d): the limit is negative; pass the most bytes to read", n)
	}
	return newOption("MaxBytes", func(set *option.Set) { set.MaxBytes = min(n, math.MaxInt-bytes.MinRead) })
}

// Labels makes a successful load replace the contents of into with the level's labels and the entities that they name.
// The labels inside a labelled prefab are included, in the form "guard/torch". Labels panics if into is nil.
func Labels(into map[string]store.ID) Option {
	if into == nil {
		world.Panicf("snapshot.Labels: the map is nil; make one")
	}
	take := func(labels map[string]ids.ID) {
		clear(into)
		for label, id := range labels {
			into[label] = store.ID(id)
		}
	}
	return newOption("Labels", func(set *option.Set) { set.TakeLabels = append(set.TakeLabels, take) })
}

// Prefabs gives the file system that holds the prefabs. A level names a prefab with the key "$like", as a path from the
// root of fsys. Without this option, [Load] and [LoadFile] refuse a level that uses "$like", and [LoadFS] and [Assets]
// look for prefabs in their own file system. Prefabs panics if fsys is nil.
func Prefabs(fsys fs.FS) Option {
	if fsys == nil {
		world.Panicf("snapshot.Prefabs: the file system is nil; pass an embed.FS, or os.DirFS(folder)")
	}
	return newOption("Prefabs", func(set *option.Set) { set.Prefabs = fsys })
}

// Default makes every T that is read start as a deep copy of v, so the fields that the file lacks get their values from
// v. If the file lacks a whole field of type T, that field becomes v. T may be an entity type or any other type.
//
// Defaults can nest. Say that Player has a field of type Health, and that both types have a default. The default for
// Player is applied first. The default for Health then fills in that field only if the Player default left it zero. It
// does not fill in a Health that the Player default holds behind an own field.
//
// Default panics if T is a pointer type or the type any, or if v contains itself.
func Default[T any](v T) Option {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface && t.NumMethod() == 0 {
		world.Panicf("snapshot.Default[%v]: the type is a pointer or any; "+
			"pass the value itself, also for a sidecar or a column", t)
	}
	own, err := plan.ValueOf(reflect.ValueOf(&v).Elem()).Clone()
	if err != nil {
		world.Panicf("snapshot.Default[%v]: %w", t, err)
	}
	return newOption("Default", func(set *option.Set) { set.Defaults = set.Defaults.With(own) })
}
