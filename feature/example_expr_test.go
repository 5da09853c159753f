package feature_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

var title = registry.Register("acme.title", unary.New(types.String, func(name string) string {
	before, _, _ := strings.Cut(name, ".")
	return before
}))

var isDoctor = feature.Expr.With(feature.Expression.To("acme.title(name) = 'Dr'")).WithOutputCol("doctor")
var adults = feature.SQLTransformer.With(feature.Statement.To("SELECT name, doctor FROM __THIS__ WHERE age >= 18"))

func ExampleSQLStage() {
	people, err := frame.New(
		frame.Col("name", []string{"Dr. Ode", "Miss. Ray", "Mr. Lund"}),
		frame.Col("age", []int{51, 9, 30}))
	if err != nil {
		log.Fatal(err)
	}
	out, err := pipeline.NewModel(isDoctor, adults).Transform(context.Background(), people)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Schema().Names())
	fmt.Println(frame.Values[bool](out, "doctor"))
	// Output:
	// [name doctor]
	// [true false] <nil>
}
