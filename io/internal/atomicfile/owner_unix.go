//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives file the group and the owner of old, each if the system allows it: most users
// may choose among their groups, but only root may give a file away.
func copyOwner(file *os.File, old fs.FileInfo) {
	const unchanged = -1
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(unchanged, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), unchanged)
	}
}
