// Package text has the kernels and accumulators of the stages that split text, and count or hash terms.
package text
