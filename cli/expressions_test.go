package cli_test

import (
	"fmt"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

func TestAStatementChoosesTheCellsThatAreCopied(t *testing.T) {
	const csv, jsonl = "x,id,z\n1,007,2.50\n0,008,1.0\n", `{"x":1,"id":"a","z":2.50}` + "\n"
	for _, c := range []struct{ items, served, want string }{
		{"z, x + 1 AS y, id", csv, "z,y,id\n2.50,2,007\n"},
		{"x AS z, z AS x", csv, "z,x\n1,2.5\n"},
		{"* EXCEPT (x), x * 0.50 AS x", csv, "id,z,x\n007,2.50,0.50\n"},
		{"*, -x AS y", jsonl, `{"x":1,"id":"a","z":2.50,"y":-1}` + "\n"},
		{"x, -x AS y", jsonl, `{"x":1,"y":-1}` + "\n"},
		{"z, -x AS y", jsonl, `{"z":2.50,"y":-1}` + "\n"},
		{"* EXCEPT (id), -x AS y", jsonl, `{"x":1,"z":2.50,"y":-1}` + "\n"},
	} {
		t.Run(c.items, func(t *testing.T) {
			fitOn(t, fmt.Sprintf(`{"kind": "SQLTransformer", "params": {"statement": "SELECT %s FROM __THIS__ WHERE x > 0"}}`, c.items), c.served, "")
			put(t, "served", c.served)
			_, stdout, stderr := run(t.Context(), nil, "transform model.json served -o -"+from(c.served))
			check.Equal(t, stdout, c.want)
			t.Log(stderr)
		})
	}
}
