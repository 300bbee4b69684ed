package snapshot_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// readers has every way to read a save.
func readers(t *testing.T, data []byte, options ...snapshot.Option) map[string]error {
	path := filepath.Join(t.TempDir(), "slot")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	_, peeked := snapshot.Peek[holder[fuseV2]](bytes.NewReader(data), options...)
	return map[string]error{
		"Load":     snapshot.Load(bytes.NewReader(data), holding(fuseV2{}), options...),
		"LoadFile": snapshot.LoadFile(path, holding(fuseV2{}), options...),
		"LoadFS":   snapshot.LoadFS(os.DirFS(filepath.Dir(path)), "slot", holding(fuseV2{}), options...),
		"Peek":     peeked,
	}
}

func classesOf(err error) (classes []error) {
	for _, class := range []error{snapshot.ErrDamaged, snapshot.ErrNewer, snapshot.ErrTooLarge} {
		if errors.Is(err, class) {
			classes = append(classes, class)
		}
	}
	return classes
}

func TestEveryReaderSaysWhyASlotDoesNotOpen(t *testing.T) {
	eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
		check := func(want error, data []byte, options ...snapshot.Option) {
			t.Helper()
			for reader, err := range readers(t, data, options...) {
				require.Error(t, err, reader)
				assert.Equal(t, slices.DeleteFunc([]error{want}, func(e error) bool { return e == nil }), append([]error{}, classesOf(err)...), "%v", err)
			}
		}
		whole := bytes.TrimSpace(saved(t, save, holding(fuseV2{})))
		for n := range whole {
			check(snapshot.ErrDamaged, whole[:n])
		}
		check(snapshot.ErrDamaged, make([]byte, len(whole)))
		check(snapshot.ErrDamaged, []byte(`{"name": "a package"}`))
		check(snapshot.ErrTooLarge, whole, snapshot.MaxBytes(20))
		check(snapshot.ErrNewer, saved(t, save, holding(Fuse{})))
		check(snapshot.ErrNewer, []byte(strings.NewReplacer(`"version": 4`, `"version": 5`, "\x1a\n\x04", "\x1a\n\x05").Replace(string(whole))))
		check(nil, saved(t, save, holding(fuseV1{}))) // which lacks only a migration
	})
}

func TestApplySaysWhyToo(t *testing.T) {
	whole := diff(t, nil, captured(t, holding(Fuse{})))
	apply := func(data []byte, options ...snapshot.Option) []error {
		return classesOf(snapshot.Apply(bytes.NewReader(data), holding(fuseV2{}), options...))
	}
	assert.Equal(t, []error{snapshot.ErrDamaged}, apply(whole[:30]))
	assert.Equal(t, []error{snapshot.ErrNewer}, apply(whole))
	assert.Equal(t, []error{snapshot.ErrTooLarge}, apply(whole, snapshot.MaxBytes(30)))
	assert.Empty(t, apply(nil), "the end of a recording is no damage")
}

func TestAFlippedBitInABinarySaveIsAlwaysOneOfTheThree(t *testing.T) {
	whole := saved(t, snapshot.Save, holding(fuseV2{}))
	for bit := range 8 * len(whole) {
		flipped := bytes.Clone(whole)
		flipped[bit/8] ^= 1 << (bit % 8)
		err := snapshot.Load(bytes.NewReader(flipped), holding(fuseV2{}))
		assert.Len(t, classesOf(err), 1, "%v", err)
	}
}
