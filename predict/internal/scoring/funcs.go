package scoring

import "github.com/stagecraft/stagecraft/internal/vecmath"

// Affine returns the function whose scores are the outputs of m.
func Affine(m *vecmath.Affine) Func {
	return func(dst []float64, x *Batch, w *Workspace) error {
		x.Apply(dst, m, w)
		return nil
	}
}

// OpposedAffine returns the function whose scores are -y and y, for the one output y of m. It is
// [Opposed] of [Affine] without the call between them, which shows in so small a model.
func OpposedAffine(m *vecmath.Affine) Func {
	return func(dst []float64, x *Batch, w *Workspace) error {
		x.Apply(dst[x.Rows:], m, w)
		Oppose(dst)
		return nil
	}
}

// Opposed returns the function whose scores are -m and m, for the one score m of margin.
func Opposed(margin Func) Func {
	return func(dst []float64, x *Batch, w *Workspace) error {
		if err := margin(dst[x.Rows:], x, w); err != nil {
			return err
		}
		Oppose(dst)
		return nil
	}
}

// Then returns the function that scores with score, and then lets change alter the scores in place.
func Then(score Func, change func(scores []float64)) Func {
	return func(dst []float64, x *Batch, w *Workspace) error {
		if err := score(dst, x, w); err != nil {
			return err
		}
		change(dst)
		return nil
	}
}

// Seconds returns the function whose scores are the second scores of some models of two classes.
func Seconds(models []Func) Func {
	return func(dst []float64, x *Batch, w *Workspace) error {
		w.parts = Resize(w.parts, len(models))
		w.Layers[0] = Resize(w.Layers[0], 2*x.Rows)
		pairs := w.Layers[0]
		for i, score := range models {
			if err := score(pairs, x, &w.parts[i]); err != nil {
				return err
			}
			for row := range x.Rows {
				dst[row*len(models)+i] = pairs[2*row+1]
			}
		}
		return nil
	}
}

// Divide divides each of values by divisor.
func Divide(values []float64, divisor float64) {
	for i := range values {
		values[i] /= divisor
	}
}

// Network returns the function that passes a vector through layers, with the logistic function
// between them.
func Network(layers []*vecmath.Affine) Func {
	hidden, last := layers[:len(layers)-1], layers[len(layers)-1]
	return func(dst []float64, x *Batch, w *Workspace) error {
		var next Batch
		for i, layer := range hidden {
			units := w.Through(i%2, layer, x)
			Sigmoids(units)
			next.Set(x.Rows, layer.Outputs(), nil, units)
			x = &next
		}
		x.Apply(dst, last, w)
		return nil
	}
}
