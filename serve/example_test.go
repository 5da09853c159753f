package serve_test

import (
	"fmt"

	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/serve"
)

func Example() {
	model, err := modelio.Load("../examples/service/model.json")
	if err != nil {
		panic(err)
	}
	var out []byte

	scorer, err := serve.New(model, "filled", "cityIndex")
	if err != nil {
		panic(err)
	}
	out, err = scorer.AppendJSON(out[:0], []byte(`{"city": "Oslo", "height": 182}`))
	fmt.Println(string(out), err) // {"filled":182.0,"cityIndex":0.0} <nil>

	row, err := scorer.Score(map[string]any{"city": "Lima"})
	fmt.Println(row, err) // map[cityIndex:1 filled:170] <nil>
	// Output:
	// {"filled":182.0,"cityIndex":0.0} <nil>
	// map[cityIndex:1 filled:170] <nil>
}
