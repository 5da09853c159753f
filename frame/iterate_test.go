package frame_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
)

type Person struct {
	Name string
	Age  int
}

func ExampleFrame_Filter() {
	df, _ := frame.FromStructs([]Person{{"Ada", 36}, {"Kim", 9}, {"Lou", 18}})
	adults, err := df.Filter(func(p Person) bool { return p.Age >= 18 })
	if err != nil {
		panic(err)
	}
	for person, err := range adults.Rows[Person]() {
		fmt.Println(person, err)
	}
	// Output:
	// {Ada 36} <nil>
	// {Lou 18} <nil>
}

type numbered struct {
	N    int
	Tags []string
}

// counted yields n rows that share one slice, as a decoder's might.
func counted(n int) frame.Source {
	return check.Must(frame.FromSeq(func(yield func(numbered) bool) {
		tags := make([]string, 1)
		for i := range n {
			tags[0] = fmt.Sprint(i)
			if !yield(numbered{i, tags}) {
				return
			}
		}
	}))
}

func TestSequencesStreamInAndOut(t *testing.T) {
	var rows []numbered
	for row, err := range frame.ScanRows[numbered](t.Context(), counted(1<<60)) {
		check.OK(t, err)
		rows = append(rows, row)
		if len(rows) == 10_000 {
			break
		}
	}
	check.Equal(t, []numbered{rows[0], rows[4096], rows[9999]}, []numbered{{0, []string{"0"}}, {4096, []string{"4096"}}, {9999, []string{"9999"}}})
}

func TestRowsEndAtTheRowAtFault(t *testing.T) {
	var got []string
	for row, err := range check.Must(frame.New(frame.Col("n", []*int{new(1), nil, new(3)}))).Rows[struct{ N int }]() {
		got = append(got, fmt.Sprint(row.N, err))
	}
	check.Equal(t, got, []string{"1 <nil>", `0 row 2: column "N": a null does not fit int; use *int`})
}

func TestASplitDoesNotDependOnBatches(t *testing.T) {
	numbers := func(source frame.Source) []int {
		return check.Must(frame.Values[int](check.Must(frame.Collect(t.Context(), source)), "N"))
	}
	all := numbers(counted(10_000))
	whole := check.Must(frame.New(frame.Col("N", all)))
	train, test, err := whole.Split(0.2, 7)
	check.OK(t, err)
	streamedTrain, streamedTest, err := frame.SplitSource(counted(10_000), 0.2, 7)
	check.OK(t, err)
	check.Equal(t, numbers(streamedTrain), numbers(train))
	check.Equal(t, numbers(streamedTest), numbers(test))
	check.Equal(t, slices.Sorted(slices.Values(append(numbers(train), numbers(test)...))), all)
	if test.Len() < 1900 || test.Len() > 2100 {
		t.Errorf("the test side has %d rows, want about 2000", test.Len())
	}

	_, other, _ := whole.Split(0.2, 8)
	check.Equal(t, slices.Equal(numbers(other), numbers(test)), false)
	_, _, err = whole.Split(20, 7)
	check.Error(t, err, "from 0 to 1")
}

func TestAColumnCopiesItsValuesAtOnce(t *testing.T) {
	buffer := []int{1, 2}
	first := frame.Col("a", buffer)
	buffer[0] = 9
	df := check.Must(frame.New(first, frame.Col("b", buffer)))
	check.Equal(t, check.Must(frame.Structs[struct{ A, B int }](df)), []struct{ A, B int }{{1, 9}, {2, 2}})
}
