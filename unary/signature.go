package unary

import (
	"reflect"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/types"
)

// Signature returns the function's types, such as "double? -> array<string>". A question mark
// stands where the function sees or makes nulls.
func (u *UnaryTransformer[I, O]) Signature() string {
	p := u.Params()
	d := u.definition
	if d.hasBuiltOutput {
		if built, ok := u.tryResolve(); ok {
			d = built
		}
	}
	return spell(reflect.TypeFor[I](), typeOf[I](p)) + " -> " + spell(reflect.TypeFor[O](), d.outputType(p))
}

// tryResolve returns the stage's definition, unless its params are wrong. Binding reports that.
func (u *UnaryTransformer[I, O]) tryResolve() (d definition[I, O], ok bool) {
	defer func() { _ = recover() }()
	if u.Params().Err() != nil {
		return d, false
	}
	d, err := u.resolve(u.Params())
	return d, err == nil
}

func spell(goType reflect.Type, t types.DataType) string {
	if goType.Kind() == reflect.Pointer {
		return spell(goType.Elem(), t) + "?"
	}
	if colbuf.HoldsNull(goType, t) {
		return t.String() + "?"
	}
	switch children := t.Children(); {
	case t.Kind() == types.KindArray && (goType.Kind() == reflect.Slice || goType.Kind() == reflect.Array):
		return "array<" + spell(goType.Elem(), children[0].Type) + ">"
	case t.Kind() == types.KindMap && goType.Kind() == reflect.Map:
		return "map<" + spell(goType.Key(), children[0].Type) + "," + spell(goType.Elem(), children[1].Type) + ">"
	case t.Kind() == types.KindStruct && goType.Kind() == reflect.Struct:
		members, _ := colbuf.Members(goType, t) // t was made from them
		var parts []string
		for i, member := range members {
			parts = append(parts, member.Name+":"+spell(member.Type, children[i].Type))
		}
		return "struct<" + strings.Join(parts, ",") + ">"
	}
	return t.String()
}
