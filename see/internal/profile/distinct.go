package profile

import (
	"math"
	"math/bits"
)

const registerBits = 14

// A hyperLogLog estimates the number of distinct hashes, with a standard error of 0.8%.
type hyperLogLog [1 << registerBits]uint8

func (h *hyperLogLog) add(hash uint64) {
	register := &h[hash>>(64-registerBits)]
	*register = max(*register, uint8(bits.LeadingZeros64(hash<<registerBits|1))+1)
}

// estimate is Ertl's estimator, which needs no table of corrections for small counts. The term for
// full registers is left out, as hashes of 64 bits never fill one.
func (h *hyperLogLog) estimate() int64 {
	const m = float64(len(h))
	var empty, sum float64
	for _, register := range h {
		if register == 0 {
			empty++
		} else {
			sum += math.Ldexp(1, -int(register))
		}
	}
	if empty == m {
		return 0
	}
	sigma := empty / m
	for x, weight := sigma*sigma, 1.0; x > 0; x, weight = x*x, 2*weight {
		sigma += x * weight
	}
	return int64(math.Round(m * m / (2 * math.Ln2) / (sum + float64(m*sigma))))
}

// mix is SplitMix64's finaliser, a hash of 64 bits.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
