package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stagecraft/stagecraft/registry"
	"github.com/stagecraft/stagecraft/types"
	"github.com/stagecraft/stagecraft/unary"
)

// Kroner reads "kr 3 200 000,-", "2.9m" and "950k". It can fail.
var kroner = registry.Register("homes.kroner", unary.NewErr(types.Double, func(text string) (float64, error) {
	return strconv.ParseFloat(plainPrice.Replace(text), 64)
}))
var plainPrice = strings.NewReplacer("kr", "", ",-", "", " ", "", "k", "e3", "m", "e6")

// SquareMetres reads "54 m2" and "610 sq ft".
var squareMetres = registry.Register("homes.squareMetres", unary.NewErr(types.Double, func(text string) (float64, error) {
	if feet, ok := strings.CutSuffix(text, "sq ft"); ok {
		area, err := strconv.ParseFloat(strings.TrimSpace(feet), 64)
		return area * 0.09290304, err
	}
	return strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "m2")), 64)
}))

// Rooms gives two columns of "2 bed 1 bath".
var rooms = registry.Register("homes.rooms", unary.NewErr(types.Of[layout](), func(text string) (l layout, err error) {
	if text == "studio" {
		return layout{Beds: 0, Baths: 1}, nil
	}
	_, err = fmt.Sscanf(text, "%d bed %d bath", &l.Beds, &l.Baths)
	return l, err
}))

type layout struct{ Beds, Baths int }

// Season puts December beside January, in a vector with named slots.
var season = registry.Register("homes.season", unary.New(types.VectorType, func(day time.Time) types.Vector {
	return types.Dense(math.Sincos(2 * math.Pi * float64(day.YearDay()) / 365.25))
}).WithSlotNames("sin", "cos"))

// CapOutliers learns a column's median, and caps its values at three times that.
var capOutliers = registry.Register("homes.capOutliers", unary.NewFit(types.Double,
	func(values []float64) (float64, error) {
		if len(values) == 0 {
			return 0, errors.New("there are no values")
		}
		slices.Sort(values)
		return 3 * values[len(values)/2], nil
	}, math.Min))

// Centre subtracts a column's mean. It learns a row at a time, so it fits on a file of any size.
var centre = registry.Register("homes.centre", unary.NewStreamFit(types.Double,
	func() *mean { return new(mean) },
	func(m *mean, x float64) float64 { return x - m.Sum/m.Count }))

type mean struct{ Sum, Count float64 }

func (m *mean) Add(x float64)     { m.Merge(&mean{x, 1}) }
func (m *mean) Merge(other *mean) { *m = mean{m.Sum + other.Sum, m.Count + other.Count} }
