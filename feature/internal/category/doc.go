// Package category has the kernels and accumulators of the stages that index or encode categories.
package category
