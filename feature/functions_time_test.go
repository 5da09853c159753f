package feature_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

func dateInput(days ...time.Time) *frame.Frame {
	return check.Must(frame.New(frame.ColOf("in", types.Date, days)))
}

var leapDay = time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)

func TestParseDateAndTimestamp(t *testing.T) {
	newYork := feature.TimeZone.To("America/New_York")
	for _, c := range []struct {
		why   string
		stage pipeline.Stage
		text  string
		want  time.Time
	}{
		{"spaces are ignored", onText(feature.ParseDate), " 2024-02-29\r", leapDay},
		{"a date is the one written", onText(feature.ParseDate, feature.Layout.To("2/1/06 15 -07")), "29/2/24 23 -08", leapDay},
		{"an offset outranks the zone", onText(feature.ParseTimestamp, newYork), "2024-02-29T01:00:00+01:00", leapDay},
		{"the zone applies without one", onText(feature.ParseTimestamp, newYork, feature.Layout.To(time.DateTime)), "2024-02-28 19:00:00", leapDay},
	} {
		t.Run(c.why, func(t *testing.T) { textGives(t, c.stage, textInput(c.text), c.want) })
	}
	in := textInput("2024-02-29", "2023-02-29")
	textFails(t, onText(feature.ParseDate), in, "row 2", `want a date in the layout "2006-01-02"`, `"keep"`)
	textGives(t, onText(feature.ParseDate, feature.HandleInvalid.To("keep")), in, &leapDay, nil)
	textFails(t, onText(feature.ParseDate, feature.Layout.To("yyyy-MM-dd")), in, "a layout of Go's package time")
	textFails(t, onText(feature.ParseTimestamp, feature.Layout.To(time.RFC1123)), in, "without MST")
}

func TestTimeParts(t *testing.T) {
	in := textInput(time.Date(2024, 4, 1, 2, 30, 0, 0, time.UTC))
	for stage, want := range map[pipeline.Stage][2]int32{ // in UTC, and in New York
		feature.Year: {2024, 2024}, feature.Quarter: {2, 1}, feature.Month: {4, 3}, feature.DayOfYear: {92, 91},
		feature.DayOfMonth: {1, 31}, feature.DayOfWeek: {2, 1}, feature.Hour: {2, 22}, feature.Minute: {30, 30},
	} {
		textGives(t, onText(stage), in, want[0])
		textGives(t, onText(stage, feature.TimeZone.To("America/New_York")), in, want[1])
	}
	textGives(t, onText(feature.Year), textInput(nil, &leapDay), nil, new(int32(2024)))
	textFails(t, onText(feature.Hour, feature.TimeZone.To("Local")), in, "a zone's name")
	textFails(t, onText(feature.Hour, feature.TimeZone.To("Europe/Olso")), in, "unknown time zone Europe/Olso")
}

func TestADateHasNoTimeZone(t *testing.T) {
	textGives(t, onText(feature.DayOfMonth, feature.TimeZone.To("America/New_York")), dateInput(leapDay), int32(29))
}

func TestParseDateAgreesWithTimeParse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	in, want := make([]string, 10000), make([]*time.Time, 10000)
	for i := range in {
		text := fmt.Appendf(nil, "%04d-%02d-%02d", random.IntN(10000), random.IntN(14), random.IntN(34))
		if i%4 == 0 {
			text[random.IntN(len(text))] = "/:-+9a"[random.IntN(6)]
		}
		in[i] = string(text)
		if day, err := time.Parse(time.DateOnly, in[i]); err == nil {
			want[i] = &day
		}
	}
	out := check.Must(textTry(t, onText(feature.ParseDate, feature.HandleInvalid.To("keep")), textInput(in...)))
	check.Equal(t, check.Must(frame.Values[*time.Time](out, "out")), want)
}

func TestPartsOfManyDatesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	in := make([]time.Time, 40_000) // enough to repeat days, from 1960 to 2069
	for i := range in {
		in[i] = time.Date(1960, 1, random.IntN(len(in)), 0, 0, 0, 0, time.UTC)
	}
	for stage, part := range map[pipeline.Stage]func(time.Time) int{
		feature.Year: time.Time.Year, feature.DayOfYear: time.Time.YearDay, feature.Hour: time.Time.Hour,
	} {
		out := check.Must(textTry(t, onText(stage, feature.TimeZone.To("America/New_York")), dateInput(in...)))
		for i, got := range check.Must(frame.Values[int32](out, "out")) {
			if want := part(in[i]); int(got) != want {
				t.Fatalf("%v gives %d, want %d", in[i], got, want)
			}
		}
	}
}

// The instants are Spark's.
func TestClockChangesResolveAsInSpark(t *testing.T) {
	for _, c := range []struct{ zone, text, want string }{
		{"America/New_York", "2025-03-09 01:59", "2025-03-09T06:59:00Z"},
		{"America/New_York", "2025-03-09 02:15", "2025-03-09T07:15:00Z"},
		{"America/New_York", "2025-03-09 03:00", "2025-03-09T07:00:00Z"},
		{"America/New_York", "2025-11-02 01:15", "2025-11-02T05:15:00Z"},
		{"America/New_York", "2025-11-02 02:00", "2025-11-02T07:00:00Z"},
		{"Europe/Paris", "2025-03-30 02:15", "2025-03-30T01:15:00Z"},
		{"Europe/Paris", "2025-10-26 02:15", "2025-10-26T00:15:00Z"},
		{"Australia/Lord_Howe", "2025-04-06 01:45", "2025-04-05T14:45:00Z"},
		{"Pacific/Apia", "2011-12-30 12:00", "2011-12-30T22:00:00Z"},
		{"Pacific/Apia", "2011-12-31 05:00", "2011-12-30T15:00:00Z"},
	} {
		stage := onText(feature.ParseTimestamp, feature.Layout.To("2006-01-02 15:04"), feature.TimeZone.To(c.zone))
		textGives(t, stage, textInput(c.text), check.Must(time.Parse(time.RFC3339, c.want)))
	}
}

func TestTimeZoneMayBeAnOffset(t *testing.T) {
	noon := columnV(time.Date(2025, 7, 1, 12, 45, 40, 0, time.UTC))
	for zone, want := range map[string]int32{"+05:30": 18, "-08:00": 4, "+00:14:30": 13} {
		hour := feature.Hour.WithInputCol("v").WithOutputCol("out").With(feature.TimeZone.To(zone))
		check.Equal(t, outValues[int32](check.Must(hour.Transform(t.Context(), noon))), []int32{want})
	}
}
