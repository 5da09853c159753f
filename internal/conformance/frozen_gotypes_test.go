package conformance

import (
	"bytes"
	"cmp"
	"database/sql"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// The Go types of the frozen models. Format 1 saw each by its structure.
type (
	level    int
	colour   string
	shipment struct {
		Level  level
		Colour colour
		Wait   time.Duration
		Note   sql.NullString
	}
)

func (l level) MarshalText() ([]byte, error) { return []byte(strings.Repeat("*", int(l))), nil }

func (l *level) UnmarshalText(text []byte) error {
	*l = level(len(text))
	return nil
}

func (c colour) MarshalText() ([]byte, error) { return []byte("#" + c), nil }

func (c *colour) UnmarshalText(text []byte) error {
	*c = colour(strings.TrimPrefix(string(text), "#"))
	return nil
}

var shipments = []shipment{{2, "red", time.Minute, sql.NullString{String: "x", Valid: true}}, {1, "blue", time.Second, sql.NullString{}}}

// goTypeStages registers functions of those types, and returns a pipeline of them.
func goTypeStages(keys *registry.Registry) *pipeline.Pipeline {
	return pipeline.New(
		registry.RegisterIn(keys, "ship.next", unary.New(types.Of[level](), func(l level) level { return l + 1 })).
			WithInputCol("Level").WithOutputCol("next"),
		registry.RegisterIn(keys, "ship.shade", unary.New(types.Of[colour](), func(c colour) colour { return "dark" + c })).
			WithInputCol("Colour").WithOutputCol("shade"),
		registry.RegisterIn(keys, "ship.twice", unary.New(types.Of[time.Duration](), func(d time.Duration) time.Duration { return 2 * d })).
			WithInputCol("Wait").WithOutputCol("twice"),
		registry.RegisterIn(keys, "ship.noted", unary.New(types.Bool, func(s sql.NullString) bool { return s.Valid })).
			WithInputCol("Note").WithOutputCol("noted"),
		feature.StringIndexer.WithInputCol("Level").WithOutputCol("levelIndex"),
		feature.StringIndexer.WithInputCol("Colour").WithOutputCol("colourIndex"))
}

var shipmentResults = pipeline.Select("next", "shade", "twice", "noted", "levelIndex", "colourIndex")

func TestAFrozenModelOfGoTypesKeepsItsAnswers(t *testing.T) {
	type result struct {
		Next                    level
		Twice                   time.Duration
		Noted                   bool
		LevelIndex, ColourIndex float64
	}
	keys := registry.Default.Clone()
	goTypeStages(keys)
	model := check.Must(modelio.LoadFS(project, "testdata/format1/gotypes.json", modelio.WithRegistry(keys)))
	for range 2 { // as it was saved, and saved again
		out := check.Must(model.Transform(t.Context(), check.Must(frame.FromStructs(shipments)), shipmentResults))
		check.Equal(t, asJSON(t, out), read("testdata/format1/gotypes.jsonl"))
		var got result
		check.OK(t, check.Must(pipeline.NewRowFunc[shipment, result](model)).Apply(&shipments[0], &got))
		check.Equal(t, got, result{3, 2 * time.Minute, true, 1, 1})

		var again bytes.Buffer
		check.OK(t, modelio.Write(&again, model))
		model = check.Must(modelio.Read(&again, modelio.WithRegistry(keys)))
	}
}

// everyType has a field of each sort that the probes make up.
type everyType struct {
	Flag   bool
	Small  int8
	Ratio  float32
	Number *float64
	Bytes  []byte
	Words  []string
	Counts map[string]uint16
	Vector types.Vector
	At     time.Time
	Inner  struct{ A, B int }
}

// The fingerprints in the file hold the made-up inputs and their digests: a change to either fails the load.
func TestTheFrozenModelOfFormat2(t *testing.T) {
	keys := registry.Default.Clone()
	p := pipeline.New(goTypeStages(keys),
		registry.RegisterIn(keys, "all.same", unary.New(types.Of[everyType](), func(e everyType) everyType { return e })).
			WithOutputCol("same"),
		registry.RegisterIn(keys, "all.third", unary.New(types.Double, func(x float64) float64 { return x / 3 })).
			WithInputCols("Rati?", "Small").WithOutputCols("{}_third"),
		registry.RegisterIn(keys, "all.rank", unary.NewFit(types.Int,
			func(values []string) (map[[1]string]any, error) { return map[[1]string]any{{values[0]}: 1}, nil },
			func(ranks map[[1]string]any, value string) int {
				return cmp.Or(ranks[[1]string{value}], any(len(value))).(int)
			})).
			WithInputCol("Colour").WithOutputCol("rank"))
	type row struct {
		shipment
		everyType
	}
	df := check.Must(frame.FromStructs([]row{{shipments[0], everyType{Ratio: 1.5, Number: new(2.0)}}, {shipments[1], everyType{Small: 9}}}))
	const path, answers = "testdata/format2/model.json", "testdata/format2/expected.jsonl"
	if _, err := fs.Stat(project, path); err != nil && *update {
		model := check.Must(p.Fit(t.Context(), df))
		check.OK(t, modelio.Save(filepath.Join(root, path), model))
		check.OK(t, jsonio.Write(t.Context(), filepath.Join(root, answers), check.Must(model.Transform(t.Context(), df))))
	}
	model := check.Must(modelio.LoadFS(project, path, modelio.WithRegistry(keys)))
	check.Equal(t, asJSON(t, check.Must(model.Transform(t.Context(), df))), read(answers))
}
