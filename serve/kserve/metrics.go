package kserve

import (
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stagecraft/stagecraft/serve"
)

// metrics are a handler's own. Their labels are the names of models and of their columns, and fixed
// words, so no request can add a series of its own.
type metrics struct {
	handler http.Handler

	requests, errors, rows, dropped, nulls, unseen, loads *prometheus.CounterVec

	latency *prometheus.HistogramVec
	stale   *prometheus.GaugeVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"model"}, labels...))
	}
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: counter("stagecraft_requests_total", "Requests to predict."),
		errors:   counter("stagecraft_request_errors_total", "Requests to predict that failed.", "reason"),
		rows:     counter("stagecraft_rows_total", "Rows that were computed or dropped."),
		dropped:  counter("stagecraft_dropped_rows_total", "Rows that a stage dropped."),
		nulls:    counter("stagecraft_nulls_total", "Rows in which an input was null or missing.", "column"),
		unseen:   counter("stagecraft_unseen_labels_total", "Labels that the fit did not see.", "column"),
		loads:    counter("stagecraft_model_loads_total", "Attempts to load a model.", "result"),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stagecraft_request_duration_seconds", Help: "Time from a request's headers until its answer is ready.",
			Buckets: prometheus.ExponentialBuckets(10e-6, 4, 11),
		}, []string{"model"}),
		stale: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "stagecraft_model_stale", Help: "1 if the latest load failed, so that an older model is serving.",
		}, []string{"model"}),
	}
}

// modelMetrics are the series of one model, and its [serve.Observer]. They outlast a reload.
type modelMetrics struct {
	all      *metrics
	name     string
	requests prometheus.Counter
	rows     prometheus.Counter
	dropped  prometheus.Counter
	latency  prometheus.Observer
}

func (m *metrics) of(name string) *modelMetrics {
	name = label(name)
	return &modelMetrics{
		all: m, name: name, requests: m.requests.WithLabelValues(name), latency: m.latency.WithLabelValues(name),
		rows: m.rows.WithLabelValues(name), dropped: m.dropped.WithLabelValues(name),
	}
}

// label mends a name that is not UTF-8, on which the client would panic.
func label(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }

func (m *modelMetrics) answered(start time.Time) {
	m.requests.Inc()
	m.latency.Observe(time.Since(start).Seconds())
}

func (m *modelMetrics) failed(reason string, start time.Time) {
	m.answered(start)
	m.all.errors.WithLabelValues(m.name, reason).Inc()
}

// loaded also starts series at 0, since a rate misses the first event of one that is absent.
func (m *modelMetrics) loaded(scorer *serve.Scorer) {
	m.all.loads.WithLabelValues(m.name, "ok").Inc()
	m.all.loads.WithLabelValues(m.name, "failed")
	m.all.stale.WithLabelValues(m.name).Set(0)
	for _, column := range scorer.Inputs().Names() {
		m.all.nulls.WithLabelValues(m.name, label(column))
	}
}

func (m *modelMetrics) loadFailed() {
	m.all.loads.WithLabelValues(m.name, "failed").Inc()
	m.all.stale.WithLabelValues(m.name).Set(1)
}

func (m *modelMetrics) Row(dropped bool) {
	m.rows.Inc()
	if dropped {
		m.dropped.Inc()
	}
}

func (m *modelMetrics) Null(column string) { m.all.nulls.WithLabelValues(m.name, label(column)).Inc() }

func (m *modelMetrics) Unseen(column string) {
	m.all.unseen.WithLabelValues(m.name, label(column)).Inc()
}
