package irt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// invertByBlocks inverts the diagonal blocks B of the information I alone, which
// misses the uncertainty that all items share: that of the scale. It is put back
// exactly along the directions V in which the scale can shift, stretch or bend:
//
//	I⁻¹ ≈ B⁻¹ + V·[(VᵀIV)⁻¹ − (VᵀBV)⁻¹]·Vᵀ.
func (f *fit) invertByBlocks(in *information, x []float64, logP engine.Table) (covariance, error) {
	directions := f.warps(in, x)
	missing := engine.NewBlocks(in.spans, directions)
	if err := f.missing(in, logP, missing); err != nil {
		return nil, err
	}
	whole, diagonal, blockOf := missing.Projected, engine.NewSymmetric(len(directions)), make([]int, in.size())
	floats.Scale(-1, whole.Values)
	for b, span := range in.spans {
		block := missing.Diagonal[b]
		if span.Len() == 0 {
			continue
		}
		floats.SubTo(block.Values, in.complete[b].Values, block.Values)
		for k, v := range directions {
			for l, w := range directions[:k+1] {
				*whole.At(k, l) += in.complete[b].Form(span.Of(v), span.Of(w))
				*diagonal.At(k, l) += block.Form(span.Of(v), span.Of(w))
			}
		}
		block.Invert()
		for i := span.From; i < span.To; i++ {
			blockOf[i] = b
		}
	}
	whole.Invert()
	diagonal.Invert()
	floats.Sub(whole.Values, diagonal.Values)
	across := func(i int) []float64 {
		v := make([]float64, len(directions))
		for k := range v {
			v[k] = directions[k][i]
		}
		return v
	}
	return func(i, j int) float64 {
		shared := whole.Form(across(i), across(j))
		if b := blockOf[i]; b == blockOf[j] {
			return shared + *missing.Diagonal[b].At(i-in.spans[b].From, j-in.spans[b].From)
		}
		return shared
	}, nil
}

// warps returns an orthonormal basis of the changes in the free parameters that
// move the groups as one, and that move θ to θ + δ(θ) for smooth δ.
func (f *fit) warps(in *information, x []float64) (basis [][]float64) {
	groups := f.groups(x)
	mean, sd := groups[f.reference].moments()
	add := func(change func(set func(parameter int, by float64))) {
		v := make([]float64, in.size())
		change(func(parameter int, by float64) {
			if i := in.index[parameter]; i >= 0 {
				v[i] = by
			}
		})
		length := floats.Norm(v, 2)
		for _, earlier := range basis {
			floats.AddScaled(v, -floats.Dot(v, earlier), earlier)
		}
		if rest := floats.Norm(v, 2); rest > 0.1*length {
			floats.Scale(1/rest, v)
			basis = append(basis, v)
		}
	}
	for moment := range 2 {
		add(func(set func(int, float64)) {
			for g := range groups {
				set(f.itemParameters()+2*g+moment, 1)
			}
		})
	}
	// δ has a constant or a linear term, times a power of where the item lies.
	for _, warp := range []struct{ shift, stretch, power float64 }{{1, 0, 0}, {0, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 0, 2}, {0, 1, 2}} {
		add(func(set func(int, float64)) {
			for item := range f.items {
				u := &f.items[item]
				c := u.curve(x)
				for k, d := range c.intercepts() {
					size := c.slope() * math.Pow(math.Tanh((-d/c.slope()-mean)/(2*sd)), warp.power)
					set(u.span.From, size*warp.stretch)
					set(u.span.From+1+k, size*warp.shift)
				}
			}
		})
	}
	return basis
}
