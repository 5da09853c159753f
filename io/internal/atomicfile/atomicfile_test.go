//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

func text(content string, then error) func(io.Writer) error {
	return func(w io.Writer) error { return errors.Join(check.Err(io.WriteString(w, content)), then) }
}

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	check.OK(t, Write(path, text("old", nil)))
	check.Error(t, Write(path, text("half", errors.New("full"))), "full")
	check.Equal(t, string(check.Must(os.ReadFile(path))), "old")
	check.Equal(t, len(check.Must(os.ReadDir(dir))), 1)
	check.Error(t, Write(filepath.Join(dir, "absent", "out"), text("", nil)), "absent/out: no such file")
	check.Error(t, Write(dir, text("", nil)), "is a directory")
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	check.OK(t, os.Symlink("target", link))
	check.OK(t, Write(link, text("old", nil)))
	check.OK(t, os.Chmod(target, 0o600))
	check.OK(t, Write(link, text("new", nil)))
	check.Equal(t, string(check.Must(os.ReadFile(target))), "new")
	check.Equal(t, check.Must(os.Stat(target)).Mode(), 0o600)
}

func TestAnInheritedStreamKeepsWhatItHas(t *testing.T) {
	log := check.Must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	check.Must(log.WriteString("old "))
	check.OK(t, Write(fmt.Sprint("/dev/fd/", log.Fd()), text("new", nil)))
	check.Equal(t, string(check.Must(os.ReadFile(log.Name()))), "old new")
}

func TestAReadOnlyFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	check.OK(t, os.WriteFile(path, []byte("old"), 0o400))
	check.Error(t, Write(path, text("new", nil)), "marked read-only")
	check.Equal(t, string(check.Must(os.ReadFile(path))), "old")
}

func TestOwnerAndGroupAreKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	check.OK(t, Write(path, text("old", nil)))
	owner, group := os.Getuid(), slices.Max(append(check.Must(os.Getgroups()), os.Getgid()))
	if owner == 0 {
		owner, group = 1234, 5678
	}
	if group == os.Getgid() || os.Chown(path, owner, group) != nil {
		t.Skip("this user cannot give a file another owner or group")
	}
	check.OK(t, Write(path, text("new", nil)))
	now := check.Must(os.Stat(path)).Sys().(*syscall.Stat_t)
	check.Equal(t, []int{int(now.Uid), int(now.Gid)}, []int{owner, group})
}
