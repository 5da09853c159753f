// Package kserve serves scorers over HTTP by KServe's V1 protocol, with an OpenAPI description and
// Prometheus metrics.
//
//	POST /v1/models/NAME:predict   {"instances": [{…}, …]}  →  {"predictions": [{…}, …]}
//	GET  /v1/models                {"models": ["NAME", …]}
//	GET  /v1/models/NAME           {"name": "NAME", "ready": true}
//	GET  /                         {"status": "alive"}
//	GET  /openapi.json
//	GET  /metrics
//
// A failure is {"error": "…"}.
package kserve

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stagecraft/stagecraft/internal/cell"
	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/serve"
)

// The defaults of [Options].
const (
	DefaultMaxBodyBytes = 16 << 20
	DefaultMaxRows      = 10_000
	DefaultTimeout      = 30 * time.Second
)

// Options adjust a [Handler]. A zero field has its default.
type Options struct {
	// MaxBodyBytes limits a request's body. Its answer may be four times as large, or 64 MiB if that is more.
	MaxBodyBytes int
	// MaxRows limits a request's instances.
	MaxRows int
	// Timeout is how long [Handler.Serve] gives a client to send a request. Its answer gets as long again.
	Timeout time.Duration
	// Logger gets the failures that are the server's own. The default is [slog.Default].
	Logger *slog.Logger
	// LogValues logs every failed request with its message, which may quote the request's values.
	LogValues bool
}

// A Handler serves the models that it is given. It is safe for concurrent use.
type Handler struct {
	options Options
	metrics *metrics
	held    atomic.Int64  // the bytes of large bodies and answers that are in memory
	batches chan struct{} // has an element for each large batch that is being computed

	mutex  sync.RWMutex
	models map[string]*model
}

// A model is one version of what is served under a name. A request uses one from start to end.
type model struct {
	scorer  *serve.Scorer
	metrics *modelMetrics
}

// New returns a handler without models.
func New(options Options) *Handler {
	options.MaxBodyBytes = cmp.Or(options.MaxBodyBytes, DefaultMaxBodyBytes)
	options.MaxRows = cmp.Or(options.MaxRows, DefaultMaxRows)
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	return &Handler{
		options: options, metrics: newMetrics(), models: map[string]*model{},
		batches: make(chan struct{}, 2*runtime.GOMAXPROCS(0)),
	}
}

// Set serves scorer under a name, with the handler's own limits and observer. It replaces any
// earlier one, on which the requests that are running finish.
func (h *Handler) Set(name string, scorer *serve.Scorer) {
	metrics := h.metrics.of(name)
	scorer = scorer.WithLimits(h.options.MaxRows, h.maxAnswerBytes()).WithObserver(metrics)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.models[name] = &model{scorer, metrics}
	metrics.loaded(scorer)
}

// LoadFailed notes in the metrics that a model is stale, until the next [Handler.Set] of its name.
func (h *Handler) LoadFailed(name string) { h.metrics.of(name).loadFailed() }

// Serve answers on listener until ctx ends, and then finishes the requests that are running.
// Unlike a plain [http.Server], it limits the time and the headers of a request.
func (h *Handler) Serve(ctx context.Context, listener net.Listener) error {
	timeout := h.options.Timeout
	server := &http.Server{
		Handler: h, ReadTimeout: timeout, WriteTimeout: 2 * timeout, MaxHeaderBytes: 64 << 10,
		IdleTimeout: 15 * time.Minute, // longer than a load balancer's, which would lose a request in the race
		ErrorLog:    slog.NewLogLogger(h.options.Logger.Handler(), slog.LevelWarn),
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*timeout)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("finishing the running requests: %w", err), server.Close())
	}
	return nil
}

// ServeHTTP answers one request.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	name, isModel := strings.CutPrefix(path, "/v1/models/")
	name, isPredict := strings.CutSuffix(name, ":predict")
	switch {
	case isModel && isPredict && r.Method == http.MethodPost:
		h.predict(w, r, name)
	case isModel && isPredict:
		refuseMethod(w, http.MethodPost)
	case isModel && strings.HasSuffix(name, ":explain"):
		writeError(w, http.StatusNotImplemented, "this server has no explainer")
	case r.Method != http.MethodGet && r.Method != http.MethodHead && isModel:
		refuseMethod(w, http.MethodGet)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		writeError(w, http.StatusNotFound, "no such path; send rows to /v1/models/NAME:predict")
	case path == "/v1/models" || path == "/v1/models/":
		writeJSON(w, http.StatusOK, object{"models": h.names()})
	case isModel && h.model(name) == nil:
		writeError(w, http.StatusNotFound, h.noModel(name).Error())
	case isModel:
		writeJSON(w, http.StatusOK, object{"name": name, "ready": true})
	case path == "/":
		writeJSON(w, http.StatusOK, object{"status": "alive"})
	case path == "/openapi.json":
		writeJSON(w, http.StatusOK, h.describe())
	case path == "/metrics":
		h.metrics.handler.ServeHTTP(w, r)
	default:
		writeError(w, http.StatusNotFound, "no such path; /openapi.json lists them")
	}
}

func (h *Handler) model(name string) *model {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	return h.models[name]
}

func (h *Handler) names() []string {
	h.mutex.RLock()
	defer h.mutex.RUnlock()
	return slices.Sorted(maps.Keys(h.models))
}

func (h *Handler) noModel(name string) error {
	return fmt.Errorf("no model %s; %s", cell.Quote([]byte(name)), names.Suggest(name, h.names()))
}

type object = map[string]any

func refuseMethod(w http.ResponseWriter, allowed string) {
	w.Header().Set("Allow", allowed)
	writeError(w, http.StatusMethodNotAllowed, "this path takes "+allowed+"; rows go by POST to /v1/models/NAME:predict")
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, object{"error": message})
}

func writeJSON(w http.ResponseWriter, status int, value object) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // only a client that has gone fails it
	fmt.Fprintln(w)
}
