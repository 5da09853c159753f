package cli_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stagecraft/stagecraft/cli"
	"github.com/stagecraft/stagecraft/internal/check"
)

// A liveServer is the serve command, running on loopback.
type liveServer struct {
	url   string
	mutex sync.Mutex
	log   strings.Builder
}

func (s *liveServer) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.log.Write(data)
}

func (s *liveServer) logged() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.log.String()
}

func startServer(t *testing.T, line string) *liveServer {
	s := new(liveServer)
	ctx, stop := context.WithCancel(t.Context())
	status := make(chan int)
	go func() {
		status <- cli.Run(ctx, strings.Fields("shop serve --listen 127.0.0.1:0 "+line), nil, io.Discard, s)
	}()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		stop()
		check.Equal(t, <-status, 0)
	})
	s.await(t, "msg=listening", s.logged)
	s.url = "http://" + regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(s.logged())[1]
	return s
}

func (s *liveServer) await(t *testing.T, part string, text func() string) {
	t.Helper()
	for start := time.Now(); !strings.Contains(text(), part); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("%q never came, but %s\n%s", part, text(), s.logged())
		}
	}
}

func bodyOf(response *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return strings.TrimSpace(string(check.Must(io.ReadAll(response.Body))))
}

func (s *liveServer) predict(name, rows string) string {
	return bodyOf(http.Post(s.url+"/v1/models/"+name+":predict", "application/json", strings.NewReader(`{"instances":[`+rows+`]}`)))
}

func (s *liveServer) metrics() string { return bodyOf(http.Get(s.url + "/metrics")) }

func TestServeAnswersAsTransformDoesWhileModelsChange(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "p.json", `{"format": 1, "stages": [
		{"kind": "Imputer", "params": {"inputCol": "price", "outputCol": "filled"}},
		{"kind": "shop.half", "params": {"inputCol": "filled", "outputCol": "half"}},
		{"kind": "StringIndexer", "params": {"inputCol": "zip", "outputCol": "index", "handleInvalid": "keep"}},
		{"kind": "VectorAssembler", "params": {"inputCols": ["half", "index"], "outputCol": "v"}},
		{"kind": "StandardScaler", "params": {"inputCol": "v", "outputCol": "features", "withMean": true}}]}`)
	random := rand.New(rand.NewPCG(1, 2))
	rows := []string{`{}`, `{"price": "NA", "zip": "private"}`}
	for range 40 {
		rows = append(rows, fmt.Sprintf(`{"zip": "z%d", "price": %v}`, random.IntN(5), random.NormFloat64()*100))
	}
	put(t, "rows.jsonl", strings.Join(rows, "\n"))
	var answers []string
	for k, training := range []string{"zip,price\nz1,4.1\nz2,7\nz2,\n", "zip,price\nz3,0.3\nz1,19\nz0,2\n"} {
		put(t, "train.csv", training)
		succeeds(t, "", fmt.Sprintf("fit p.json train.csv -o %d.json", k))
		lines := succeeds(t, "", fmt.Sprintf("transform %d.json rows.jsonl --select half,features -o -", k))
		answers = append(answers, `{"predictions":[`+strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",")+`]}`)
	}
	put(t, "model.json", get("0.json"))
	s := startServer(t, "model.json 1.json --select half,features")
	ask := func() string { return s.predict("model", strings.Join(rows, ",")) }
	check.Equal(t, ask(), answers[0])
	check.Equal(t, s.predict("1", strings.Join(rows, ",")), answers[1])

	var clients sync.WaitGroup
	load, stop := context.WithCancel(t.Context())
	defer clients.Wait()
	defer stop()
	for range 2 {
		clients.Go(func() {
			for ; load.Err() == nil; time.Sleep(time.Millisecond) {
				if got := ask(); got != answers[0] && got != answers[1] {
					t.Errorf("neither model gives %s", got)
					return
				}
			}
		})
	}

	put(t, "next.json", get("1.json"))
	check.OK(t, os.Rename("next.json", "model.json"))
	s.await(t, answers[1], ask)

	put(t, "model.json", get("0.json")[:200])
	s.await(t, `stagecraft_model_stale{model="model"} 1`, s.metrics)
	s.await(t, "the old model is still serving", s.logged)
	check.Equal(t, ask(), answers[1])

	put(t, "model.json", strings.ReplaceAll(get("0.json"), `"features"`, `"other"`))
	s.await(t, `no column \"features\"`, s.logged)
	check.Equal(t, ask(), answers[1])

	put(t, "model.json", get("0.json"))
	s.await(t, answers[0], ask)
	s.await(t, `stagecraft_model_stale{model="model"} 0`, s.metrics)
	check.Equal(t, strings.Contains(s.logged()+s.metrics(), "private"), false)
}

func TestServeRefusesToStartWrongly(t *testing.T) {
	inShop(t)
	failsWith(t, 2, "", "serve", "at least 1")
	failsWith(t, 2, "", "serve model.json ./model.json", `both be served as "model"`)
	failsWith(t, 2, "", "serve model.json --listen 8080", "want host:port")
	failsWith(t, 2, "", "serve model.json --max-rows 0", "above 0")
	failsWith(t, 1, "", "serve absent.json", "absent.json")
	failsWith(t, 1, "", "serve model.json --select hlaf", `did you mean "half"?`)
}
