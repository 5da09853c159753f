package kserve_test

import (
	"bufio"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/feature"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/serve"
	"github.com/stagecraft/stagecraft/serve/kserve"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

const predict = "/v1/models/m:predict"

// newHandler serves "m", which numbers cities, drops unknown ones and applies f to x.
func newHandler(t *testing.T, options kserve.Options, f func(float64) float64) *kserve.Handler {
	df := check.Must(frame.New(frame.Col("city", []string{"Lima", "Oslo"}), frame.Col("x", []float64{1, 2})))
	model := check.Must(pipeline.New(
		feature.StringIndexer.WithInputCol("city").WithOutputCol("index").With(feature.HandleInvalid.To("skip")),
		unary.New(types.Double, f).WithInputCol("x").WithOutputCol("y")).Fit(t.Context(), df))
	h := kserve.New(options)
	h.Set("m", check.Must(serve.New(model)))
	return h
}

func double(x float64) float64 { return 2 * x }

// listen serves h on loopback. Stop returns when the server has.
func listen(t *testing.T, h *kserve.Handler) (address string, stop func()) {
	listener := check.Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		check.OK(t, h.Serve(ctx, listener))
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}

func send(address, method, path, body string) string {
	response := check.Must(http.DefaultClient.Do(check.Must(http.NewRequest(method, "http://"+address+path, strings.NewReader(body)))))
	defer response.Body.Close()
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(check.Must(io.ReadAll(response.Body)))))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func TestTheProtocol(t *testing.T) {
	address, _ := listen(t, newHandler(t, kserve.Options{MaxRows: 3, MaxBodyBytes: 1000}, double))
	for _, c := range [][4]string{
		{"GET", "/", "", `200 {"status":"alive"}`},
		{"GET", "/v1/models", "", `200 {"models":["m"]}`},
		{"GET", "/v1/models/m", "", `200 {"name":"m","ready":true}`},
		{"GET", "/v1/models/n", "", `404 {"error":"no model \"n\"`},
		{"GET", predict, "", `405 {"error":`},
		{"POST", "/v1/models/n:predict", "{}", `404 {"error":"no model`},
		{"POST", "/v1/models/m:explain", "{}", `501 {"error":`},
		{"POST", predict, `{"instances": [{"city": "Oslo", "x": 2}, {"city": "Rome"}, {"city": "Lima"}]}`,
			`200 {"predictions":[{"index":1.0,"y":4.0},null,{"index":0.0,"y":null}]}`},
		{"POST", predict, `{"id": "7", "inputs": [], "parameters": {}}`, `200 {"predictions":[]}`},
		{"POST", predict, `{"city": "Oslo"}`, `400 {"error":"want one list of rows`},
		{"POST", predict, `{"instances": {}}`, `400 {"error":"byte 17 of the body: want one list of rows`},
		{"POST", predict, `{"instances": [], "instances": []}`, `400 {"error":"byte 34 of the body: want one list of rows`},
		{"POST", predict, `{"instances": [{"x": 1`, `400 {"error":"byte 23 of the body: the JSON is cut short`},
		{"POST", predict, `{"instances": [{"cty": 1}]}`, `400 {"error":"row 1: unknown key \"cty\"; did you mean \"city\"?"}`},
		{"POST", predict, `{"instances": ` + strings.Repeat("[", 900), `400 {"error":"byte 79 of the body: values are nested deeper`},
		{"POST", predict, `{"instances": [{},{},{},{}]}`, `413 {"error":"the request is too large: it has more rows than the limit of 3"}`},
		{"POST", predict, fmt.Sprintf("%1000s", `{"instances": []}`), `200 {"predictions":[]}`},
		{"POST", predict, fmt.Sprintf("%1001s", `{"instances": []}`), `413 {"error":"the request is too large: its body is past the limit of 1000`},
	} {
		contains(t, send(address, c[0], c[1], c[2]), c[3])
	}

	chunked := struct{ io.Reader }{strings.NewReader(fmt.Sprintf("%1001s", `{"instances": []}`))}
	response := check.Must(http.Post("http://"+address+predict, "application/json", chunked))
	defer response.Body.Close()
	check.Equal(t, response.StatusCode, 413)
}

func TestMetricsHaveNoTextOfRequests(t *testing.T) {
	address, _ := listen(t, newHandler(t, kserve.Options{}, double))
	send(address, "POST", predict, `{"instances": [{"city": "secret", "x": 1}, {"x": 1}, {"city": "Oslo"}]}`)
	send(address, "POST", predict, `{"instances": [{"secret": 1}]}`)
	send(address, "POST", "/v1/models/secret:predict", `{}`)
	metrics := send(address, "GET", "/metrics", "")
	contains(t, metrics,
		`stagecraft_requests_total{model="m"} 2`, `stagecraft_request_duration_seconds_count{model="m"} 2`,
		`stagecraft_request_errors_total{model="m",reason="bad_request"} 1`, `stagecraft_request_errors_total{model="",reason="no_model"} 1`,
		`stagecraft_rows_total{model="m"} 3`, `stagecraft_dropped_rows_total{model="m"} 2`,
		`stagecraft_nulls_total{column="city",model="m"} 1`, `stagecraft_nulls_total{column="x",model="m"} 1`,
		`stagecraft_unseen_labels_total{column="city",model="m"} 1`)
	check.Equal(t, strings.Contains(metrics, "secret"), false)
}

