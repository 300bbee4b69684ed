package snapshot_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store/snapshot"
)

func TestSaveFilePicksTheFormatByName(t *testing.T) {
	dir := t.TempDir()
	for name, format := range map[string]string{"slot.sav": "binary", "slot.JSON": "JSON"} {
		path := filepath.Join(dir, name)
		require.NoError(t, snapshot.SaveFile(path, goldenWorld(t)))
		kit.Fails(t, snapshot.SaveFile(path, holding(func() {})), name, "nosave")
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, saved(t, formats[format], goldenWorld(t)), data)
	}
	kit.Fails(t, snapshot.SaveFile(dir, knowing()), "not a regular file")
	assert.ErrorIs(t, snapshot.LoadFile(filepath.Join(dir, "none"), knowing()), fs.ErrNotExist)
	assert.ErrorIs(t, snapshot.SaveFile(filepath.Join(dir, "none", "slot"), knowing()), fs.ErrNotExist)
}
