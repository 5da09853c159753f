package unary_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/big"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

type status int

var statuses = []string{"open", "paid"}

func (s status) MarshalText() ([]byte, error) { return []byte(statuses[s]), nil }

func (s *status) UnmarshalText(text []byte) error {
	*s = status(slices.Index(statuses, string(text)))
	if *s < 0 {
		return fmt.Errorf("no status is %q", text)
	}
	return nil
}

type Audit struct {
	ID   int // hidden by the order's
	User string
}

type order struct {
	ID     uuid.UUID
	Status status
	Note   sql.NullString
	Due    sql.Null[time.Time] `coltype:"date"`
	Total  *big.Int
	Wait   time.Duration
	Size   [2]float64
	Hash   [2]byte
	Extra  json.RawMessage
	netip.Addr
	*Audit
}

var orders = []order{
	{
		uuid.Max, 1, sql.NullString{Valid: true}, sql.Null[time.Time]{V: time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC), Valid: true},
		big.NewInt(-12), 90 * time.Minute, [2]float64{1, 2}, [2]byte{3, 4}, json.RawMessage(`{"a":1}`),
		netip.MustParseAddr("192.0.2.1"), &Audit{User: "ann"},
	},
	{},
}

func TestGoTypesKeepTheirMeaning(t *testing.T) {
	df := check.Must(frame.FromStructs(orders))
	check.Equal(t, df.Table(2, 20, 12), `+------------+------+----+----------+-----+-------+----------+-------+-------+---------+----+
|ID          |Status|Note|Due       |Total|Wait   |Size      |Hash   |Extra  |Addr     |User|
+------------+------+----+----------+-----+-------+----------+-------+-------+---------+----+
|ffffffff-...|paid  |    |2025-03-01|-12  |1h30m0s|[1.0, 2.0]|[03 04]|{"a":1}|192.0.2.1|ann |
|00000000-...|open  |NULL|NULL      |NULL |0s     |[0.0, 0.0]|[00 00]|NULL   |         |NULL|
+------------+------+----+----------+-----+-------+----------+-------+-------+---------+----+
`)
	same := unary.New(types.Of[order](), func(o order) order { return o }).WithOutputCol("order")
	model := check.Must(pipeline.New(same).Fit(t.Context(), df))
	type withNulls struct{ Order *order }
	f := check.Must(pipeline.NewRowFunc[order, withNulls](model))
	fromFrame := check.Must(frame.Structs[withNulls](check.Must(model.Transform(t.Context(), df))))
	for i, want := range orders {
		var fromRow withNulls
		check.OK(t, f.Apply(&want, &fromRow))
		if !reflect.DeepEqual(fromRow.Order, &want) || !reflect.DeepEqual(fromFrame[i].Order, &want) {
			t.Errorf("%+v came back as %+v by row and %+v by frame", want, fromRow.Order, fromFrame[i].Order)
		}
	}
}

func TestFunctionsOfGoTypes(t *testing.T) {
	gives(t, unary.New(types.Bool, func(s sql.NullString) bool { return s.Valid }), []*string{nil, new("")}, []bool{false, true})
	gives(t, unary.New(types.Of[sql.NullInt64](), func(n int64) sql.NullInt64 { return sql.NullInt64{Int64: n, Valid: n > 1} }),
		[]int{1, 2}, []*int{nil, new(2)})
	gives(t, unary.New(types.Double, time.Duration.Hours), []time.Duration{time.Hour, 90 * time.Minute}, []float64{1, 1.5})
	isPaid := unary.New(types.Bool, func(s status) bool { return s == 1 })
	gives(t, isPaid.WithHandleInvalid("keep"), []string{"paid", "lost", "open"}, []*bool{new(true), nil, new(false)})
	check.Error(t, fails(t, isPaid, []string{"paid", "lost"}), "row 2", `no status is "lost"`)
	check.Error(t, fails(t, unary.New(types.Double, time.Duration.Hours), []int64{1}), "is int64, want duration")
	check.Error(t, fails(t, unary.New(types.Int, func([2]int) int { return 0 }), [][]int{{1}}), "1 elements do not fit [2]int")
}

func TestAValueThatWouldLoseDataIsRefused(t *testing.T) {
	type money struct {
		Currency string
		units    int64
	}
	const want = "field units of unary_test.money is not exported, so its value would be lost; export it"
	check.Error(t, fails(t, unary.New(types.Of[money](), func(n int64) money { return money{"EUR", n} }), []int{1}), want)
	check.Error(t, check.Err(frame.New(frame.Col("m", [][]money{}))), want)
	check.Error(t, check.Err(frame.FromStructs([]struct{ Price money }{})), want)
}

func TestAFieldThatIsNotNeededNeverBlocksARow(t *testing.T) {
	type request struct {
		Status status
		Done   chan bool
		Next   *request
		Other  status // has no text
	}
	upper := unary.New(types.String, strings.ToUpper).WithOutputCol("loud")
	model := check.Must(pipeline.New(upper.WithInputCol("status")).Fit(t.Context(), check.Must(frame.New(frame.Col("status", statuses)))))
	var result struct{ Loud string }
	check.OK(t, check.Must(pipeline.NewRowFunc[request, struct{ Loud string }](model)).Apply(&request{Status: 1, Other: 7}, &result))
	check.Equal(t, result.Loud, "PAID")
	check.Error(t, check.Err(pipeline.NewRowFunc[request, struct{ Loud string }](pipeline.NewModel(upper.WithInputCol("done")))),
		`column "Done": the Go type chan bool has no column type`)
}
