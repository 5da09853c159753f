package params

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/internal/jsonx"
	"github.com/stagecraft/stagecraft/internal/names"
)

// ErrInvalid is wrapped by errors about an unknown, missing or invalid param.
var ErrInvalid = errors.New("invalid param")

// A Set is the params of one stage, with its kind and uid. It is an immutable value. A bad setting
// does not fail at once: [Set.Err] reports it, as does binding the stage.
type Set struct {
	kind   string
	decls  []Decl
	values map[string]Setting // normalised or failed, defaults included
	uid    func() string

	format1      bool
	unprobed     bool
	unprobedKind string // the kind at the call of WithoutProbes
}

// NewSet returns a set of the declared params, each at its default. Of two with one name, the later wins.
func NewSet(decls ...Decl) Set {
	var s Set
	var defaults []Setting
	for _, decl := range decls {
		name := decl.Info().Name
		defaults = slices.DeleteFunc(defaults, func(d Setting) bool { return d.name == name })
		if i := s.position(name); i >= 0 {
			s.decls[i] = decl
		} else {
			s.decls = append(s.decls, decl)
		}
		if setting := decl.defaultSetting(); setting.name != "" {
			defaults = append(defaults, setting)
		}
	}
	return s.With(defaults...)
}

// With returns s with the settings applied, and a new uid.
func (s Set) With(settings ...Setting) Set {
	values := map[string]Setting{}
	maps.Copy(values, s.values)
	for _, setting := range settings {
		i := s.position(setting.name)
		switch {
		case len(s.decls) == 0:
			setting.err = errors.New("there is no such param; the stage has none")
		case i < 0:
			setting.err = fmt.Errorf("there is no such param; the params are %s", names.List(s.names()))
		case setting.err == nil:
			setting.data, setting.err = s.decls[i].normalise(setting.data)
		}
		values[setting.name] = setting
	}
	s.values = values
	return s.WithKind(s.kind)
}

// Without returns s with the named params unset, and a new uid.
func (s Set) Without(decls ...Decl) Set {
	s.values = maps.Clone(s.values)
	for _, decl := range decls {
		delete(s.values, decl.Info().Name)
	}
	return s.WithKind(s.kind)
}

// WithKind returns s with the key that its stage is registered under, and a new uid.
func (s Set) WithKind(kind string) Set {
	s.kind = kind
	s.uid = sync.OnceValue(s.newUID)
	return s
}

// WithUID returns s with the uid that it was saved under.
func (s Set) WithUID(uid string) Set {
	s.uid = func() string { return uid }
	return s
}

// WithoutProbes returns s marked so that saving and loading do not call its stage on made-up
// inputs. If s has a kind, the mark holds for that kind alone.
func (s Set) WithoutProbes() Set {
	s.unprobed = true
	s.unprobedKind = s.kind
	return s
}

// Probed reports whether saving and loading call the stage on made-up inputs.
func (s Set) Probed() bool {
	isUnderAnotherKey := s.unprobedKind != "" && s.unprobedKind != s.kind
	return !s.unprobed || isUnderAnotherKey
}

// WithFormat1 returns s with another answer to [Set.Format1].
func (s Set) WithFormat1(isFormat1 bool) Set {
	s.format1 = isFormat1
	return s
}

// Format1 reports whether the stage was first saved in format 1. Where that format's rules differ
// from today's, the stage follows them, so that it keeps its answers.
func (s Set) Format1() bool { return s.format1 }

// Kind returns the key that the stage is registered under, or "" if it is not registered.
func (s Set) Kind() string { return s.kind }

// UID returns "<kind>_<12 hex digits>", which depends only on the kind and the params. For a stage
// that is not registered it is "stage_" and random digits.
func (s Set) UID() string {
	if s.uid == nil {
		return "stage"
	}
	return s.uid()
}

var uidSpace = uuid.NewSHA1(uuid.NameSpaceURL, []byte("https://github.com/stagecraft/stagecraft"))

func (s Set) newUID() string {
	id := uuid.New()
	if s.kind != "" {
		name := []byte(s.kind)
		for _, param := range slices.Sorted(maps.Keys(s.values)) {
			name = fmt.Appendf(name, "\n%q=%s", param, s.values[param].data)
		}
		id = uuid.NewSHA1(uidSpace, name)
	}
	return cmp.Or(s.kind, "stage") + "_" + hex.EncodeToString(id[10:])
}

// Decls returns the declarations in order.
func (s Set) Decls() []Decl { return slices.Clone(s.decls) }

// JSON returns the value or default of the named param, or nil if it has neither.
func (s Set) JSON(name string) []byte {
	setting, ok := s.values[name]
	if !ok && name == outputColName && s.declares(name) {
		setting.data, setting.err = jsonx.Marshal(s.UID() + "__output")
	}
	if setting.err != nil {
		return nil
	}
	return slices.Clone(setting.data)
}

// IsDefault reports whether the named param has a value only because its declaration gives one.
func (s Set) IsDefault(name string) bool { return s.values[name].isDefault }

// Err reports each param that is unknown, invalid, or required and unset.
func (s Set) Err() error {
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		if err := s.values[name].err; err != nil {
			problems = append(problems, fmt.Sprintf("%q: %v", name, err))
		}
	}
	for _, decl := range s.decls {
		if info := decl.Info(); info.Required && s.values[info.Name].name == "" {
			problems = append(problems, fmt.Sprintf("%q: not set, but required (%s)", info.Name, info.Doc))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return fmt.Errorf("%w %s", ErrInvalid, strings.Join(problems, "; and "))
}

// Explain describes each param on a line: its doc, type, rule, default and current value.
func (s Set) Explain() string {
	var text strings.Builder
	for _, decl := range s.decls {
		info := decl.Info()
		facts := []string{info.Type}
		if info.Rule != "" {
			facts = append(facts, info.Rule)
		}
		if info.Default != "" {
			facts = append(facts, "default: "+brief([]byte(info.Default)))
		}
		if current := s.values[info.Name].data; current != nil && string(current) != info.Default {
			facts = append(facts, "current: "+brief(current))
		} else if info.Required {
			facts = append(facts, "required")
		}
		fmt.Fprintf(&text, "%s: %s (%s)\n", info.Name, info.Doc, strings.Join(facts, "; "))
	}
	return text.String()
}

func (s Set) position(name string) int {
	return slices.IndexFunc(s.decls, func(d Decl) bool { return d.Info().Name == name })
}

func (s Set) declares(name string) bool { return s.position(name) >= 0 }

func (s Set) names() []string {
	declared := make([]string, len(s.decls))
	for i, decl := range s.decls {
		declared[i] = decl.Info().Name
	}
	return declared
}

func brief(value []byte) string { return display.Fit(string(value), 80) }
