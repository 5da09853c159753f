package cli

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"time"
)

// A watch notices that a model's file or directory has changed. It polls, because that also sees
// a swapped symbolic link, as Kubernetes makes, and a network file system.
type watch struct {
	path   string
	loaded stamp
}

// newWatch must be called before the first load, so that no change falls between the two.
func newWatch(path string) *watch { return &watch{path, stampOf(path)} }

// run calls reload after each change, until ctx ends. It waits until the writer has paused. A file
// that keeps changing is loaded anyway, since half of one is refused; half a directory may not be.
func (w *watch) run(ctx context.Context, reload func()) {
	const interval, mostWaits = 200 * time.Millisecond, 3
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	last, waits := w.loaded, 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := stampOf(w.path)
		isSettled := now.equal(last)
		last = now
		switch {
		case now.equal(w.loaded):
			waits = 0
		case isSettled || waits >= mostWaits && len(now) == 1:
			w.loaded = now
			waits = 0
			reload()
		default:
			waits++
		}
	}
}

// A stamp is what the file system says of a file, or of a directory and all in it. It is empty if
// the path leads nowhere.
type stamp []fs.FileInfo

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if !info.IsDir() {
		return stamp{info}
	}
	s := stamp{info}
	directory := os.DirFS(path)
	_ = fs.WalkDir(directory, ".", func(name string, _ fs.DirEntry, _ error) error { // a load reports what cannot be read
		if info, err := fs.Stat(directory, name); err == nil {
			s = append(s, info)
		}
		return nil
	})
	return s
}

func (s stamp) equal(other stamp) bool {
	return slices.EqualFunc(s, other, func(a, b fs.FileInfo) bool {
		return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
	})
}
