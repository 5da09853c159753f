package parquetio

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/types"
)

const (
	nullFolder     = "__HIVE_DEFAULT_PARTITION__"
	maxFolderDepth = 32
)

// find adds the files at or below name, in the order of their names. The folders above it gave keys and values.
func (d *dataset) find(name string, keys, values []string, depth int) error {
	info, err := fs.Stat(d.fsys, name)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		if len(d.parts) == 0 {
			d.keys = keys
		} else if !slices.Equal(keys, d.keys) {
			return fmt.Errorf("%s is partitioned by %q, but %s by %q; name a directory that holds one table", d.parts[0].name, d.keys, name, keys)
		}
		d.parts = append(d.parts, &part{name: name, info: info, folders: values})
		d.size += info.Size()
		return nil
	case !info.IsDir():
		return fmt.Errorf("%s is not a regular file; Parquet is read from its end, so save it to a file first", name)
	case depth == maxFolderDepth:
		return fmt.Errorf("%s is more than %d folders deep", name, maxFolderDepth)
	}
	entries, err := fs.ReadDir(d.fsys, name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		key, value, isPartition := strings.Cut(entry.Name(), "=")
		keys, values := keys, values
		switch {
		case entry.Name() == "_delta_log" || entry.Name() == ".hoodie":
			return fmt.Errorf("%s is a Delta or Hudi table, whose files include deleted rows; export it as plain Parquet", name)
		case strings.HasPrefix(key, ".") || strings.HasPrefix(key, "_") && !isPartition:
			continue
		case isPartition && key != "" && !entry.Type().IsRegular():
			keys = append(slices.Clip(keys), unescape(key))
			values = append(slices.Clip(values), unescape(value))
		}
		if err := d.find(strings.TrimPrefix(strings.TrimSuffix(name, "/")+"/"+entry.Name(), "./"), keys, values, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// unescape undoes the %XX of a folder's name. A name that was not escaped stays as it is.
func unescape(name string) string {
	if text, err := url.PathUnescape(name); err == nil && utf8.ValidString(text) {
		return text
	}
	return name
}

// A partition is a column whose values are in the names of folders.
type partition struct {
	typ types.DataType
	// repeat returns the value of part i that many times.
	repeat func(i, rows int) frame.Series
}

// newPartition gives the column the first type that all its texts spell in the usual way, so
// that "00417" and "1.10" stay text.
func newPartition(texts []string) *partition {
	return cmp.Or(
		parseAll(texts, types.Int64, func(text string) (int64, bool) {
			n, _ := strconv.ParseInt(text, 10, 64)
			return n, strconv.FormatInt(n, 10) == text
		}),
		parseAll(texts, types.Double, func(text string) (float64, bool) {
			const exact = 1 << 53 // from here on, digits may be an id
			x, _ := strconv.ParseFloat(text, 64)
			return x, math.Abs(x) < exact &&
				(strconv.FormatFloat(x, 'f', -1, 64) == strings.TrimSuffix(text, ".0") || string(cell.AppendJavaFloat(nil, x, 64)) == text)
		}),
		parseAll(texts, types.Bool, func(text string) (bool, bool) { return text == "true", text == "true" || text == "false" }),
		parseAll(texts, types.Date, func(text string) (time.Time, bool) {
			day, err := time.Parse(time.DateOnly, text)
			return day, err == nil
		}),
		parseAll(texts, types.String, func(text string) (string, bool) { return text, true }))
}

// parseAll returns nil if a text does not parse.
func parseAll[T any](texts []string, t types.Type[T], parse func(string) (T, bool)) *partition {
	values := make([]*T, len(texts))
	for i, text := range texts {
		if text != nullFolder {
			value, ok := parse(text)
			if !ok {
				return nil
			}
			values[i] = &value
		}
	}
	return &partition{t, func(i, rows int) frame.Series {
		return frame.ColOf("", types.Nullable(t), slices.Repeat(values[i:i+1], rows))
	}}
}
