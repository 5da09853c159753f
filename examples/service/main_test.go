package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stagecraft/stagecraft/internal/check"
)

var handler = check.Must(newHandler())

func post(body string) string { return postTo("/features", body) }

func postTo(path, body string) string {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return fmt.Sprint(response.Code, " ", response.Body)
}

func Example() {
	fmt.Print(postTo("/v1/models/people:predict", `{"instances": [{"city": "Oslo", "height": 182}, {"city": "Pune"}]}`))
	fmt.Print(postTo("/v1/models/people:predict", `{"instances": [{"city": "Oslo", "heigth": 182}]}`))
	// Output:
	// 200 {"predictions":[{"features":{"type":1,"values":[182,1,0,0]}},{"features":{"type":1,"values":[170,0,0,1]}}]}
	// 400 {"error":"row 1: unknown key \"heigth\"; did you mean \"height\"?"}
}

func Example_typed() {
	fmt.Print(post(`{"city": "Oslo", "height": 182}`))
	fmt.Print(post(`{"city": "Pune"}`))
	fmt.Print(post(`{"city": "Oslo", "heigth": 182}`))
	fmt.Println(post(`{"city": "Atlantis"}`)[:3])
	// Output:
	// 200 [182,1,0,0]
	// 200 [170,0,0,1]
	// 400 json: unknown field "heigth"
	// 422
}

func TestClientsAtOnceGetTheirOwnAnswers(t *testing.T) {
	var clients sync.WaitGroup
	for height := 1; height <= 64; height++ {
		clients.Go(func() {
			for range 20 {
				check.Equal(t, post(fmt.Sprintf(`{"city": "Lima", "height": %d}`, height)), fmt.Sprintf("200 [%d,0,1,0]\n", height))
			}
		})
	}
	clients.Wait()
}
