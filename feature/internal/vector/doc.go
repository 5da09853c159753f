// Package vector has the kernels and accumulators of the stages that build, scale or project vectors.
package vector
