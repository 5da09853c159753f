package main

// expressions lists SQL statements on the table "scalars". Spark runs each as it is, and
// time_expressions.py has the same for Polars.
func expressions() []workload {
	var all []workload
	for _, e := range [][2]string{
		{"expr-ratio", "v0 / (v1 + 0.1)"},
		{"expr-polynomial", "v0 * v1 + v2 * v2 * 0.5 - v3 / 3"},
		{"expr-case", "CASE WHEN v0 > 2 AND v1 < 3 THEN v0 * v1 WHEN v2 > 2.5 THEN v2 ELSE 0 END"},
		{"expr-nulls", "sqrt(abs(coalesce(gaps, 50) - x))"},
		{"expr-text", "concat(upper(substring(c, 1, 3)), '-', c)"},
	} {
		statement := stage{"SQLTransformer", set{"statement": "SELECT " + e[1] + " AS out FROM __THIS__"}}
		all = append(all, workload{Name: e[0], Table: "scalars", Stages: []stage{statement}})
	}
	return grouped("expressions", all...)
}

func (w workload) isExpression() bool { return w.group == "expressions" }

func init() {
	rowTimers["v0 v1"] = timeFrom[struct{ V0, V1 float64 }]
	rowTimers["v0 v1 v2"] = timeFrom[struct{ V0, V1, V2 float64 }]
	rowTimers["v0 v1 v2 v3"] = timeFrom[struct{ V0, V1, V2, V3 float64 }]
	rowTimers["x gaps"] = timeFrom[struct {
		X    float64
		Gaps *float64
	}]
}
