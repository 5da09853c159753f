package see_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/see"
)

func ExampleDescribe() {
	df, err := frame.New(frame.Col("town", []string{"Oslo", "Rome", "Rome", "Rome"}), frame.Col("rooms", []int{1, 2, 2, 4}))
	if err != nil {
		log.Fatal(err)
	}
	description, err := see.Describe(context.Background(), df)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(description)
	// Output:
	// 4 rows, 2 columns
	//
	// town  string  4 values  2 distinct
	//   Rome  3   75% ███████▌
	//   Oslo  1   25% ██▌
	//
	// rooms  int64  4 values  3 distinct
	//   min 1  25% 1  median 2  75% 2  max 4
	//   |▄█ ▄|  mean 2.25  sd 1.25831
}
