package atomicfile

import (
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file in dir that vanishes if the process is killed, and a function that
// gives it a name. It returns nil where the system cannot.
func createUnnamed(dir string, mode fs.FileMode) (*os.File, func(name string) error) {
	file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, mode)
	if err != nil {
		return nil, nil
	}
	handle := "/proc/self/fd/" + strconv.Itoa(int(file.Fd()))
	if _, err := os.Stat(handle); err != nil {
		_ = file.Close() // nothing was written
		return nil, nil
	}
	return file, func(name string) error {
		return os.NewSyscallError("linkat", unix.Linkat(unix.AT_FDCWD, handle, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW))
	}
}
