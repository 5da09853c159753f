// Package scalar has the kernels and accumulators of the stages that work on columns of numbers.
package scalar
