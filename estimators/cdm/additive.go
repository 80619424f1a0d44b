package cdm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// additive has an intercept and a main effect of each attribute, under a link.
type additive struct {
	link        Link
	design      [][]float64 // a row for each pattern
	constraints []constraint
}

func newAdditive(link Link, attributes int, monotone bool) *additive {
	r := &additive{link: link}
	for pattern := range 1 << attributes {
		row, negated := make([]float64, 1+attributes), make([]float64, 1+attributes)
		for i := range row {
			row[i] = float64((pattern<<1 | 1) >> i & 1)
		}
		r.design = append(r.design, row)
		r.constraints = append(r.constraints, constraint{row, link.apply(margin)}, constraint{floats.ScaleTo(negated, -1, row), -link.apply(1 - margin)})
	}
	for i := 1; monotone && i <= attributes; i++ {
		effect := make([]float64, 1+attributes)
		effect[i] = 1
		r.constraints = append(r.constraints, constraint{effect, 0})
	}
	return r
}

func (r *additive) Size() int          { return len(r.design[0]) }
func (r *additive) Cells() int         { return len(r.design) }
func (*additive) Cell(pattern int) int { return pattern }

func (r *additive) chance(x []float64, cell int) (p, slope float64) {
	p, slope = r.link.invert(floats.Dot(r.design[cell], x))
	return min(max(p, margin/2), 1-margin/2), slope
}

func (r *additive) Probabilities(x, p []float64) {
	for cell := range r.design {
		p[cell], _ = r.chance(x, cell)
	}
}

func (r *additive) Gradient(x []float64, cell int, dst []float64) {
	_, slope := r.chance(x, cell)
	floats.ScaleTo(dst, slope, r.design[cell])
}

func (r *additive) Start(x []float64, chance func(pattern int) float64) {
	right := make([]float64, r.Cells())
	for pattern := range right {
		right[pattern] = clearOf(chance(pattern))
	}
	clear(x)
	x[0] = r.link.apply(0.5)
	r.Maximise(x, right, slices.Repeat([]float64{1}, len(right)))
}

func (r *additive) logLikelihood(x, right, total []float64) (sum float64) {
	for cell := range r.design {
		p, _ := r.chance(x, cell)
		sum += right[cell]*math.Log(p) + (total[cell]-right[cell])*math.Log1p(-p)
	}
	return sum
}

// Maximise is Newton's method, with each step projected onto the constraints.
// The likelihood is concave under all three links.
func (r *additive) Maximise(x, right, total []float64) {
	const mostSteps, mostHalvings, precision = 25, 20, 1e-7
	before, trial := r.logLikelihood(x, right, total), make([]float64, len(x))
	for range mostSteps {
		step := r.newtonStep(x, right, total)
		for halvings := 0; ; halvings++ {
			if halvings == mostHalvings || floats.Norm(step, math.Inf(1)) < precision {
				return
			}
			if after := r.logLikelihood(floats.AddTo(trial, x, step), right, total); after >= before && r.valid(trial) {
				before = after
				break
			}
			floats.Scale(0.5, step)
		}
		copy(x, trial)
	}
}

func (r *additive) newtonStep(x, right, total []float64) []float64 {
	gradient, hessian := make([]float64, len(x)), engine.NewSymmetric(len(x))
	for cell, row := range r.design {
		p, slope := r.chance(x, cell)
		wrong := total[cell] - right[cell]
		floats.AddScaled(gradient, slope*(right[cell]/p-wrong/(1-p)), row)
		curvature := total[cell] * slope
		switch r.link {
		case Identity:
			curvature = right[cell]/(p*p) + wrong/((1-p)*(1-p))
		case Log:
			curvature = wrong * p / ((1 - p) * (1 - p))
		}
		// A cell with no wrong answer is flat under the log link, and would send the step far away.
		curvature = max(curvature, 0.01*total[cell])
		for i := range row {
			floats.AddScaled(hessian.Values[i*len(x):][:len(x)], curvature*row[i], row)
		}
	}
	for i := range x {
		*hessian.At(i, i) += 1e-9**hessian.At(i, i) + 1e-6
	}
	solve := func(v []float64) []float64 {
		v = slices.Clone(v)
		hessian.Block(engine.Span{To: len(x)}).Solve(v)
		return v
	}
	target := solve(gradient)
	floats.Add(target, x)
	project(target, r.constraints, solve)
	floats.Sub(target, x)
	return target
}

func (r *additive) valid(x []float64) bool {
	return !slices.ContainsFunc(r.constraints, func(c constraint) bool { return !(c.slack(x) > -margin/10) })
}

// Confine shortens the extrapolation until it uses at most three quarters of the room that plain has.
func (r *additive) Confine(x, plain []float64) {
	share := 1.0
	for _, c := range r.constraints {
		if room, left := c.slack(plain), c.slack(x); left < room/4-margin/100 && left < room {
			share = min(share, max(0, 0.75*room/(room-left)))
		}
	}
	for i := range x {
		x[i] = plain[i] + share*(x[i]-plain[i])
	}
}
