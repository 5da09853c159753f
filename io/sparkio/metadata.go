package sparkio

import (
	"bytes"
	"compress/gzip"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxMetadataBytes = 64 << 20

// metadata is the line of JSON that Spark saves for every stage.
type metadata struct {
	Class    string                    `json:"class"`
	UID      string                    `json:"uid"`
	Version  string                    `json:"sparkVersion"`
	Params   map[string]jsontext.Value `json:"paramMap"`        // before Spark 2.4, with the defaults
	Defaults map[string]jsontext.Value `json:"defaultParamMap"` // since then

	// Tree models have these.
	NumFeatures int `json:"numFeatures"`
	NumClasses  int `json:"numClasses"`
	NumTrees    int `json:"numTrees"`

	Rank          int    `json:"rank"`          // of an ALSModel
	LabelMetadata string `json:"labelMetadata"` // of a OneVsRestModel, as JSON
	Content       string `json:"stagecraft"`    // of this project's own stages

	file string
}

func readMetadata(fsys fs.FS, dir string) (m metadata, err error) {
	_, files, err := partFiles(fsys, dir, "metadata")
	if err != nil {
		return m, err
	}
	var text []byte
	for i := 0; i < len(files) && len(text) == 0 && err == nil; i++ { // a cluster may add empty parts
		m.file = files[i]
		text, err = readText(fsys, m.file)
	}
	if err == nil {
		err = m.parse(text)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", m.file, err)
	}
	return m, nil
}

func readText(fsys fs.FS, name string) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content io.Reader = file
	if path.Ext(name) == ".gz" { // Hadoop too goes by the name
		content, err = gzip.NewReader(file)
		if err != nil {
			return nil, err
		}
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)), maxMetadataBytes+1))
	if len(text) > maxMetadataBytes {
		return nil, errors.New("it is larger than 64 MiB, the limit for a stage's metadata")
	}
	return bytes.TrimSpace(text), err
}

// stringOrNonFinite matches a JSON string, or a number that Python writes and JSON does not have.
var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

func (m *metadata) parse(text []byte) error {
	if !jsontext.Value(text).IsValid() {
		text = stringOrNonFinite.ReplaceAllFunc(text, func(match []byte) []byte {
			if match[0] == '"' {
				return match
			}
			return fmt.Appendf(nil, "%q", match)
		})
	}
	if err := json.Unmarshal(text, m); err != nil {
		return fmt.Errorf("it is damaged, or is not Spark's metadata: %w", err)
	}
	if m.Class == "" || m.UID == "" || m.Params == nil {
		return errors.New("it lacks a class, a uid or a paramMap, so it is not the metadata of a Spark ML stage")
	}
	if major := m.major(); major != "2" && major != "3" && major != "4" {
		return fmt.Errorf("it is from Spark %.40q; want a model that Spark 2, 3 or 4 saved", m.Version)
	}
	return nil
}

func (m *metadata) major() string {
	major, _, _ := strings.Cut(m.Version, ".")
	return major
}

// stockClass returns the class within Spark ML, such as "feature.IDFModel", or "" for another's.
func (m *metadata) stockClass() string {
	for _, prefix := range []string{"org.apache.spark.ml.", "pyspark.ml.pipeline.", "pyspark.ml."} {
		if class, ok := strings.CutPrefix(m.Class, prefix); ok {
			return class
		}
	}
	return ""
}

// simpleClass returns the class without its package.
func (m *metadata) simpleClass() string { return m.Class[strings.LastIndex(m.Class, ".")+1:] }

// effectiveParams returns the params that were set, over the defaults of the Spark that saved them.
func (m *metadata) effectiveParams() map[string]jsontext.Value {
	all := map[string]jsontext.Value{}
	maps.Copy(all, m.Defaults)
	maps.Copy(all, m.Params)
	maps.DeleteFunc(all, func(name string, value jsontext.Value) bool {
		return value.Kind() == jsontext.KindNull || name == "outputCol" && all["outputCols"] != nil
	})
	return all
}
