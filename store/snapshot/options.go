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

// An Option configures [Load], [LoadFile], [LoadFS], [NewAssets], [Diff], [Apply] and the two ends in package replica.
type Option option.Option

func newOption(name string, configure func(*option.Set)) Option {
	return Option(option.New(name, configure))
}

// SkipUnknown leaves out the types and fields that the world does not know, rather
// than failing. Once the load has succeeded, report, unless nil, is called for each,
// with a path such as "Ghost" or "Player.Health.Regen". A skipped entity's ID is dead, and its children take
// its place in the tree. An own interface that holds an unknown type is nil.
func SkipUnknown(report func(path string)) Option {
	return newOption("SkipUnknown", func(set *option.Set) {
		set.SkipUnknown = true
		set.Report = report
	})
}

// MaxBytes refuses input of more than n bytes, with each use of a prefab counted, and input that would take more than
// about eight times n in memory. The default is 1 GiB. It panics if n is negative.
func MaxBytes(n int64) Option {
	if n < 0 {
		world.Panicf("snapshot.MaxBytes(%d): the limit is negative; pass the most bytes to read", n)
	}
	return newOption("MaxBytes", func(set *option.Set) { set.MaxBytes = min(n, math.MaxInt-bytes.MinRead) })
}

// Labels replaces the contents of a map, once the load has succeeded, with the level's labels and the
// entities that they name. Those inside a labelled prefab are there too, as "guard/torch". It panics if the map is nil.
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

// Prefabs says where the files are that a level's "$like" names, by their paths from the root of fsys. Without it,
// [Load] and [LoadFile] refuse such a level, and [LoadFS] and [Assets] look in their own file system. It panics if fsys
// is nil.
func Prefabs(fsys fs.FS) Option {
	if fsys == nil {
		world.Panicf("snapshot.Prefabs: the file system is nil; pass an embed.FS, or os.DirFS(folder)")
	}
	return newOption("Prefabs", func(set *option.Set) { set.Prefabs = fsys })
}

// Default has a T start as a deep copy of v wherever one is read, so the fields that the file lacks are v's.
// A field of type T that the file lacks altogether is v. T may be an entity type or any other. If there is
// also a default for a type that has a T in it, v fills in that T only where it is zero, and not behind an own field.
//
// It panics if T is a pointer or any, or if v contains itself.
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
