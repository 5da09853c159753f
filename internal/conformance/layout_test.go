package conformance

import (
	"io/fs"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

const module = "github.com/stagecraft/stagecraft/"

// files returns the project's files with an extension, less those in hidden folders.
func files(extension string) (names []string) {
	check.Must(0, fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if path.Ext(name) == extension {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestImportsFollowTheArchitecture(t *testing.T) {
	table, _, _ := strings.Cut(read("docs/architecture.md"), "## Ideas")
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(table, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			rows[name[1]] = row
		}
	}
	unlisted := regexp.MustCompile(`^(examples|bench|python)(/|$)|(^|/)internal/`)
	listed := check.Must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output())
	found := 0
	for line := range strings.Lines(strings.ReplaceAll(string(listed), module, "./")) {
		imports := strings.Fields(line)
		name := strings.TrimPrefix(imports[0], "./")
		row, documented := rows[name]
		if !documented {
			if !unlisted.MatchString(name) {
				t.Errorf("package %s is not in the table", name)
			}
			continue
		}
		found++
		for _, imported := range imports[1:] {
			if below, ok := rows[strings.TrimPrefix(imported, "./")]; ok && strings.HasPrefix(imported, "./") && below >= row {
				t.Errorf("%s imports %s, which is not above it", name, imported)
			}
			if row <= rows["io/modelio"] && regexp.MustCompile("parquet|grpc|cobra|gonum").MatchString(imported) {
				t.Errorf("%s links %s", name, imported)
			}
		}
	}
	check.Equal(t, found, len(rows))
}

func TestUnsafeCodeAndSIMDEachStayInOnePackage(t *testing.T) {
	listed := check.Must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output())
	var unsafe, simd, shared []string
	for line := range strings.Lines(strings.ReplaceAll(string(listed), module, "")) {
		name, imports, _ := strings.Cut(line, " ")
		if slices.Contains(strings.Fields(imports), "unsafe") {
			unsafe = append(unsafe, name)
		}
		if strings.Contains(imports, "tphakala/simd") {
			simd = append(simd, name)
		}
		if strings.HasPrefix(name, "internal/") {
			shared = append(shared, name)
		}
	}
	check.Equal(t, unsafe, []string{"internal/colbuf"})
	check.Equal(t, simd, []string{"internal/vecmath"})
	if len(shared) > 16 {
		t.Errorf("the top internal/ has %d packages; move what has one owner under that owner", len(shared))
	}
}

func unindented(code string) string {
	return regexp.MustCompile(`(?m)^[ \t]+`).ReplaceAllString(code, "")
}

func TestGoCodeInTheDocsIsCompiled(t *testing.T) {
	var sources []string
	for _, name := range files(".go") {
		sources = append(sources, unindented(read(name)))
	}
	for _, name := range files(".md") {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(name), -1) {
			excerpt := unindented(block[1])
			if !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, excerpt) }) {
				t.Errorf("%s has code that is in no Go file:\n%s", name, block[1])
			}
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, name := range files(".md") {
		for _, link := range regexp.MustCompile(`\]\(([\w-]*[./][\w./-]*|[A-Z]+)(#[\w-]+)?\)`).FindAllStringSubmatch(read(name), -1) {
			if _, err := fs.Stat(project, path.Join(path.Dir(name), link[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
