package conformance

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/registry"
)

var update = flag.Bool("update", false, "rewrite docs/stages.md")

const referenceHead = `# Stage reference

<!-- Written by make docs from the stages' doc comments and param declarations. -->

Import ` + "`feature`" + ` or ` + "`predict`" + ` to register these stages. A pipeline file names one by its heading. In Go it is
a ready value, and each param is a typed variable of the same package:
` + "`feature.NGram.WithInputCol(\"words\").With(feature.N.To(3))`" + `. An ` + "`outputCol`" + ` defaults to ` + "`<uid>__output`" + `.
[Coming from Spark](from-spark.md) lists where the answers differ from Spark's.
`

// A declaration is the Go variable of a stock stage.
type declaration struct{ name, doc string }

// declarations finds, by key, each documented variable that is set by a call whose first argument is a string.
func declarations() map[string]declaration {
	found := map[string]declaration{}
	for _, name := range files(".go") {
		if dir := path.Dir(name); dir != "feature" && dir != "predict" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		file := check.Must(parser.ParseFile(token.NewFileSet(), name, read(name), parser.ParseComments))
		for _, decl := range file.Decls {
			group, ok := decl.(*ast.GenDecl)
			for i := 0; ok && group.Tok == token.VAR && i < len(group.Specs); i++ {
				spec := group.Specs[i].(*ast.ValueSpec)
				if key := firstString(spec); key != "" && spec.Names[0].IsExported() {
					doc := spec.Doc
					if doc == nil {
						doc = group.Doc
					}
					found[key] = declaration{file.Name.Name + "." + spec.Names[0].Name, doc.Text()}
				}
			}
		}
	}
	return found
}

func firstString(spec *ast.ValueSpec) string {
	if len(spec.Values) != 1 {
		return ""
	}
	call, ok := spec.Values[0].(*ast.CallExpr)
	if !ok || len(call.Args) == 0 || strings.Contains(fmt.Sprint(call.Fun), "params") {
		return ""
	}
	if literal, ok := call.Args[0].(*ast.BasicLit); ok {
		return strings.Trim(literal.Value, `"`)
	}
	return ""
}

func TestTheStageReferenceIsCurrent(t *testing.T) {
	declared, sections := declarations(), map[string][]string{}
	for _, entry := range registry.Default.Entries() {
		if strings.HasPrefix(entry.Key, "sql.") {
			continue // docs/expressions.md lists these
		}
		d, ok := declared[entry.Key]
		if !ok || d.doc == "" {
			t.Errorf("stage %s has no documented variable", entry.Key)
		}
		section := "Feature stages"
		if strings.HasPrefix(d.name, "predict.") {
			section = "Predictors"
		} else if unicode.IsLower(rune(entry.Key[0])) {
			section = "Everyday functions"
		}
		sections[section] = append(sections[section], describe(entry, d))
	}
	page := referenceHead
	for _, section := range []string{"Feature stages", "Everyday functions", "Predictors"} {
		page += "\n## " + section + "\n" + strings.Join(sections[section], "")
	}
	if *update {
		check.OK(t, os.WriteFile(root+"/docs/stages.md", []byte(page), 0o600))
	}
	if read("docs/stages.md") != page {
		t.Error("docs/stages.md is out of date; run make docs")
	}
}

func describe(entry registry.Entry, d declaration) string {
	var text strings.Builder
	facts := []string{"`" + d.name + "`"}
	if _, ok := entry.Stage.(pipeline.Estimator); ok {
		facts = append(facts, "an estimator")
	} else if entry.Signature != "" {
		facts = append(facts, "`"+entry.Signature+"`")
	}
	var columns, rows []string
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "*", `\*`).Replace
	for _, decl := range entry.Stage.Params().Decls() {
		info := decl.Info()
		if slices.Contains([]string{"inputCol", "outputCol", "inputCols", "outputCols"}, info.Name) && info.Default == "" {
			columns = append(columns, "`"+info.Name+"`")
			continue
		}
		value := map[bool]string{true: "required", false: "unset"}[info.Required]
		if len(info.Default) > 60 {
			value = "`" + info.Default[:40] + "…`"
		} else if info.Default != "" {
			value = "`" + strings.ReplaceAll(info.Default, "|", `\|`) + "`"
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |\n", info.Name, cell(strings.TrimSuffix(info.Type+", "+info.Rule, ", ")), value, cell(info.Doc)))
	}
	if len(columns) > 0 {
		facts = append(facts, "with "+strings.Join(columns, ", "))
	}
	doc := regexp.MustCompile(`\[([A-Za-z]+\.)?([A-Z]\w+)\]`).ReplaceAllString(d.doc, "`$1$2`")
	fmt.Fprintf(&text, "\n### %s\n\n%s.\n\n%s", entry.Key, strings.Join(facts, ", "), doc)
	if len(rows) > 0 {
		fmt.Fprint(&text, "\n| param | type | default | meaning |\n|---|---|---|---|\n", strings.Join(rows, ""))
	}
	return text.String()
}