func TestTheDescriptionHasTheModelsColumns(t *testing.T) {
	address, _ := listen(t, newHandler(t, kserve.Options{}, double))
	var description struct {
		Paths map[string]struct {
			Post map[string]any `json:"post"`
		} `json:"paths"`
	}
	check.OK(t, json.Unmarshal([]byte(send(address, "GET", "/openapi.json", "")[4:]), &description))
	operation := description.Paths[predict].Post
	contains(t, fmt.Sprint(operation["requestBody"]), "city:map[type:[string null]]", "x:map[", "maxItems:10000")
	contains(t, fmt.Sprint(operation["responses"]), "index:map[", "y:map[")
}

func TestAPanicFailsOneRequestAndLogsNoValue(t *testing.T) {
	for _, logValues := range []bool{false, true} {
		var log strings.Builder
		options := kserve.Options{Logger: slog.New(slog.NewTextHandler(&log, nil)), LogValues: logValues}
		address, stop := listen(t, newHandler(t, options, func(x float64) float64 {
			if x < 0 {
				panic(fmt.Sprint("negative: ", x))
			}
			return x
		}))
		contains(t, send(address, "POST", predict, `{"instances": [{"city": "Oslo", "x": -98765.5}]}`), `500 {"error":"stage 2 (`)
		contains(t, send(address, "POST", predict, `{"instances": [{"city": "Oslo", "x": "a-98765.5"}]}`), `400 {"error":`)
		contains(t, send(address, "POST", predict, `{"instances": [{"city": "Oslo", "x": 1}]}`), `200 {"predictions":[{"index":1.0,"y":1.0}]}`)
		stop()
		contains(t, log.String(), "a function panicked", "kserve_test.go")
		check.Equal(t, strings.Contains(log.String(), "-98765.5"), logValues)
		check.Equal(t, strings.Contains(log.String(), "(0x"), false)
	}
}

func TestASlowBodyGetsATimeout(t *testing.T) {
	address, _ := listen(t, newHandler(t, kserve.Options{Timeout: time.Second}, double))
	connection := check.Must(net.Dial("tcp", address))
	defer connection.Close()
	fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\n{", predict)
	check.Equal(t, check.Must(bufio.NewReader(connection).ReadString('\n')), "HTTP/1.1 408 Request Timeout\r\n")
}

// A stalledBody gives so many spaces, says so, and ends when it is told to.
type stalledBody struct {
	left    int
	arrived chan<- bool
	finish  <-chan bool
}

func (b *stalledBody) Read(data []byte) (int, error) {
	if b.left == 0 {
		b.arrived <- true
		<-b.finish
		return 0, io.ErrUnexpectedEOF
	}
	n := min(len(data), b.left)
	b.left -= n
	return n, nil
}

func TestLargeRequestsShareABudget(t *testing.T) {
	const stalled = 16
	h := newHandler(t, kserve.Options{}, double)
	status := func(body io.Reader) int {
		response := httptest.NewRecorder()
		h.ServeHTTP(response, httptest.NewRequest(http.MethodPost, predict, body))
		return response.Code
	}
	arrived, finish, statuses := make(chan bool), make(chan bool), make(chan int)
	for range stalled {
		go func() { statuses <- status(&stalledBody{kserve.DefaultMaxBodyBytes, arrived, finish}) }()
		<-arrived
	}
	large := strings.Repeat(" ", 2<<20) + `{"instances": []}`
	check.Equal(t, status(strings.NewReader(large)), 429)
	check.Equal(t, status(strings.NewReader(`{"instances": [{}]}`)), 200)
	close(finish)
	for range stalled {
		check.Equal(t, <-statuses, 400)
	}
	check.Equal(t, status(strings.NewReader(large)), 200)
}

func TestStoppingFinishesRunningRequests(t *testing.T) {
	begun, proceed, answer := make(chan bool), make(chan bool), make(chan string)
	address, stop := listen(t, newHandler(t, kserve.Options{}, func(x float64) float64 {
		begun <- true
		<-proceed
		return x
	}))
	go func() { answer <- send(address, "POST", predict, `{"instances": [{"city": "Oslo", "x": 1}]}`) }()
	<-begun
	go stop()
	for { // until the server has stopped listening
		connection, err := net.Dial("tcp", address)
		if err != nil {
			break
		}
		check.OK(t, connection.Close())
		time.Sleep(time.Millisecond)
	}
	close(proceed)
	check.Equal(t, <-answer, `200 {"predictions":[{"index":1.0,"y":1.0}]}`)
}
