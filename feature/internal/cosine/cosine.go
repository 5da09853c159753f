// Package cosine computes the orthonormal discrete cosine transform in n log n steps, for any n.
package cosine

import (
	"math"
	"math/bits"
	"math/cmplx"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/stagecraft/stagecraft/internal/vecmath"
)

// slowFactor is the least prime factor of a length for which a chirp is faster than the plain FFT.
// That takes n*p steps if the length n has the prime factor p.
const slowFactor = 200

// A Plan keeps the tables for the length that it last saw. The zero value is ready. It is not safe
// for concurrent use.
type Plan struct {
	n     int
	wave  fourier.QuarterWaveFFT
	chirp *chirp // in place of wave, if not nil
	short vecmath.Scratch
}

// Transform replaces x with its transform of type II or, if inverse, of type III.
func (p *Plan) Transform(x []float64, inverse bool) {
	if len(x) <= shortLength {
		var from [shortLength]float64
		p.TransformAll(x, from[:copy(from[:], x)], len(x), inverse)
		return
	}
	if len(x) != p.n {
		p.n, p.chirp = len(x), nil
		if hasSlowFactor(p.n) {
			p.chirp = newChirp(p.n)
		} else {
			p.wave.Reset(p.n)
		}
	}
	scale := math.Sqrt(2 / float64(p.n))
	switch {
	case p.chirp != nil:
		p.chirp.transform(x, inverse)
	case inverse: // gonum's sums count every term twice but the first
		x[0] *= math.Sqrt2
		p.wave.CosCoefficients(x, x)
		scale /= 2
	default: // and here every term four times
		p.wave.CosSequence(x, x)
		x[0] /= math.Sqrt2
		scale /= 4
	}
	for i := range x {
		x[i] *= scale
	}
}

// TransformAll sets dst to the transforms of the vectors of length n that follow one another in x.
// The two must not overlap.
func (p *Plan) TransformAll(dst, x []float64, n int, inverse bool) {
	switch {
	case n > shortLength:
		copy(dst, x)
		for ; len(dst) > 0; dst = dst[n:] {
			p.Transform(dst[:n], inverse)
		}
	case n == 0:
	case inverse:
		matrices()[n].inverse.ApplyDense(dst, x, &p.short)
	default:
		matrices()[n].forward.ApplyDense(dst, x, &p.short)
	}
}

// shortLength is the greatest length at which multiplying by the transform's matrix beats an FFT.
const shortLength = 16

type matrix struct{ forward, inverse *vecmath.Affine }

// matrices has the matrices for each short length above 0.
var matrices = sync.OnceValue(func() []matrix {
	all := make([]matrix, shortLength+1)
	for n := 1; n < len(all); n++ {
		forward, inverse := make([][]float64, n), make([][]float64, n)
		for k := range n {
			scale := math.Sqrt(float64(min(k+1, 2)) / float64(n))
			for j := range n {
				weight := scale * math.Cos(math.Pi*float64(k*(2*j+1)%(4*n))/float64(2*n))
				forward[k] = append(forward[k], weight)
				inverse[j] = append(inverse[j], weight)
			}
		}
		all[n].forward, _ = vecmath.NewAffine(forward, make([]float64, n)) // they are square
		all[n].inverse, _ = vecmath.NewAffine(inverse, make([]float64, n))
	}
	return all
})

func hasSlowFactor(n int) bool {
	for factor := 2; factor < slowFactor && n >= slowFactor; factor++ {
		for n%factor == 0 {
			n /= factor
		}
	}
	return n >= slowFactor
}

// A chirp does the transform as a convolution whose length is a power of two. It is Bluestein's
// method, which rests on 2jk = j^2 + k^2 - (k-j)^2.
type chirp struct {
	fft             *fourier.CmplxFFT
	samples, cosine []complex128 // the factor for x[j], and for y[k]
	filter, work    []complex128
}

func newChirp(n int) *chirp {
	size := 2 << bits.Len(uint(n-1))
	c := &chirp{
		fft:     fourier.NewCmplxFFT(size),
		samples: make([]complex128, n), cosine: make([]complex128, n),
		filter: make([]complex128, size), work: make([]complex128, size),
	}
	turn := func(steps int64) complex128 { return cmplx.Rect(1, -math.Pi*float64(steps%int64(4*n))/float64(2*n)) }
	for j := range int64(n) {
		c.samples[j], c.cosine[j] = turn(j*j), turn(j*j+j)
		c.filter[j] = cmplx.Conj(c.samples[j]) / complex(float64(size), 0)
		c.filter[(size-int(j))%size] = c.filter[j]
	}
	c.cosine[0] /= math.Sqrt2
	c.fft.Coefficients(c.filter, c.filter)
	return c
}

// transform replaces x with its transform, but leaves the factor sqrt(2/n) to the caller.
func (c *chirp) transform(x []float64, inverse bool) {
	before, after := c.samples, c.cosine
	if inverse {
		before, after = after, before
	}
	clear(c.work)
	for i, value := range x {
		c.work[i] = complex(value, 0) * before[i]
	}
	for i, value := range c.fft.Coefficients(c.work, c.work) {
		c.work[i] = value * c.filter[i]
	}
	c.fft.Sequence(c.work, c.work)
	for i := range x {
		x[i] = real(c.work[i] * after[i])
	}
}
