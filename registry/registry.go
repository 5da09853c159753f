// Package registry maps keys to stages, so that a saved pipeline can be loaded again.
//
// A model file holds each stage's key and params, never code. Register a stage in a package-level
// variable, and every program that imports that package can load the models that use it:
//
//	var plus5 = registry.Register("demo.plus5",
//		unary.New(types.Double, func(x float64) float64 { return x + 5 }))
//
// A stock stage's kind, such as "StringIndexer", is a key like any other.
package registry

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/stagecraft/stagecraft/internal/names"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
)

// A Registry holds stages by key. The zero value is empty and ready. It is safe for concurrent use.
type Registry struct {
	mutex  sync.RWMutex
	stages map[string]pipeline.Stage
}

// Default is the registry of [Register], and the one that loading uses unless told otherwise.
var Default = new(Registry)

// Register adds a stage to [Default] and returns it with its key attached. A key is a letter
// followed by letters, digits and "_.-/"; start yours with a prefix, as in "acme.normalise".
// Register panics if the key is malformed or taken.
func Register[S pipeline.Stage](key string, stage S) S { return RegisterIn(Default, key, stage) }

var wellFormed = regexp.MustCompile(`^\pL[\pL\pN_./-]*$`)

// RegisterIn is [Register] for the registry r.
func RegisterIn[S pipeline.Stage](r *Registry, key string, stage S) S {
	if !wellFormed.MatchString(key) || key == "Pipeline" {
		panic(fmt.Sprintf(`registry: key %q is malformed; want a letter followed by letters, digits and "_.-/", and not "Pipeline"`, key))
	}
	keyed, ok := stage.WithParams(stage.Params().WithKind(key)).(S)
	if !ok {
		panic(fmt.Sprintf("registry: the WithParams method of %q does not return a %T", key, stage))
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, taken := r.stages[key]; taken {
		panic(fmt.Sprintf("registry: key %q is registered twice", key))
	}
	if r.stages == nil {
		r.stages = map[string]pipeline.Stage{}
	}
	r.stages[key] = keyed
	return keyed
}

// Clone returns a registry that starts with r's stages and then goes its own way.
func (r *Registry) Clone() *Registry {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return &Registry{stages: maps.Clone(r.stages)}
}

// An Entry is a registered stage.
type Entry struct {
	Key   string
	Stage pipeline.Stage
	// Signature is the types that a function takes and returns, such as "string -> array<string>".
	// It is the result of the stage's Signature method, or empty if it has none.
	Signature string
}

// Entries lists the registry by key.
func (r *Registry) Entries() []Entry {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	var entries []Entry
	for _, key := range slices.Sorted(maps.Keys(r.stages)) {
		entries = append(entries, Entry{key, r.stages[key], pipeline.Signature(r.stages[key])})
	}
	return entries
}

// New returns the stage registered under key, with the settings applied. An unknown key gives
// a [MissingError]; a bad setting is reported at bind.
func (r *Registry) New(key string, settings ...params.Setting) (pipeline.Stage, error) {
	if err := r.Check(key); err != nil {
		return nil, err
	}
	r.mutex.RLock()
	stage := r.stages[key]
	r.mutex.RUnlock()
	set := stage.Params().With(settings...)
	if _, isPipeline := stage.(interface{ Stages() []pipeline.Stage }); isPipeline && set.Err() != nil {
		return nil, fmt.Errorf("a registered pipeline takes no params, as they belong to its stages: %w", set.Err())
	}
	stage = stage.WithParams(set)
	if caller, ok := stage.(Caller); ok {
		return caller.WithRegistry(r), nil
	}
	return stage, nil
}

// A Caller is a stage that calls others by key, as an expression does. [Registry.New] has it look
// them up in that registry.
type Caller interface {
	pipeline.Stage
	// WithRegistry returns a copy of the stage that looks keys up in r.
	WithRegistry(r *Registry) pipeline.Stage
	// Calls returns the keys that the stage calls, registered or not, or why it cannot tell.
	Calls() ([]string, error)
}

// Check returns a [MissingError] with every one of keys that is not registered, or nil.
func (r *Registry) Check(keys ...string) error {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return r.stages[key] != nil })
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	return &MissingError{slices.Compact(missing), slices.Sorted(maps.Keys(r.stages))}
}

// ErrMissing is wrapped by a [MissingError].
var ErrMissing = errors.New("not registered")

// A MissingError lists keys that a registry lacks.
type MissingError struct {
	Keys  []string // sorted
	known []string
}

func (e *MissingError) Error() string {
	described := make([]string, len(e.Keys))
	for i, key := range e.Keys {
		described[i] = fmt.Sprintf("%.100q", key)
		if nearest, ok := names.Nearest(key, e.known); ok {
			described[i] += fmt.Sprintf(" (did you mean %q?)", nearest)
		}
	}
	return fmt.Sprintf("%v: %s; import the package that calls registry.Register for each "+
		"(stock stages are in stagecraft/feature and stagecraft/predict)", ErrMissing, strings.Join(described, ", "))
}

func (e *MissingError) Unwrap() error { return ErrMissing }
