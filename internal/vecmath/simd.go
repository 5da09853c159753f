// Package vecmath does arithmetic on slices of doubles. It is the one importer of the SIMD library.
//
// Except for [Sum] and [SumOfSquares], every operation gives the same bits on every CPU. That
// includes an [Affine] map, whose sums have one order.
package vecmath

import (
	"github.com/tphakala/simd/f64"
	"github.com/tphakala/simd/i32"
)

// Abs sets dst[i] to the absolute value of x[i].
func Abs(dst, x []float64) { f64.Abs(dst, x) }

// Add sets dst[i] to x[i] + y[i].
func Add(dst, x, y []float64) { f64.Add(dst, x, y) }

// AddScalar sets dst[i] to x[i] + y.
func AddScalar(dst, x []float64, y float64) { f64.AddScalar(dst, x, y) }

// Clamp sets dst[i] to the value from low to high that is nearest x[i].
func Clamp(dst, x []float64, low, high float64) { f64.Clamp(dst, x, low, high) }

// DeinterleaveN transposes rows, which lie one after another, into one slice for each column.
func DeinterleaveN(columns [][]float64, rows []float64) { f64.DeinterleaveN(columns, rows) }

// Div sets dst[i] to x[i] / y[i].
func Div(dst, x, y []float64) { f64.Div(dst, x, y) }

// Max returns the greatest of x.
func Max(x []float64) float64 { return f64.Max(x) }

// Min returns the least of x.
func Min(x []float64) float64 { return f64.Min(x) }

// Mul sets dst[i] to x[i] * y[i].
func Mul(dst, x, y []float64) { f64.Mul(dst, x, y) }

// Neg sets dst[i] to -x[i].
func Neg(dst, x []float64) { f64.Neg(dst, x) }

// Reciprocal sets dst[i] to 1 / x[i].
func Reciprocal(dst, x []float64) { f64.Reciprocal(dst, x) }

// Round sets dst[i] to the whole number nearest x[i], with halves away from zero.
func Round(dst, x []float64) { f64.Round(dst, x) }

// Scale sets dst[i] to x[i] * factor.
func Scale(dst, x []float64, factor float64) { f64.Scale(dst, x, factor) }

// Sqrt sets dst[i] to the square root of x[i].
func Sqrt(dst, x []float64) { f64.Sqrt(dst, x) }

// Sub sets dst[i] to x[i] - y[i].
func Sub(dst, x, y []float64) { f64.Sub(dst, x, y) }

// VecMat sets dst to the product of x and a matrix whose rows start stride values apart.
func VecMat(dst, x, matrix []float64, stride int) { f64.VecMat(dst, x, matrix, stride) }

// Sum adds x in an order that varies by CPU. Use it only to choose between paths that agree.
func Sum(x []float64) float64 { return f64.Sum(x) }

// SumOfSquares is [Sum] for the squares of x.
func SumOfSquares(x []float64) float64 { return f64.SumOfSquares(x) }

// SubInts is [Sub] for integers.
func SubInts(dst, x, y []int32) { i32.Sub(dst, x, y) }

// MinMaxInts returns the least and the greatest of x.
func MinMaxInts(x []int32) (least, most int32) { return i32.MinMax(x) }
