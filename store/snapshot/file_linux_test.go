package snapshot_test

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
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

const aclAttribute = "system.posix_acl_access"

// acl returns a list that gives read and write to the owner and to one more user.
func acl(user uint32, group, others uint16) []byte {
	type entry struct {
		Tag, Permissions uint16
		ID               uint32
	}
	const nobody = math.MaxUint32
	entries := []entry{{0x01, 6, nobody}, {0x02, 6, user}, {0x04, group, nobody}, {0x10, 6, nobody}, {0x20, others, nobody}}
	list, err := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, entries)
	must(err)
	return list
}

func accessTo(t *testing.T, path string) (fs.FileMode, []byte) {
	info, err := os.Stat(path)
	require.NoError(t, err)
	list := make([]byte, 100)
	n, _ := syscall.Getxattr(path, aclAttribute, list)
	return info.Mode(), list[:max(0, n)]
}

func TestSaveFileKeepsAnACLAndTakesNoneFromTheFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(os.WriteFile("shared", nil, 0o600), os.WriteFile("plain", nil, 0o640)))
	if syscall.Setxattr("shared", aclAttribute, acl(1234, 0, 0), 0) != nil {
		t.Skip("this file system has no ACLs")
	}
	require.NoError(t, syscall.Setxattr(".", "system.posix_acl_default", acl(5678, 6, 4), 0))
	for _, name := range []string{"shared", "plain"} {
		wantMode, wantList := accessTo(t, name)
		require.NoError(t, snapshot.SaveFile(name, knowing()))
		mode, list := accessTo(t, name)
		assert.Equal(t, wantMode, mode, name)
		assert.Equal(t, wantList, list, name)
	}
}

func TestSaveFileWidensNothingWhenItCannotKeepTheGroup(t *testing.T) {
	const player, otherGroup = 65534, 5678
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(os.Chmod(".", 0o777), os.WriteFile("shared", nil, 0o600), os.WriteFile("plain", nil, 0o600)))
	err := errors.Join(
		os.Chown("plain", player, otherGroup), os.Chmod("plain", 0o664),
		os.Chown("shared", 0, otherGroup), syscall.Setxattr("shared", aclAttribute, acl(player, 6, 4), 0),
	)
	if err != nil {
		t.Skip("this needs root, and a file system with ACLs")
	}
	require.NoError(t, syscall.Seteuid(player))
	defer func() { require.NoError(t, syscall.Seteuid(0)) }()
	require.NoError(t, errors.Join(snapshot.SaveFile("plain", knowing()), snapshot.SaveFile("shared", knowing())))
	mode, _ := accessTo(t, "plain")
	assert.Equal(t, fs.FileMode(0o644), mode)
	_, list := accessTo(t, "shared")
	assert.Equal(t, acl(player, 4, 4), list)
}
