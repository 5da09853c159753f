package csvio_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/modelio"
)

func ExampleEncode() {
	df, err := frame.New(
		frame.Col("note", []*string{new("a, b"), new(""), nil}),
		frame.Col("sizes", [][]int64{{1, 2}, {3}, {}}))
	if err != nil {
		log.Fatal(err)
	}
	if err := csvio.Encode(context.Background(), os.Stdout, df); err != nil {
		log.Fatal(err)
	}
	// Output:
	// note,sizes
	// "a, b","[1,2]"
	// "",[3]
	// ,[]
}

func ExampleDecode() {
	text := "Orders\n\nzip;price;day\n00417;1.234,50;31.01.2024\n10115;NA;01.02.2024\n"
	df, err := csvio.Decode(context.Background(), strings.NewReader(text))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(df.Schema())
	fmt.Print(df)
	// Output:
	// zip: string
	// price: double
	// day: date
	// +-----+------+----------+
	// |zip  |price |day       |
	// +-----+------+----------+
	// |00417|1234.5|2024-01-31|
	// |10115|NULL  |2024-02-01|
	// +-----+------+----------+
}

// A file of any size streams through a model in bounded memory.
func ExampleOpen() {
	ctx := context.Background()
	model, err := modelio.Load("model.json")
	if err != nil {
		log.Fatal(err)
	}
	rows, err := csvio.Open(ctx, "orders.csv.gz", csvio.ForModel(model), csvio.ForCopying())
	if err != nil {
		log.Fatal(err)
	}
	scored, err := model.Stream(rows)
	if err != nil {
		log.Fatal(err)
	}
	if err := csvio.Write(ctx, "scored.csv", scored); err != nil {
		log.Fatal(err)
	}
}
