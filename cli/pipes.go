package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync/atomic"
)

// A lazyPipe reads stdin or a named pipe. It opens the pipe at the first read, since that waits for
// a writer, and readers know how to give up waiting.
type lazyPipe struct {
	path  string
	stdin io.Reader
	file  atomic.Pointer[os.File]
}

func (p *lazyPipe) Read(data []byte) (int, error) {
	if p.path == standardStream {
		return p.stdin.Read(data)
	}
	if p.file.Load() == nil {
		file, err := os.Open(p.path)
		if err != nil {
			return 0, err
		}
		p.file.Store(file)
	}
	return p.file.Load().Read(data)
}

func (p *lazyPipe) close() {
	if file := p.file.Load(); file != nil {
		_ = file.Close() // it was only read
	}
}

// spool copies a pipe to a temporary file, for a fit, which reads it more than once, or for a format
// that cannot be read from its start.
func spool(ctx context.Context, pipe io.Reader) (string, error) {
	temp, err := os.CreateTemp("", "stagecraft-input-")
	if err != nil {
		return "", err
	}
	copied := make(chan error, 1)
	go func() { // a read cannot be interrupted
		_, err := io.Copy(temp, pipe)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err := errors.Join(err, temp.Close()); err != nil {
		return "", errors.Join(err, os.Remove(temp.Name()))
	}
	return temp.Name(), nil
}

func displayName(path string) string {
	if path == standardStream {
		return "stdin"
	}
	return path
}

// renamed is an error about a temporary file, worded for what the user named.
type renamed struct {
	error
	temporary, name string
}

func (r renamed) Error() string { return strings.ReplaceAll(r.error.Error(), r.temporary, r.name) }
func (r renamed) Unwrap() error { return r.error }
