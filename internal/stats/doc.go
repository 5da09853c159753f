// Package stats gathers statistics in a form that can be merged and sent to another machine.
//
// A [Sketch] finds the quantiles of a stream in bounded memory. It keeps some of the values, each
// with bounds on its rank, after Greenwald and Khanna. Nothing in it is random, so the same calls
// give the same answers.
//
// A [Summary] and a [Covariance] describe a column of vectors. They ignore null rows, and count
// the zeros that a sparse vector leaves out.
package stats
