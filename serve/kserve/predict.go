package kserve

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/stagecraft/stagecraft/internal/jsoncol"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/serve"
)

var (
	errNoInstances = errors.New(`want one list of rows, as in {"instances": [{"x": 1}]}`)
	errEncoded     = errors.New("the body has a Content-Encoding; send plain JSON")

	jsonType = []string{"application/json"}
)

func (h *Handler) predict(w http.ResponseWriter, r *http.Request, name string) {
	start := time.Now()
	m := h.model(name)
	if m == nil {
		h.metrics.of("").failed("no_model", start) // a client's own text is never a label
		writeError(w, http.StatusNotFound, h.noModel(name).Error())
		return
	}
	x := h.newExchange()
	defer x.end()
	if err := x.answer(r, m.scorer); err != nil {
		m.metrics.failed(h.fail(w, name, err), start)
		return
	}
	m.metrics.answered(start)
	w.Header()["Content-Type"] = jsonType
	if len(x.out) > 1024 { // net/http counts a short one itself
		w.Header().Set("Content-Length", strconv.Itoa(len(x.out)))
	}
	_, _ = w.Write(x.out) // only a client that has gone fails it
}

// answer reads a request, and leaves its answer in x.out.
func (x *exchange) answer(r *http.Request, scorer *serve.Scorer) error {
	if encoding := r.Header["Content-Encoding"]; len(encoding) > 0 && encoding[0] != "identity" {
		return errEncoded
	}
	if err := x.readBody(r); err != nil {
		return err
	}
	rows, err := instances(x.in)
	if err != nil {
		return err
	}
	// An answer can be far larger than its request, so only a few batches are computed at once.
	const fewRows = 16
	if bytes.Count(rows, []byte("{")) > fewRows {
		select {
		case x.handler.batches <- struct{}{}:
			defer func() { <-x.handler.batches }()
		case <-r.Context().Done():
			return errBusy
		}
	}
	x.out, err = scorer.AppendJSON(append(x.out, `{"predictions":`...), rows)
	if err != nil {
		return err
	}
	x.out = append(x.out, "}\n"...)
	return x.account()
}

// instances returns the array of rows in a body. The protocol calls it "instances" or "inputs", and
// lets clients add other keys.
func instances(body []byte) (rows []byte, _ error) {
	s := jsoncol.Scanner{Text: bytes.TrimPrefix(body, []byte("\ufeff"))}
	if s.Peek() != '{' {
		return nil, errNoInstances
	}
	err := s.Members(func(key []byte, start, end int) error {
		if string(key) != "instances" && string(key) != "inputs" {
			return nil
		}
		if rows != nil || s.Text[start] != '[' {
			return errNoInstances
		}
		rows = s.Text[start:end]
		return nil
	})
	if err == nil && !s.Done() {
		err = s.Unexpected("only one object")
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("byte %d of the body: %w", s.At+1, err)
	case rows == nil:
		return nil, errNoInstances
	}
	return rows, nil
}

// arguments matches the raw values in a line of a stack, which may be a request's.
var arguments = regexp.MustCompile(`(?m)\([^()]*\)$`)

// fail answers with an error, logs it if it should, and returns its reason for the metrics.
func (h *Handler) fail(w http.ResponseWriter, name string, err error) (reason string) {
	status, reason := http.StatusBadRequest, "bad_request"
	message := err.Error()
	stage, isStage := errors.AsType[*pipeline.StageError](err)
	panicked, isPanic := errors.AsType[*pipeline.PanicError](err)
	switch {
	case isStage && isPanic:
		status, reason = http.StatusInternalServerError, "panic"
		// A panic's own text was not written for clients.
		message = fmt.Sprintf("stage %d (%s) panicked; the server's log has the stack", stage.Position, stage.Stage)
		h.options.Logger.Error("a function panicked", "model", name, "stage", stage.Position, "kind", stage.Stage,
			"stack", arguments.ReplaceAllString(string(panicked.Stack), ""))
	case isStage:
		reason = "stage"
	case errors.Is(err, serve.ErrTooLarge):
		status, reason = http.StatusRequestEntityTooLarge, "too_large"
	case errors.Is(err, os.ErrDeadlineExceeded):
		status, reason = http.StatusRequestTimeout, "too_slow"
		message = "the body did not arrive in time"
	case errors.Is(err, errBusy):
		status, reason = http.StatusTooManyRequests, "busy"
		w.Header().Set("Retry-After", "1")
	case errors.Is(err, errEncoded):
		status = http.StatusUnsupportedMediaType
	}
	if h.options.LogValues {
		h.options.Logger.Warn("a request failed", "model", name, "status", status, "error", err.Error())
	}
	writeError(w, status, message)
	return reason
}
