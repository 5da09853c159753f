package xgboostio

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/display"
	"github.com/stagecraft/stagecraft/io/internal/booster"
	"github.com/stagecraft/stagecraft/predict"
)

// objective returns how the margins become predictions, and what each margin starts from.
func (f *file) objective() (head predict.Head, base []float64, err error) {
	params := f.Learner.Params
	outputs := max(1, params.Classes, params.Targets)
	if outputs > booster.MaxOutputs {
		return head, nil, fmt.Errorf("there are %d outputs, and the limit is %d", outputs, booster.MaxOutputs)
	}
	toMargin := func(score float32) float32 { return score }
	name := f.Learner.Objective.Name
	switch name {
	case "reg:squarederror", "reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror",
		"binary:logitraw", "rank:pairwise", "rank:ndcg", "rank:map":
	case "reg:quantileerror":
		// 3.2 leaves several quantiles as they are, and 3.4 sorts them. No case records what 3.3 does.
		if f.isAtLeast(3, 4) {
			head.Link = "sort"
		} else if f.isAtLeast(3, 3) && outputs > 1 {
			return head, nil, booster.Unsupported("several quantiles from XGBoost 3.3; load and save the model with a later version")
		}
	case "count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft":
		head.Link = "exp"
		toMargin = logf
	case "reg:logistic":
		head.Link = "sigmoid"
		toMargin = logit
	case "binary:logistic":
		head = predict.Head{Classes: 2, Link: "sigmoid", Decision: "probability"}
		toMargin = logit
	case "binary:hinge":
		head = predict.Head{Classes: 2, Decision: "score"}
	case "multi:softprob":
		head = predict.Head{Classes: outputs, Link: "softmax", Decision: "probability"}
	case "multi:softmax":
		head = predict.Head{Classes: outputs, Link: "softmax", Decision: "score"}
	default:
		return head, nil, booster.Unsupported("the objective is %q", display.Fit(name, 40))
	}
	if head.Classes > 0 && params.Targets > 1 {
		return head, nil, booster.Unsupported("multi-label classification, here %s with %d targets", name, params.Targets)
	}

	// The base score is one number for all outputs or, from 3.1, a list.
	for text := range strings.SplitSeq(strings.Trim(params.BaseScore, "[]"), ",") {
		score, err := strconv.ParseFloat(strings.TrimSpace(text), 32)
		margin := float64(toMargin(float32(score)))
		if err != nil || math.IsNaN(margin) {
			return head, nil, fmt.Errorf("the base score %q does not suit %s", display.Fit(text, 40), name)
		}
		base = append(base, margin)
	}
	if len(base) == 1 {
		base = slices.Repeat(base, outputs)
	}
	if len(base) != outputs {
		return head, nil, fmt.Errorf("there are %d base scores for %d outputs", len(base), outputs)
	}
	return head, base, nil
}

func logit(p float32) float32 { return -logf(float32(1/p) - 1) }

// logf gives the bits of the logf in glibc and musl, which XGBoost calls on Linux. For about one base
// score in a hundred that is not the nearest float32, and every margin would inherit the difference.
//
// With x = 2^k·z, it finds the centre c of the sixteenth of z's range that z lies in, and sums
// k·ln 2, ln c and a short polynomial for ln(z/c). The constants are those of Arm's Optimized Routines.
func logf(x float32) float32 {
	if !(x >= 0x1p-126 && x <= math.MaxFloat32) {
		return float32(math.Log(float64(x)))
	}
	const (
		rangeStart = 0x3f330000 // the bits of the least z, about 0.7
		a2, a3, a4 = -0x1.ffffef20a4123p-2, 0x1.5575b0be00b6ap-2, -0x1.00ea348b88334p-2
	)
	offset := math.Float32bits(x) - rangeStart
	k := int(int32(offset) >> 23)
	inverse := inverseCentres[offset>>19%16]
	r := math.FMA(math.Ldexp(float64(x), -k), inverse, -1)
	square := float64(r * r)
	tail := math.FMA(a4, square, math.FMA(a3, r, a2))
	return float32(math.FMA(tail, square, math.FMA(float64(k), math.Ln2, -math.Log(inverse))+r))
}

var inverseCentres = [16]float64{
	0x1.661ec79f8f3bep+0, 0x1.571ed4aaf883dp+0, 0x1.49539f0f010bp+0, 0x1.3c995b0b80385p+0,
	0x1.30d190c8864a5p+0, 0x1.25e227b0b8eap+0, 0x1.1bb4a4a1a343fp+0, 0x1.12358f08ae5bap+0,
	0x1.0953f419900a7p+0, 1, 0x1.e608cfd9a47acp-1, 0x1.ca4b31f026aap-1,
	0x1.b2036576afce6p-1, 0x1.9c2d163a1aa2dp-1, 0x1.886e6037841edp-1, 0x1.767dcf5534862p-1,
}
