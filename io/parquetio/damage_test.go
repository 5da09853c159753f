package parquetio_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stagecraft/stagecraft/frame"
	tt "github.com/stagecraft/stagecraft/io/internal/tabletest"
	"github.com/stagecraft/stagecraft/io/parquetio"
)

func survive(tb testing.TB, data []byte) *frame.Frame {
	return tt.Survive(tb, func() (frame.Source, error) {
		return parquetio.OpenFS(tb.Context(), fstest.MapFS{"a": {Data: data}}, "a")
	})
}

func samples(tb testing.TB) (files [][]byte) {
	for _, path := range tt.Must(filepath.Glob("testdata/*.parquet"))(tb) {
		files = append(files, tt.Must(os.ReadFile(path))(tb))
	}
	return files
}

// Spark's files and ours have page checksums. No checksum covers a footer.
func TestDamagedPagesNeverGiveOtherValues(t *testing.T) {
	for name, data := range map[string][]byte{
		"Spark's": tt.Must(os.ReadFile("testdata/counting-spark-lz4.parquet"))(t),
		"nested":  tt.Must(os.ReadFile("testdata/nested-spark.parquet"))(t),
		"ours":    format.Bytes(t, tt.Random(t, 3, 8, 40)),
	} {
		want, footer := tt.Values(survive(t, data)), len(data)-8-int(binary.LittleEndian.Uint32(data[len(data)-8:]))
		for at, pages := range tt.Damage(data[:footer], 250) {
			if got := survive(t, append(pages, data[footer:]...)); got != nil {
				want.Check(t, got)
				if t.Failed() {
					t.Fatalf("%s: damage at byte %d went unnoticed", name, at)
				}
			}
		}
	}
}

func TestDamageAnywhereIsSurvivedAndLosesNoRows(t *testing.T) {
	for _, data := range samples(t) {
		whole := survive(t, data)
		for at, damaged := range tt.Damage(data, 60) {
			if got := survive(t, damaged); got != nil && whole != nil && got.Len() != whole.Len() {
				t.Fatalf("damage at byte %d of %d gave %d of %d rows", at, len(data), got.Len(), whole.Len())
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { survive(t, data) })
}
