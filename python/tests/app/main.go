// App is the binary that the tests of the Spark package run: the command, with functions that
// misbehave on request.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/stagecraft/stagecraft/cli"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

type everything struct {
	Small   uint8
	Large   uint64
	Counts  map[string]uint32
	Vectors []types.Vector
	Time    time.Time
}

func init() {
	fmt.Println("printed by an init")
	registry.Register("test.split", unary.New(types.Array(types.String), func(s string) []string { return strings.Split(s, ";") }))
	registry.Register("test.cores", unary.New(types.Int, func(int64) int { return runtime.GOMAXPROCS(0) }).WithoutProbes())
	registry.Register("test.obey", unary.NewErr(types.String, obey))
	registry.Register("test.everything", unary.New(types.Of[everything](), func(n int64) everything {
		return everything{255, 1<<64 - 1, map[string]uint32{"n": 1<<32 - 1}, []types.Vector{types.Dense(float64(n))}, time.Unix(n, 0)}
	}))
}

// obey does what its input says, and returns it.
func obey(order string) (string, error) {
	switch verb, path, _ := strings.Cut(order, " "); verb {
	case "print":
		fmt.Println("printed by a function")
	case "fail":
		return "", errors.New("told to fail")
	case "exit":
		os.Exit(0)
	case "die":
		return "", die()
	case "die-once":
		if os.Mkdir(path, 0o700) == nil {
			return "", die()
		}
	case "hang":
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return "", err
		}
		time.Sleep(time.Hour)
	}
	return order, nil
}

func die() error {
	self, err := os.FindProcess(os.Getpid())
	if err == nil {
		err = self.Kill()
		time.Sleep(time.Minute)
	}
	return err
}

func main() { cli.Main() }
