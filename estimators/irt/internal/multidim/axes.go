package multidim

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/irt/internal/rotation"
)

// normalise gives weights the length 1, and returns the length that they had.
func normalise(weights []float64) float64 {
	length := floats.Norm(weights, 2)
	floats.Scale(1/length, weights)
	return length
}

// turnAxes takes a step of Fisher scoring on each free axis. The items' own
// step sees to its length, so this one is at right angles to the weights w:
// δ = H⁻¹·(g − λ·w), with λ such that wᵀ·δ = 0. The information is H = Σ τ·E[θ·θᵀ].
func (f *Fit) turnAxes(x []float64, groups []propagation.Normal) {
	const (
		// longestTurn is in radians.
		longestTurn = 0.3
		// An axis whose items say less than this, in all, hardly turns.
		leastPrecision = 0.5
	)
	pooled := f.pooled(groups)
	prior := f.newAxisPrior(x)
	var information engine.Symmetric
	for i, a := range f.axes {
		if !a.free {
			continue
		}
		sums := f.expected.Axes[i]
		weights := a.weights.Of(x)
		gradient := slices.Clone(sums.Gradient)
		concentration, centre := prior.of(&a)
		if centre != nil {
			floats.AddScaled(gradient, concentration, centre)
		}
		solve := func(b []float64) []float64 {
			information.Reset(len(weights))
			for j, d := range a.dimensions {
				for k, e := range a.dimensions[:j+1] {
					second := pooled.Covariance(d, e) + pooled.Mean[d]*pooled.Mean[e]
					*information.At(j, k) = max(*sums.Precision, leastPrecision) * second
				}
				*information.At(j, j) += concentration
			}
			solution := slices.Clone(b)
			information.Solve(solution)
			return solution
		}
		step := solve(gradient)
		along := solve(weights)
		floats.AddScaled(step, -floats.Dot(weights, step)/floats.Dot(weights, along), along)
		floats.AddScaled(weights, min(1, longestTurn/floats.Norm(step, 2)), step)
		normalise(weights)
	}
}

// standardise moves the reference group back to mean 0 and SD 1, where nothing else sets the scale, and the items
// with it. Letting the M step move it first is the parameter expansion of Liu, Rubin & Wu (1998), which is faster.
func (f *Fit) standardise(x []float64, groups []propagation.Normal) {
	reference := groups[f.Reference]
	origin := make([]float64, f.Dimensions())
	unit := make([]float64, f.Dimensions())
	for d, s := range f.scales {
		unit[d] = 1
		if !s.anchored {
			origin[d] = reference.Mean[d]
		}
		if !s.hasUnit() {
			unit[d] = math.Sqrt(reference.Covariance(d, d))
		}
	}
	for _, group := range groups {
		for d := range origin {
			group.Mean[d] = (group.Mean[d] - origin[d]) / unit[d]
			if d >= group.Core.N {
				group.Testlets[d-group.Core.N] /= unit[d] * unit[d]
				continue
			}
			for e := range d + 1 {
				*group.Core.At(d, e) /= unit[d] * unit[e]
			}
		}
	}
	for _, a := range f.axes {
		weights := a.weights.Of(x)
		shift := propagation.Axis{Dimensions: a.dimensions, Weights: weights}.At(origin)
		stretch := 1.0
		switch {
		case a.free:
			for k, d := range a.dimensions {
				weights[k] *= unit[d]
			}
			stretch = normalise(weights)
		case len(weights) == 1:
			stretch = unit[a.dimensions[0]]
		}
		f.substitute(x, a, shift, stretch)
	}
}

// substitute rewrites the items of an axis z as functions of z′, where z = shift + stretch·z′.
func (f *Fit) substitute(x []float64, a axis, shift, stretch float64) {
	for _, item := range a.items {
		f.Table.SubstituteItem(x, item, shift, stretch)
	}
}

// decorrelate makes the reference group's dimensions uncorrelated in x. With its correlations R = L·Lᵀ, it
// takes θ = L·θ′. Any rotation of L would do, so it takes the one that leaves the slopes nearest to those
// before the step (Schönemann 1966). Otherwise they could turn for ever without changing the fit.
func (f *Fit) decorrelate(x, before []float64, groups []propagation.Normal) {
	root := covariance.MapEigenvalues(covariance.Dense(groups[f.Reference].Core), math.Sqrt)
	var rooted, overlap, factor, inverse mat.Dense
	rooted.Mul(f.Slopes(x), root)
	overlap.Mul(rooted.T(), f.Slopes(before))
	factor.Mul(root, rotation.NearestOrthogonal(&overlap))
	_ = inverse.Inverse(&factor) // R is bounded away from singular
	f.changeBasis(x, groups, &inverse, factor.T())
}

// changeBasis replaces θ by forward·θ, and the weights w of each free axis by backward·w.
func (f *Fit) changeBasis(x []float64, groups []propagation.Normal, forward, backward mat.Matrix) {
	for _, group := range groups {
		transform(group.Mean, forward)
		covariance.Store(group.Core, covariance.Sandwich(forward, covariance.Dense(group.Core)))
	}
	for _, a := range f.axes {
		if weights := a.weights.Of(x); a.free {
			transform(weights, backward)
			f.substitute(x, a, 0, normalise(weights))
		}
	}
}

// Slopes returns the slopes of an exploratory fit, with a row for each item. That of an item whose slopes are not
// estimated is zero.
func (f *Fit) Slopes(x []float64) *mat.Dense {
	slopes := mat.NewDense(len(f.Items), f.Dimensions(), nil)
	for item := range f.Items {
		if a := f.axes[f.axisOf[item]]; a.free {
			floats.ScaleTo(slopes.RawRowView(item), f.Table.Items[item].Slope(x), a.weights.Of(x))
		}
	}
	return slopes
}

// transform overwrites v with m·v.
func transform(v []float64, m mat.Matrix) {
	var product mat.VecDense
	product.MulVec(m, mat.NewVecDense(len(v), v))
	copy(v, product.RawVector().Data)
}
