package rule

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// additive is link(P) = δ₀ + Σ δₖαₖ: the A-CDM, the LLM or the reduced RUM (de la Torre 2011).
type additive struct {
	link        Link
	design      [][]float64 // for each pattern: 1, α₁, α₂, …
	constraints []constraint
}

func newAdditive(link Link, attributes int, monotone bool) *additive {
	r := &additive{link: link}
	size := 1 + attributes
	everyAttribute := 1<<attributes - 1
	for pattern := range 1 << attributes {
		row := make([]float64, size)
		row[0] = 1
		for k := range attributes {
			row[1+k] = float64(pattern >> k & 1)
		}
		r.design = append(r.design, row)
		// Each probability stays within its margins. Under monotone the two extreme patterns bound the others.
		if !monotone || pattern == 0 {
			r.constraints = append(r.constraints, constraint{row, link.Apply(Margin)})
		}
		if !monotone || pattern == everyAttribute {
			negated := floats.ScaleTo(make([]float64, size), -1, row)
			r.constraints = append(r.constraints, constraint{negated, -link.Apply(1 - Margin)})
		}
	}
	for k := 1; monotone && k < size; k++ {
		effect := make([]float64, size)
		effect[k] = 1
		r.constraints = append(r.constraints, constraint{effect, 0})
	}
	return r
}

func (r *additive) Size() int          { return len(r.design[0]) }
func (r *additive) Cells() int         { return len(r.design) }
func (*additive) Cell(pattern int) int { return pattern }

// chance returns a cell's probability, and its derivative on the link's scale.
func (r *additive) chance(x []float64, cell int) (p, slope float64) {
	p, slope = r.link.Invert(floats.Dot(r.design[cell], x))
	return min(max(p, Margin/2), 1-Margin/2), slope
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

// Start fits the rule to one answer in each cell.
func (r *additive) Start(x []float64, chance func(pattern int) float64) {
	counts := NewCounts(r.Cells())
	for pattern := range r.design {
		counts.Right[pattern] = awayFromEdges(chance(pattern))
		counts.Wrong[pattern] = 1 - counts.Right[pattern]
	}
	clear(x)
	x[0] = r.link.Apply(0.5)
	r.Maximise(x, counts)
}

// Maximise is Newton's method, with each step projected onto the constraints and
// halved until it gains. The likelihood is concave under all three links.
func (r *additive) Maximise(x []float64, counts Counts) {
	// Newton's method needs a handful of steps, and the precision is far finer than EM's.
	const mostSteps, precision = 25, 1e-7
	p := make([]float64, r.Cells())
	logLikelihood := func(x []float64) float64 {
		r.Probabilities(x, p)
		return counts.LogLikelihood(p)
	}
	best := logLikelihood(x)
	trial := make([]float64, len(x))
	for range mostSteps {
		for step := r.newtonStep(x, counts); ; floats.Scale(0.5, step) {
			if length := floats.Norm(step, 1); !(precision < length && length < math.MaxFloat64) {
				return
			}
			floats.AddTo(trial, x, step)
			if loglik := logLikelihood(trial); loglik >= best && r.valid(trial) {
				best = loglik
				break
			}
		}
		copy(x, trial)
	}
}

func (r *additive) newtonStep(x []float64, counts Counts) []float64 {
	gradient := make([]float64, len(x))
	information := engine.NewSymmetric(len(x))
	for cell, row := range r.design {
		p, slope := r.chance(x, cell)
		floats.AddScaled(gradient, slope*(counts.Right[cell]/p-counts.Wrong[cell]/(1-p)), row)
		curvature := r.curvature(p, counts.Right[cell], counts.Wrong[cell])
		for i := range row {
			floats.AddScaled(information.Values[i*len(x):][:len(x)], curvature*row[i], row)
		}
	}
	// The ridge holds an effect that no answers bear on.
	for i := range x {
		*information.At(i, i) = *information.At(i, i)*(1+1e-9) + 1e-6
	}
	solve := func(v []float64) []float64 {
		v = slices.Clone(v)
		information.Block(engine.Span{To: len(x)}).Solve(v)
		return v
	}
	target := solve(gradient)
	floats.Add(target, x)
	project(target, r.constraints, solve)
	floats.Sub(target, x)
	return target
}

// curvature returns minus the second derivative of a cell's log-likelihood on the link's scale.
func (r *additive) curvature(p, right, wrong float64) float64 {
	q := 1 - p
	switch r.link {
	case Identity:
		return right/(p*p) + wrong/(q*q)
	case Log:
		// A cell with no wrong answer is flat, and would send the step far away.
		return max(wrong*p/(q*q), 0.01*(right+wrong))
	}
	return (right + wrong) * max(p*q, 0.01)
}

// valid allows for the rounding that a projection leaves.
func (r *additive) valid(x []float64) bool {
	return !slices.ContainsFunc(r.constraints, func(c constraint) bool { return !(c.slack(x) > -Margin/10) })
}

// Confine shortens the extrapolation until it uses at most three quarters of the slack that plain has.
func (r *additive) Confine(x, plain []float64) {
	share := 1.0
	for _, c := range r.constraints {
		before := c.slack(plain)
		after := c.slack(x)
		if after < before/4-Margin/100 && after < before {
			share = min(share, max(0, 0.75*before/(before-after)))
		}
	}
	for i := range x {
		x[i] = plain[i] + share*(x[i]-plain[i])
	}
}
