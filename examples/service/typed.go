package main

import (
	"encoding/json"
	"net/http"

	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

type person struct {
	City   *string  `col:"city" json:"city"`
	Height *float64 `col:"height" json:"height"`
}

type encoded struct {
	Features types.Vector `col:"features"`
}

// newTypedHandler is the form for a program that knows its columns, and has its own work to do with the result.
func newTypedHandler(model *pipeline.Model) (http.HandlerFunc, error) {
	encode, err := pipeline.NewRowFunc[person, encoded](model)
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter, r *http.Request) {
		var in person
		request := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<16))
		request.DisallowUnknownFields() // a misspelt field must not pass for a missing value
		if err := request.Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		var out encoded
		if err := encode.Apply(&in, &out); err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(out.Features.AppendDense(nil)); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}, nil
}
