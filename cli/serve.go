package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/stagecraft/stagecraft/serve"
	"github.com/stagecraft/stagecraft/serve/kserve"
)

// A server is the state of the serve command.
type server struct {
	address   string
	selection []string
	extraKeys bool
	options   kserve.Options
	loader    *modelLoader
	handler   *kserve.Handler
}

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve MODEL...",
		Short: "Answer HTTP requests with models, by KServe's V1 protocol",
		Long: `Answer HTTP requests with models, by KServe's V1 protocol:

  curl -d '{"instances": [{"x": 1}]}' http://127.0.0.1:8080/v1/models/NAME:predict

NAME is the model's file name without its extension. A file that changes is loaded again; if that
fails, the old model stays. /openapi.json describes the columns, and /metrics is for Prometheus.`,
		Args: cobra.MinimumNArgs(1),
	}
	s := &server{loader: addModelFlags(command)}
	flags := command.Flags()
	flags.StringVar(&s.address, "listen", "127.0.0.1:8080", "`host:port` to listen on; :8080 is every interface")
	flags.StringSliceVar(&s.selection, "select", nil, "answer with only these `columns`, as in a,b")
	flags.BoolVar(&s.extraKeys, "extra-keys", false, "ignore keys that a model does not know, misspelt ones too")
	flags.IntVar(&s.options.MaxBodyBytes, "max-body", kserve.DefaultMaxBodyBytes, "most `bytes` in a request")
	flags.IntVar(&s.options.MaxRows, "max-rows", kserve.DefaultMaxRows, "most `rows` in a request")
	flags.DurationVar(&s.options.Timeout, "timeout", kserve.DefaultTimeout, "how long a client may take to send a request")
	flags.BoolVar(&s.options.LogValues, "log-values", false, "log why each request failed, which may quote its values")
	command.RunE = work(func(command *cobra.Command, paths []string) error {
		if err := s.check(); err != nil {
			return err
		}
		s.options.Logger = slog.New(slog.NewTextHandler(command.ErrOrStderr(), nil))
		return s.run(command.Context(), paths)
	})
	return command
}

func (s *server) check() error {
	const mostBytes = 1 << 30
	if _, _, err := net.SplitHostPort(s.address); err != nil {
		return usagef("--listen is %q; want host:port, such as 127.0.0.1:8080", s.address)
	}
	if s.options.MaxBodyBytes <= 0 || s.options.MaxRows <= 0 || s.options.Timeout <= 0 {
		return usagef("--max-body, --max-rows and --timeout must be above 0")
	}
	if s.options.MaxBodyBytes > mostBytes {
		return usagef("--max-body may be at most %d", mostBytes)
	}
	for i, name := range s.selection {
		s.selection[i] = strings.TrimSpace(name)
	}
	return nil
}

func (s *server) run(ctx context.Context, paths []string) error {
	log := s.options.Logger
	s.handler = kserve.New(s.options)
	watches := map[string]*watch{}
	for _, path := range paths {
		name := modelName(path)
		if other, ok := watches[name]; ok {
			return usagef("%s and %s would both be served as %q; rename one", other.path, path, name)
		}
		watches[name] = newWatch(path)
	}
	for _, path := range paths {
		if err := s.load(modelName(path), path); err != nil {
			return err
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.address)
	if err != nil {
		return err
	}
	log.Info("listening", "address", listener.Addr().String())

	var watchers sync.WaitGroup
	defer watchers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for name, w := range watches {
		watchers.Go(func() { w.run(ctx, func() { s.reload(name, w.path) }) })
	}
	if err := s.handler.Serve(ctx, listener); err != nil {
		log.Error("stopped", "error", err)
		return err
	}
	log.Info("stopped")
	return nil
}

func modelName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil { // gives "." its name
		path = absolute
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

func (s *server) load(name, path string) error {
	model, err := s.loader.model(path)
	if err != nil {
		return err
	}
	scorer, err := serve.New(model, s.selection...)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if s.extraKeys {
		scorer = scorer.WithExtraKeys()
	}
	s.handler.Set(name, scorer)
	s.options.Logger.Info("loaded", "model", name, "path", path)
	if model.Inputs() == nil {
		s.options.Logger.Warn("the model records no types, so each value gives its own; to record them, run fit with it on a sample", "model", name)
	}
	return nil
}

func (s *server) reload(name, path string) {
	if err := guard(func() error { return s.load(name, path) }); err != nil {
		s.options.Logger.Error("reload failed; the old model is still serving", "model", name, "error", err.Error())
		s.handler.LoadFailed(name)
	}
}
