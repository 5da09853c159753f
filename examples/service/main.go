// Service embeds a saved model and serves it over HTTP in two ways: by KServe's protocol, which
// needs no Go structs, and on a route of its own with typed rows.
//
//	go run ./examples/service
//	curl -d '{"instances": [{"city": "Oslo", "height": 170}]}' localhost:8080/v1/models/people:predict
//	curl -d '{"city": "Oslo", "height": 170}' localhost:8080/features
package main

//go:generate go run ../../cmd/stagecraft fit pipeline.json people.csv -o model.json

import (
	"embed"
	"flag"
	"log"
	"net/http"
	"time"

	_ "github.com/stagecraft/stagecraft/feature" // the model's stages
	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/serve"
	"github.com/stagecraft/stagecraft/serve/kserve"
)

//go:embed model.json
var files embed.FS

func newHandler() (http.Handler, error) {
	model, err := modelio.LoadFS(files, "model.json")
	if err != nil {
		return nil, err
	}
	scorer, err := serve.New(model, "features")
	if err != nil {
		return nil, err
	}
	models := kserve.New(kserve.Options{})
	models.Set("people", scorer)

	typed, err := newTypedHandler(model)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/", models)
	mux.Handle("POST /features", typed)
	return mux, nil
}

func main() {
	address := flag.String("listen", "localhost:8080", "`address` to serve on")
	flag.Parse()
	handler, err := newHandler()
	if err != nil {
		log.Fatal(err)
	}
	log.Println("serving on", *address)
	server := &http.Server{Addr: *address, Handler: handler, ReadTimeout: kserve.DefaultTimeout, WriteTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
