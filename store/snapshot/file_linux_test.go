package snapshot_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store/snapshot"
)

// TestSaverProcess is the program that the tests below starve of space, or kill.
func TestSaverProcess(t *testing.T) {
	path := os.Getenv("SAVER_PATH")
	if path == "" {
		return
	}
	w := knowing()
	kit.SpawnMany(w, 20_000, named("new"))
	if os.Getenv("SAVER_DISK") == "full" {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 50_000, Max: 50_000}))
		require.ErrorIs(t, snapshot.SaveFile(path, w), syscall.EFBIG)
		return
	}
	fmt.Println("saving")
	for range 10_000 {
		require.NoError(t, snapshot.SaveFile(path, w))
	}
}

func saver(t *testing.T, disk string) (cmd *exec.Cmd, path string) {
	path = filepath.Join(t.TempDir(), "slot")
	require.NoError(t, snapshot.SaveFile(path, goldenWorld(t)))
	cmd = exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSaverProcess$")
	cmd.Env = append(os.Environ(), "SAVER_PATH="+path, "SAVER_DISK="+disk)
	return cmd, path
}

func TestFullDiskLeavesTheOldSave(t *testing.T) {
	cmd, path := saver(t, "full")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	w := knowing()
	require.NoError(t, snapshot.LoadFile(path, w))
	assert.Equal(t, 4, w.Len())
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestKillLeavesTheOldSaveOrTheNew(t *testing.T) {
	for delay := range 12 {
		cmd, path := saver(t, "")
		out, err := cmd.StdoutPipe()
		require.NoError(t, errors.Join(err, cmd.Start()))
		require.True(t, bufio.NewScanner(out).Scan())
		time.Sleep(time.Duration(delay) * 1300 * time.Microsecond)
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		w := knowing()
		require.NoError(t, snapshot.LoadFile(path, w))
		assert.Contains(t, []int{4, 20_000}, w.Len())
	}
}

func TestSaveFileKeepsLinksAndPermissions(t *testing.T) {
	_, path := saver(t, "")
	link := path + ".link"
	require.NoError(t, errors.Join(os.Chmod(path, 0o600), os.Symlink(path, link), snapshot.SaveFile(link, knowing())))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	assert.Less(t, info.Size(), int64(50))
}

func TestSaveFileFollowsLinksAsWriteFileDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(
		os.MkdirAll("far/inner", 0o755), os.Mkdir("far/s", 0o755), os.Symlink("far/inner", "link"),
		os.Symlink("../s/later.sav", "far/inner/dangling"), os.Symlink("link/dangling", "chain"), os.Symlink("loop", "loop"),
	))
	for path, lands := range map[string]string{"chain": "far/s/later.sav", "link/../s/n.sav": "far/s/n.sav"} {
		require.NoError(t, snapshot.SaveFile(path, knowing()))
		assert.NoError(t, snapshot.LoadFile(lands, knowing()))
	}
	for _, link := range []string{"chain", "far/inner/dangling"} {
		_, err := os.Readlink(link)
		assert.NoError(t, err, "%s is still a link", link)
	}
	assert.ErrorIs(t, snapshot.SaveFile("loop", knowing()), syscall.ELOOP)
}

func TestSaveFileLeavesAReadOnlyFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(os.Chmod(".", 0o777), os.WriteFile("kept.sav", []byte("kept"), 0o444)))
	if os.Geteuid() == 0 { // who may write any file
		require.NoError(t, syscall.Seteuid(65534))
		defer func() { require.NoError(t, syscall.Seteuid(0)) }()
	}
	assert.ErrorIs(t, snapshot.SaveFile("kept.sav", knowing()), fs.ErrPermission)
	assert.NoError(t, snapshot.SaveFile("other.sav", knowing()))
	kept, _ := os.ReadFile("kept.sav")
	assert.Equal(t, "kept", string(kept))
}

func TestSaveFileKeepsTheOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.sav")
	require.NoError(t, snapshot.SaveFile(path, knowing()))
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("only root may give a file away")
	}
	require.NoError(t, snapshot.SaveFile(path, knowing()))
	var stat syscall.Stat_t
	require.NoError(t, syscall.Stat(path, &stat))
	assert.Equal(t, []uint32{1234, 5678}, []uint32{stat.Uid, stat.Gid})
}
