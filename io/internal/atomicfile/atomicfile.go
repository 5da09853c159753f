// Package atomicfile replaces a file in one step, so that a failure or a kill leaves the old one whole.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Write calls write on a temporary file beside path, syncs it and renames it to path. A replaced
// file keeps its permissions and, where the system allows, its owner and group. One that is marked
// read-only is refused, and a symbolic link keeps pointing at it. A device, a pipe or an
// inherited stream such as /dev/stdout, which cannot be replaced, is appended to.
func Write(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(followLinks(path), nil, write)
	case err != nil:
		return err
	case old.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/std") && !strings.HasPrefix(path, "/dev/fd/"):
		return replace(followLinks(path), old, write)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// followLinks returns the name that a chain of links ends at, whether or not a file has it.
// The chain must be finite.
func followLinks(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(target) {
		dir, _ := filepath.Split(path)
		target = dir + target // not cleaned: dir may hold links of its own
	}
	return followLinks(target)
}

func replace(path string, old fs.FileInfo, write func(io.Writer) error) error {
	dir, _ := filepath.Split(path)
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	if old != nil && mode&0o222 == 0 { // a rename would get around the mark
		return fmt.Errorf("write %s: %w: the file is marked read-only; make it writable, or choose another name", path, fs.ErrPermission)
	}
	tempName := dir + ".stagecraft-" + rand.Text() + ".tmp"
	temp, giveName := createUnnamed(dir+".", mode)
	if temp == nil {
		var err error
		temp, err = os.OpenFile(tempName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return named(path, err)
		}
		giveName = func(string) error { return nil }
	}
	defer func() { // both fail harmlessly after the rename
		_ = temp.Close()
		_ = os.Remove(tempName)
	}()
	if old != nil {
		copyOwner(temp, old)
		_ = temp.Chmod(mode) // restores bits that the umask took, where the file system has modes
	}
	if err := write(writer{temp, path}); err != nil {
		return err
	}
	if err := cmp.Or(temp.Sync(), giveName(tempName), temp.Close()); err != nil {
		return named(path, err)
	}
	if err := os.Rename(tempName, path); err != nil {
		return named(path, err)
	}
	return syncDir(dir + ".")
}

// writer reports failures under the name that the user gave.
type writer struct {
	temp *os.File
	path string
}

func (w writer) Write(data []byte) (int, error) {
	n, err := w.temp.Write(data)
	if err != nil {
		return n, named(w.path, err)
	}
	return n, nil
}

// named replaces the temporary name in an error of package os.
func named(path string, err error) error {
	return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" { // has no way to sync a directory
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
