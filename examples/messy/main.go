// Messy turns a table of invented homes for sale, as people typed it, into features. It mixes stock
// stages with the six of its own in transforms.go.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"strings"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/pipeline"
)

//go:embed listings.csv
var listings string

var cleaning = pipeline.New(
	feature.DropColumns.WithInputCol("owner"),

	// A listing without a price is dropped. One without a size is kept, and the size is imputed.
	kroner.WithInputCol("price").WithOutputCol("price").WithHandleInvalid("skip"),
	squareMetres.WithInputCol("size").WithOutputCol("size").WithHandleInvalid("keep"),
	capOutliers.WithInputCols("price", "size").WithOutputCols("{}"),
	feature.Imputer.WithInputCols("size", "floor").WithOutputCols("size", "floor"),
	centre.WithInputCols("size", "floor").WithOutputCols("{}"),
	feature.Round.WithInputCols("size", "floor").WithOutputCols("{}").With(feature.Digits.To(1)),

	feature.Trim.WithInputCol("town").WithOutputCol("town"),
	feature.FoldAccents.WithInputCol("town").WithOutputCol("town"),
	feature.LowerCase.WithInputCol("town").WithOutputCol("town"),
	feature.ImputeMode.WithInputCol("town").WithOutputCol("town"),
	feature.GroupRare.WithInputCol("town").WithOutputCol("town").With(feature.MinLabelCount.To(2)),
	feature.StringIndexer.WithInputCol("town").WithOutputCol("townIndex"),

	rooms.WithInputCol("layout").WithOutputCols("beds", "baths"),
	season.WithInputCol("listed").WithOutputCol("season"),
	feature.Round.WithInputCol("season").WithOutputCol("season").With(feature.Digits.To(2)),
	feature.VectorAssembler.WithInputCols("townIndex", "size", "floor", "beds", "baths", "season").WithOutputCol("features"),
)

func main() {
	ctx := context.Background()
	df, err := csvio.Decode(ctx, strings.NewReader(listings), csvio.ForFit(cleaning))
	if err != nil {
		log.Fatal(err)
	}
	model, err := cleaning.Fit(ctx, df)
	if err != nil {
		log.Fatal(err)
	}
	out, err := model.Transform(ctx, df, pipeline.Select("features", "id", "town", "price"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Schema().Field(0).SlotNames())
	fmt.Print(out)
}
