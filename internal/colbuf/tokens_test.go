package colbuf_test

import (
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

func TestAppendSplit(t *testing.T) {
	c, want := colbuf.New(types.String), []string(nil)
	for _, text := range []string{"", ";a;;é;", strings.Repeat(";", 600), strings.Repeat("long", 200) + ";b"} {
		c.AppendSplit([]byte(text), &colbuf.Separators{';': 1})
		want = append(want, strings.Split(text, ";")...)
	}
	got := make([]string, c.Len())
	for i := range got {
		got[i] = c.LentText(i)
	}
	check.Equal(t, got, want)
}

func TestAppendTexts(t *testing.T) {
	from, to := colbuf.New(types.String), colbuf.New(types.String)
	long := strings.Repeat("long", 5)
	from.AppendText("a")
	from.AppendNull()
	from.AppendText(long)
	from.AppendText("end")
	to.AppendTexts(from, []int{2, 2, 2})
	to.AppendTexts(from, []int{0, 3, 1, 0})
	var got []string
	for i := range to.Len() {
		got = append(got, string(to.AppendFormat(nil, i, 100)))
	}
	check.Equal(t, got, []string{long, long, long, "a", "end", "NULL", "a"})
}
