//go:build unix

package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stagecraft/stagecraft/cli"
	"github.com/stagecraft/stagecraft/internal/check"
)

func TestASignalGivesItsNumberInTheStatus(t *testing.T) {
	if line := os.Getenv("SHOP_COMMAND"); line != "" { // in the child
		os.Args = strings.Fields(line)
		cli.Main()
	}
	for signal, want := range map[syscall.Signal]int{syscall.SIGHUP: 129, syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		child := exec.CommandContext(t.Context(), check.Must(os.Executable()), "-test.run="+t.Name())
		child.Env = append(os.Environ(), "SHOP_COMMAND=shop inspect -")
		stdin := check.Must(child.StdinPipe())
		check.OK(t, child.Start())
		check.Must(stdin.Write(bytes.Repeat([]byte("1\n"), 1<<20))) // more than a pipe holds, so the child is reading
		check.OK(t, child.Process.Signal(signal))
		check.Error(t, child.Wait(), "exit status")
		check.Equal(t, child.ProcessState.ExitCode(), want)
	}
}
