package jsonx_test

import (
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/jsonx"
)

// roundTrip returns value as loading would give it, and checks its JSON.
func roundTrip[T any](t *testing.T, value T, want string) (back T) {
	t.Helper()
	check.OK(t, jsonx.CheckRoundTrip(value))
	data := check.Must(jsonx.MarshalState(value))
	check.Equal(t, string(data), want)
	check.OK(t, jsonx.Unmarshal(data, &back))
	return back
}

func comesBack[T any](t *testing.T, value T, want string) {
	t.Helper()
	if back := roundTrip(t, value, want); !reflect.DeepEqual(back, value) {
		t.Errorf("%#v came back as %#v", value, back)
	}
}

type celsius float64

type cell struct{ Row, Column int }

func TestOrdinaryStateComesBack(t *testing.T) {
	comesBack(t, map[string]any{"n": 3, "x": 3.0, "id": int64(1<<53 + 1), "list": []any{uint8(1), "a", nil}},
		`{"id":{"$type":"int64","value":9007199254740993},"list":[{"$type":"uint8","value":1},"a",null],"n":{"$type":"int","value":3},"x":3}`)
	comesBack[any](t, map[string][]int{"a": {1}}, `{"$type":"map[string][]int","value":{"a":[1]}}`)
	comesBack[any](t, map[string]any{"$type": "int", "value": 1.0}, `{"$type":"map[string]interface {}","value":{"$type":"int","value":1}}`)
	comesBack[any](t, math.Inf(1), `{"$type":"float64","value":"Infinity"}`)
	comesBack(t, map[float64]bool{0.5: true, math.Inf(-1): false}, `[["-Infinity",false],[0.5,true]]`)
	comesBack(t, map[bool]map[[2]string]int{true: {{"a", "b"}: 1}}, `[[true,[[["a","b"],1]]]]`)
	comesBack(t, map[cell][]int{{1, 2}: nil, {0, 3}: {}}, `[[{"Row":0,"Column":3},[]],[{"Row":1,"Column":2},null]]`)
	comesBack(t, map[time.Duration]netip.Addr{time.Hour: netip.MustParseAddr("192.0.2.1")}, `{"1h0m0s":"192.0.2.1"}`)
	comesBack(t, struct{ N *big.Int }{big.NewInt(7)}, `{"N":7}`)
	comesBack(t, json.RawMessage(`{"a":1}`), `{"a":1}`)
	check.Equal(t, math.IsNaN(float64(roundTrip(t, []celsius{celsius(math.NaN())}, `["NaN"]`)[0])), true)
}

func TestATimeKeepsItsZone(t *testing.T) {
	winter := time.Date(2025, 1, 15, 9, 0, 0, 0, check.Must(time.LoadLocation("Europe/Paris")))
	back := roundTrip(t, winter, `"2025-01-15T09:00:00+01:00[Europe/Paris]"`)
	check.Equal(t, back.AddDate(0, 6, 0).Format(time.RFC3339), "2025-07-15T09:00:00+02:00")
	fixed := roundTrip(t, winter.In(time.FixedZone("CET", 3600)), `"2025-01-15T09:00:00+01:00[=CET]"`)
	check.Equal(t, fixed.AddDate(0, 6, 0).Format(time.RFC3339), "2025-07-15T09:00:00+01:00")
	comesBack(t, winter.UTC(), `"2025-01-15T08:00:00Z"`)
}

func TestWhatWouldChangeIsRefusedByName(t *testing.T) {
	type stamped struct {
		time.Time // its MarshalJSON is promoted
		Count     int
	}
	check.Error(t, jsonx.CheckRoundTrip(struct{ Last stamped }{stamped{Count: 2}}), "at /Last/Count: 2 would come back as 0")
	check.Error(t, jsonx.CheckRoundTrip(struct{ Labels []string }{[]string{"\xff"}}), "invalid UTF-8", "/Labels")
	check.Error(t, jsonx.CheckRoundTrip(struct{ Score func() }{}), "/Score")
	check.Error(t, jsonx.CheckRoundTrip(map[string]any{"k": cell{}}), "/k", "give the field that type")
	check.Error(t, jsonx.CheckRoundTrip(map[*cell]int{{}: 1}), "would come back as another")
	check.Error(t, jsonx.CheckRoundTrip(map[struct{ id int }]int{}), "field id")
}
