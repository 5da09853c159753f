package modelio

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/pipeline"
)

// fieldsOf returns the struct fields of a stage's learned state, under "state", and those of each
// of its params, under "params/NAME". JSON alone would load a new field as a silent zero.
// A stock stage has none, as frozen tests hold how its state is read.
func fieldsOf(stage pipeline.Stage, saved savedStage) map[string][]string {
	if stock.Is(stage) {
		return nil
	}
	fields := map[string][]string{}
	for _, decl := range stage.Params().Decls() {
		if info := decl.Info(); saved.Params[info.Name] != nil {
			fields["params/"+info.Name] = jsonx.Fields(info.GoType)
		}
	}
	if estimator := estimatorOf(stage); estimator != nil && saved.State != nil {
		fields["state"] = jsonx.Fields(estimator.StateType())
	}
	maps.DeleteFunc(fields, func(_ string, paths []string) bool { return len(paths) == 0 })
	return fields
}

// estimatorOf returns the estimator that stage is or was fitted by, or nil.
func estimatorOf(stage pipeline.Stage) pipeline.Estimator {
	if fitted, ok := stage.(interface{ Estimator() pipeline.Estimator }); ok {
		return fitted.Estimator()
	}
	estimator, _ := stage.(pipeline.Estimator)
	return estimator
}

// checkFields refuses a stage whose state or params have gained or lost a field since it was saved.
func checkFields(stage pipeline.Stage, saved savedStage) error {
	now := fieldsOf(stage, saved)
	for _, owner := range slices.Sorted(maps.Keys(saved.Fields)) {
		what := "its learned state"
		if name, isParam := strings.CutPrefix(owner, "params/"); isParam {
			what = fmt.Sprintf("its param %q", name)
			if saved.Params[name] == nil {
				continue
			}
		} else if saved.State == nil {
			continue
		}
		for _, path := range saved.Fields[owner] {
			if !slices.Contains(now[owner], path) {
				return changed("%s has lost the field %q", what, path)
			}
		}
		for _, path := range now[owner] {
			if !slices.Contains(saved.Fields[owner], path) {
				return changed("%s has gained the field %q, which the file has no value for", what, path)
			}
		}
	}
	return nil
}
