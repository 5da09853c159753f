package sqlparse

import (
	"errors"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("SELECT *, t.a.b[0] AS `x y`, -1.5e3D, r'\\d' FROM __THIS__ t WHERE a NOT BETWEEN 1 AND 2 -- note")
	f.Add("SELECT CASE a WHEN 1 THEN '\\u00e9' END, CAST(a AS ARRAY<ARRAY<INT>>), d + INTERVAL '1 day' /* /* */ */ FROM __THIS__")
	f.Add("SELECT trim(BOTH 'x' FROM a), acme.f(a, n => 1), extract(YEAR FROM d) IS NOT NULL FROM __THIS__")
	f.Fuzz(func(t *testing.T, text string) {
		statement, err := ParseSelect(text)
		if err != nil {
			if !errors.Is(err, ErrSyntax) && !errors.Is(err, errors.ErrUnsupported) || err.Error() == "" {
				t.Fatalf("the error %v is of neither kind", err)
			}
			return
		}
		for _, root := range statement.Expressions() {
			root.DefaultName(text)
			for e := range root.All() {
				if e.Start < 0 || e.Start > e.End || e.End > len(text) {
					t.Fatalf("%+v lies outside the text", e)
				}
			}
		}
	})
}
