package colbuf

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/stagecraft/stagecraft/types"
)

// A Place says where a struct keeps a number, a string or a vector.
type Place struct {
	offset    uintptr
	kind      types.Kind
	isPointer bool
}

// IsPointer reports whether the field only points to its value.
func (p Place) IsPointer() bool { return p.isPointer }

// Places returns the place of each of the given fields of the codec's struct. It reports false
// unless each is a vector, or is or points to a string, a double, an int64, a float or an int32.
func (k *Codec[T]) Places(fields []int) ([]Place, bool) {
	places := make([]Place, len(fields))
	for i, field := range fields {
		f := &k.fields[field]
		value := &f.codec
		if f.pointee != nil {
			value = f.pointee
		}
		isNumber := value.flat && (value.kind == types.KindDouble || value.kind == types.KindInt64 ||
			value.kind == types.KindFloat || value.kind == types.KindInt32)
		if len(f.through) > 0 || !isNumber && !value.isString && f.goType != reflect.TypeFor[types.Vector]() {
			return nil, false
		}
		places[i] = Place{f.offset, value.kind, f.pointee != nil}
	}
	return places, true
}

// Fields reads and writes one Go value in place. Each method must suit the field's place.
type Fields struct {
	base   unsafe.Pointer
	places []Place
}

// FieldsOf returns the fields of *value at places, which come from a codec of T.
func FieldsOf[T any](value *T, places []Place) Fields { return Fields{unsafe.Pointer(value), places} }

// Overlap reports whether two values share memory.
func Overlap[A, B any](a *A, b *B) bool {
	distance := uintptr(unsafe.Pointer(b)) - uintptr(unsafe.Pointer(a))
	return distance < unsafe.Sizeof(*a) || -distance < unsafe.Sizeof(*b)
}

// Number returns field i as a double, or NaN if it is null.
func (f Fields) Number(i int) float64 {
	place := &f.places[i]
	at := unsafe.Add(f.base, place.offset)
	if place.isPointer {
		at = *(*unsafe.Pointer)(at)
	}
	switch {
	case at == nil:
		return notANumber
	case place.kind == types.KindDouble:
		return *(*float64)(at)
	case place.kind == types.KindInt64:
		return float64(*(*int64)(at))
	case place.kind == types.KindFloat:
		return float64(*(*float32)(at))
	}
	return float64(*(*int32)(at))
}

var notANumber = math.NaN()

// Text returns field i, and false if it is null.
func (f Fields) Text(i int) (string, bool) {
	place := &f.places[i]
	at := unsafe.Add(f.base, place.offset)
	if place.isPointer {
		at = *(*unsafe.Pointer)(at)
	}
	if at == nil {
		return "", false
	}
	return *(*string)(at), true
}

// SetNumber sets field i, which is a double or points to one.
func (f Fields) SetNumber(i int, value float64) {
	place := &f.places[i]
	if at := unsafe.Add(f.base, place.offset); place.isPointer {
		*(**float64)(at) = new(value)
	} else {
		*(*float64)(at) = value
	}
}

// Vector returns field i itself.
func (f Fields) Vector(i int) *types.Vector {
	return (*types.Vector)(unsafe.Add(f.base, f.places[i].offset))
}

// Cells holds one row of several columns as Go values, so that they can be [Fields].
type Cells struct {
	cells  []goCell
	places []Place
}

type goCell struct {
	number float64
	text   string
	null   *string // stays nil
	vector types.Vector
}

// NewCells returns n cells. Each is a number until it is loaded or used as something else.
func NewCells(n int) *Cells {
	c := &Cells{make([]goCell, n), make([]Place, n)}
	for i := range n {
		c.places[i] = Place{offset: uintptr(i) * unsafe.Sizeof(goCell{}), kind: types.KindDouble}
	}
	return c
}

// Fields returns the cells as fields.
func (c *Cells) Fields() Fields { return Fields{unsafe.Pointer(unsafe.SliceData(c.cells)), c.places} }

// HoldVector makes cell i a vector.
func (c *Cells) HoldVector(i int) {
	c.places[i] = Place{offset: uintptr(i)*unsafe.Sizeof(goCell{}) + unsafe.Offsetof(goCell{}.vector), kind: types.KindVector}
}

// LoadNumber sets cell i, a number, to the first row of a column.
func (c *Cells) LoadNumber(i int, from *Column) {
	switch {
	case from.HasNulls():
		c.cells[i].number = notANumber
	case from.kind == types.KindDouble:
		c.cells[i].number = view[float64](from.data)[0]
	default:
		c.cells[i].number = At[float64](from, 0)
	}
}

// LoadText makes cell i the one row of a column of strings. The string is lent, unless mustLast is set.
func (c *Cells) LoadText(i int, from *Column, mustLast bool) {
	cell := uintptr(i) * unsafe.Sizeof(goCell{})
	if from.HasNulls() {
		c.places[i] = Place{offset: cell + unsafe.Offsetof(goCell{}.null), isPointer: true}
		return
	}
	c.places[i] = Place{offset: cell + unsafe.Offsetof(goCell{}.text)}
	if mustLast {
		c.cells[i].text = from.keptText(0)
	} else {
		c.cells[i].text = from.LentText(0)
	}
}

// SameFunc reports whether two function values are one closure.
func SameFunc[F any](a, b F) bool {
	return *(*unsafe.Pointer)(unsafe.Pointer(&a)) == *(*unsafe.Pointer)(unsafe.Pointer(&b))
}
