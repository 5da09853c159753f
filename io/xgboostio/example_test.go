package xgboostio_test

import (
	"log"

	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/io/xgboostio"
	"github.com/stagecraft/stagecraft/predict"
)

func Example() {
	features, err := modelio.Load("model.json")
	if err != nil {
		log.Fatal(err)
	}
	booster, err := xgboostio.Load("booster.ubj", xgboostio.Dense())
	if err != nil {
		log.Fatal(err)
	}
	whole, err := predict.Append(features, booster.With(predict.ClassLabels.To([]string{"stays", "leaves"})))
	if err != nil {
		log.Fatal(err)
	}
	if err := modelio.Save("full.json", whole); err != nil {
		log.Fatal(err)
	}
}
