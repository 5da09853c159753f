// Package texttest is what the tests of the text formats share.
package texttest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// Schema parses fields such as "id:int64,tags:array<string>".
func Schema(fields string) *types.Schema {
	return check.Must(types.NewSchema(check.Must(types.Parse("struct<" + fields + ">")).Children()...))
}

// File writes text to a temporary file with this name.
func File(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Columns spells each column of f exactly, as in `id:int64 1 NULL` or `name:string "a" ""`.
func Columns(f *frame.Frame) []string {
	lines := []string{}
	for k, field := range f.Schema().Fields() {
		c, line := colbuf.New(field.Type), fmt.Appendf(nil, "%s:%s", field.Name, field.Type)
		for _, batch := range f.Batches() {
			check.Must(0, c.AppendArrow(batch.Columns[k], 0, batch.Len))
		}
		for i := range c.Len() {
			line = append(line, ' ')
			if field.Type.Kind() == types.KindString && !c.IsNull(i) {
				line = fmt.Appendf(line, "%q", c.LentText(i))
			} else {
				line = c.AppendFormat(line, i, len(line)+1<<19)
			}
		}
		lines = append(lines, string(line))
	}
	return lines
}

// Expect checks a reading against its [Columns], joined by " | ", or else against "error: " and the
// parts of its message, joined by " ... ".
func Expect(t *testing.T, f *frame.Frame, err error, want string) {
	t.Helper()
	parts, fails := strings.CutPrefix(want, "error: ")
	switch {
	case err == nil:
		if diff := cmp.Diff(want, strings.Join(Columns(f), " | ")); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	case !fails:
		t.Errorf("got error %v\nwant %s", err, want)
	default:
		check.Error(t, err, strings.Split(parts, " ... ")...)
	}
}

var (
	randomTypes = check.Must(types.Parse(`struct<a:boolean,b:int8,c:int32,d:int64,e:uint16,f:uint64,g:float,h:double,i:string,j:string,
		k:string,l:bytes,m:date,n:timestamp,o:vector,p:array<string>,q:map<int32,double>,r:map<string,array<bytes>>,
		s:struct<x:date,y:array<struct<z:int64>>>>`)).Children()
	pieces = []string{"", "a", " ", ",", ";", "|", "\t", `"`, "\n", "\r", "\r\n", `\`, "NA", "null", "007", "1.5", "é", "日本", "}\n{", "\uFEFF", "\x00", "Total"}
)

// Random returns a frame of up to five columns of any types, with nulls and awkward values.
func Random(r *rand.Rand, rows int) *frame.Frame {
	var fields []types.Field
	var columns []*colbuf.Column
	nulls := r.Float64() * r.Float64()
	for _, k := range r.Perm(len(randomTypes))[:1+r.IntN(5)] {
		c := colbuf.New(randomTypes[k].Type)
		for range rows {
			appendRandom(r, c, nulls)
		}
		fields, columns = append(fields, randomTypes[k]), append(columns, c)
	}
	schema := check.Must(types.NewSchema(fields...))
	return check.Must(frame.FromBatches(schema, check.Must(colbuf.Batches[frame.Batch](schema, columns...))...))
}

func randomDouble(r *rand.Rand) float64 {
	return []float64{math.Float64frombits(r.Uint64()), r.NormFloat64(), float64(r.IntN(1e6)) / 1e3, 1.5,
		math.NaN(), math.Inf(-1), math.Copysign(0, -1)}[r.IntN(7)]
}

func appendRandom(r *rand.Rand, c *colbuf.Column, nulls float64) {
	if r.Float64() < nulls {
		c.AppendNull()
		return
	}
	bits := r.Uint64() >> r.IntN(64) * uint64(1-2*r.IntN(2))
	switch kind := c.Type().Kind(); kind {
	case types.KindBool:
		c.AppendBool(bits&1 == 0)
	case types.KindInt8:
		colbuf.Grow[int8](c, 1)[0] = int8(bits)
	case types.KindInt32:
		colbuf.Grow[int32](c, 1)[0] = int32(bits)
	case types.KindInt64:
		colbuf.Grow[int64](c, 1)[0] = int64(bits)
	case types.KindUint16:
		colbuf.Grow[uint16](c, 1)[0] = uint16(bits)
	case types.KindUint64:
		colbuf.Grow[uint64](c, 1)[0] = bits
	case types.KindFloat:
		colbuf.Grow[float32](c, 1)[0] = float32(randomDouble(r))
	case types.KindDouble:
		colbuf.Grow[float64](c, 1)[0] = randomDouble(r)
	case types.KindString, types.KindBytes:
		c.AppendText(pieces[r.IntN(len(pieces))] + pieces[r.IntN(len(pieces))*r.IntN(2)])
	case types.KindDate, types.KindTimestamp:
		check.Must(0, c.AppendTime(time.UnixMicro(r.Int64N(8e17)-4e17).UTC()))
	case types.KindVector:
		for slot := range 3 {
			if r.IntN(3) > 0 {
				c.AppendEntry(slot, randomDouble(r))
			}
		}
		c.EndVector(3)
	default:
		items := r.IntN(3)
		if kind == types.KindStruct {
			items = 1
		}
		for range items {
			for k := range c.Type().Children() {
				if kind == types.KindMap && k == 0 {
					appendRandom(r, c.Child(k), 0)
				} else {
					appendRandom(r, c.Child(k), nulls)
				}
			}
		}
		c.EndRow()
	}
}

// Rebatch returns the rows of f in batches of random sizes.
func Rebatch(r *rand.Rand, f *frame.Frame) *frame.Frame {
	var batches []frame.Batch
	for start, end := 0, 0; start < f.Len(); start = end {
		end = start + 1 + r.IntN(1+f.Len()/3)
		batches = append(batches, f.Slice(start, end).Batches()...)
	}
	return check.Must(frame.FromBatches(f.Schema(), batches...))
}
