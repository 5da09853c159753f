package colbuf_test

import (
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func TestStringsOfAnyLengthAreCopiedWhole(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	var want []string
	for n := range len(letters) {
		want = append(want, letters[:n], letters[n:])
	}
	c, codec := colbuf.New(types.String), check.Must(colbuf.NewCodec[string](types.String))
	for range 2 { // while the column grows, and once it has room
		c.Reset()
		check.OK(t, codec.AppendAll(c, want))
		got := make([]string, c.Len())
		check.Must(codec.ReadAll(c, 0, got, nil))
		check.Equal(t, got, want)
	}
	c.AppendNull()
	check.Error(t, check.Err(codec.ReadAll(c, 1, make([]string, len(want)), nil)), "a null does not fit string")
}
