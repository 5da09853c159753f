// Training is the command for a model that is trained in Python and served in Go. From a checkout:
//
//	go build -o app ./examples/training
//	python examples/training/train.py ./app wine.json
//	./app serve wine.json --select prediction
package main

import (
	"github.com/stagecraft/stagecraft/cli"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

type phenols struct {
	Flavanoids float64 `col:"flavanoids"`
	Total      float64 `col:"total_phenols"`
}

var _ = registry.Register("wine.flavanoidShare", unary.New(types.Double, func(p phenols) float64 {
	return p.Flavanoids / p.Total
}))

func main() { cli.Main() }
