package main

import (
	"bufio"
	"bytes"
	"context"
	jsonv1 "encoding/json"
	"encoding/json/v2"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/io/jsonio"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/serve"
	"github.com/stagecraft/stagecraft/serve/kserve"
	"github.com/stagecraft/stagecraft/types"
)

// A tabularRequest is a tabularRow with the keys of its JSON.
type tabularRequest struct {
	N0 *float64 `json:"n0"`
	N1 *float64 `json:"n1"`
	N2 *float64 `json:"n2"`
	N3 *float64 `json:"n3"`
	N4 *float64 `json:"n4"`
	N5 *float64 `json:"n5"`
	C0 string   `json:"c0"`
	C1 string   `json:"c1"`
	C2 string   `json:"c2"`
	C3 string   `json:"c3"`
}

// A tabularAnswer has Spark's form of a sparse vector, as the scorer's answer does.
type tabularAnswer struct {
	Out struct {
		Type    int       `json:"type"`
		Size    int       `json:"size"`
		Indices []int32   `json:"indices"`
		Values  []float64 `json:"values"`
	} `json:"out"`
}

// A jsonFunc appends the answer to one row of JSON.
type jsonFunc func(dst, request []byte) ([]byte, error)

// measureServing times the tabular pipeline on rows of JSON, in the process and over HTTP.
func (r *run) measureServing() {
	df := r.table("tabular")
	model := must(pipelineOf(tabular("out")).Fit(ctx, df))
	scorer := must(serve.New(model, "out"))
	var lines bytes.Buffer
	check(jsonio.Encode(ctx, &lines, must(model.Stream(df.Head(1024), pipeline.Select(model.Inputs().Names()...)))))
	rows := bytes.Split(bytes.TrimSpace(lines.Bytes()), []byte("\n"))
	r.measureJSONRows(model, scorer, rows)
	r.measureHTTP(scorer, rows)
}

func (r *run) measureJSONRows(model *pipeline.Model, scorer *serve.Scorer, rows [][]byte) {
	forms := map[string]jsonFunc{
		ours:               scorer.AppendJSON,
		"encoding/json":    aroundRowFunc(model, jsonv1.Unmarshal, func(w io.Writer, v any) error { return jsonv1.NewEncoder(w).Encode(v) }),
		"encoding/json/v2": aroundRowFunc(model, func(data []byte, v any) error { return json.Unmarshal(data, v) }, func(w io.Writer, v any) error { return json.MarshalWrite(w, v) }),
	}
	for who, form := range forms {
		for _, row := range rows {
			if got, want := bytes.TrimSpace(must(form(nil, row))), must(scorer.AppendJSON(nil, row)); !sameAnswer(got, want) {
				log.Fatalf("serving: %s gives %s, and the scorer %s", who, got, want)
			}
		}
	}
	const name, rounds = "serving" + rowSuffix, 3
	allocations := map[string]float64{}
	for range rounds {
		for who, form := range forms {
			var out []byte
			all := func() {
				for _, row := range rows {
					out = must(form(out[:0], row))
				}
			}
			r.record(name, who, median(all)/float64(len(rows)))
			allocations[who] = testing.AllocsPerRun(3, all) / float64(len(rows))
		}
	}
	for who, nanos := range r.figures[name] {
		r.others["a row from JSON to JSON, "+who] = fmt.Sprintf("%s (%.1fx), %.0f allocations",
			figure(nanos, " ns"), nanos/r.figures[name][ours], allocations[who])
	}
}

func sameAnswer(a, b []byte) bool {
	var x, y tabularAnswer
	check(json.Unmarshal(a, &x))
	check(json.Unmarshal(b, &y))
	return x.Out.Size == y.Out.Size && slices.Equal(x.Out.Indices, y.Out.Indices) && slices.Equal(x.Out.Values, y.Out.Values)
}

// aroundRowFunc returns a typed RowFunc between a JSON library's calls, with its buffers reused.
func aroundRowFunc(model *pipeline.Model, decode func([]byte, any) error, encode func(io.Writer, any) error) jsonFunc {
	f := must(pipeline.NewRowFunc[tabularRequest, struct{ Out types.Vector }](model))
	var in tabularRequest
	var result struct{ Out types.Vector }
	var answer tabularAnswer
	var buffer bytes.Buffer
	return func(dst, request []byte) ([]byte, error) {
		in = tabularRequest{}
		check(decode(request, &in))
		check(f.Apply(&in, &result))
		answer.Out.Size, answer.Out.Indices, answer.Out.Values = result.Out.Size, result.Out.Indices, result.Out.Values
		buffer.Reset()
		err := encode(&buffer, &answer)
		return append(dst, buffer.Bytes()...), err
	}
}

// measureHTTP compares the handler with one that echoes. They take turns, and each keeps its best round.
func (r *run) measureHTTP(scorer *serve.Scorer, rows [][]byte) {
	handler := kserve.New(kserve.Options{})
	handler.Set("tabular", scorer)
	echo := &http.Server{Handler: http.HandlerFunc(echoBody)}
	served, echoed := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	serving, stop := context.WithCancel(ctx)
	defer stop()
	defer echo.Close()
	go func() { check(handler.Serve(serving, served)) }()
	go echo.Serve(echoed) //nolint:errcheck // it ends when it is closed

	var requests [][]byte
	for _, row := range rows {
		body := fmt.Sprintf(`{"instances":[%s]}`, row)
		requests = append(requests, fmt.Appendf(nil,
			"POST /v1/models/tabular:predict HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body))
	}
	best := map[string][]time.Duration{}
	for range 7 {
		for who, listener := range map[string]net.Listener{ours: served, "echo": echoed} {
			if times := load(listener.Addr().String(), requests); len(times) > len(best[who]) {
				best[who] = times
			}
		}
	}
	for who, times := range best {
		micros := func(percentile int) string { return figure(float64(times[len(times)*percentile/100])/1e3, " µs") }
		r.others["HTTP on loopback, "+who] = fmt.Sprintf("%s (%d%%), median %s, 99th percentile %s",
			figure(float64(len(times))/loadTime.Seconds(), " requests a second"), 100*len(times)/len(best["echo"]), micros(50), micros(99))
	}
}

var echoBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func echoBody(w http.ResponseWriter, r *http.Request) {
	body := echoBuffers.Get().(*bytes.Buffer)
	defer echoBuffers.Put(body)
	body.Reset()
	must(body.ReadFrom(r.Body))
	w.Header().Set("Content-Type", "application/json")
	must(w.Write(body.Bytes()))
}

const loadTime, connections = 500 * time.Millisecond, 8

// load sends requests on several connections for loadTime, and returns how long each took, in order
// of size. It writes to bare sockets, since the cost of an http.Client would hide the servers'.
func load(address string, requests [][]byte) []time.Duration {
	times := make([][]time.Duration, connections)
	end := time.Now().Add(loadTime)
	var clients sync.WaitGroup
	for k := range times {
		clients.Go(func() {
			connection := must(net.Dial("tcp", address))
			defer connection.Close()
			answers := bufio.NewReader(connection)
			for start := time.Now(); start.Before(end); start = time.Now() {
				must(connection.Write(requests[len(times[k])%len(requests)]))
				response := must(http.ReadResponse(answers, nil))
				must(io.Copy(io.Discard, response.Body))
				if response.StatusCode != http.StatusOK {
					log.Fatal("serving: ", response.Status)
				}
				times[k] = append(times[k], time.Since(start))
			}
		})
	}
	clients.Wait()
	return slices.Sorted(slices.Values(slices.Concat(times...)))
}
