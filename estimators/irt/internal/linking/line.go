package linking

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/scoring"
	"github.com/psyql/psyql/estimators/work"
)

// thresholds returns an item's steps, or its one difficulty.
func thresholds(c itemmodel.Curve) []float64 {
	reported := c.Report()
	if reported.Steps != nil {
		return reported.Steps
	}
	return []float64{reported.B}
}

// Location returns an item's difficulty. That of a nominal item is where its logits lie closest together.
func Location(c itemmodel.Curve) float64 {
	reported := c.Report()
	if !c.Model.Nominal {
		return reported.B
	}
	_, slope := stat.LinearRegression(reported.Slopes, reported.Intercepts, nil, false)
	return -slope
}

// slopeRatio is the unit that makes the two sets of slopes equal on average.
func slopeRatio(pairs []Pair) float64 {
	var own, reference float64
	for _, pair := range pairs {
		own += math.Abs(pair.Own.Curve.Slope())
		reference += math.Abs(pair.Reference.Curve.Slope())
	}
	return own / reference
}

func (l Line) valid() bool { return l.Unit > 0 && math.Abs(l.Unit)+math.Abs(l.Origin) < math.Inf(1) }

// meanSigma gives the thresholds the same mean and SD on both scales.
func (p *Problem) meanSigma(pairs []Pair) (Line, error) {
	var own, reference []float64
	for _, pair := range pairs {
		own = append(own, thresholds(pair.Own.Curve)...)
		reference = append(reference, thresholds(pair.Reference.Curve)...)
	}
	line := Line{Unit: slopeRatio(pairs)}
	if !p.FixedUnit {
		line.Unit = stat.StdDev(reference, nil) / stat.StdDev(own, nil)
	}
	line.Origin = stat.Mean(reference, nil) - line.Unit*stat.Mean(own, nil)
	if !line.valid() {
		return line, fmt.Errorf("the %d common items with a difficulty cannot fix a scale by mean_sigma; "+
			"it takes at least two different difficulties", len(pairs))
	}
	return line, nil
}

// start is the mean–mean line, with the thresholds weighted by their slopes so that flat items cannot upset it.
func (p *Problem) start() (Line, error) {
	var own, reference, weights float64
	for _, pair := range p.Pairs {
		weight := math.Abs(pair.Own.Curve.Slope() * pair.Reference.Curve.Slope())
		if weight > 0 {
			own += weight * Location(pair.Own.Curve)
			reference += weight * Location(pair.Reference.Curve)
			weights += weight
		}
	}
	line := Line{Unit: slopeRatio(p.Pairs)}
	line.Origin = (reference - line.Unit*own) / weights
	if !line.valid() {
		return line, fmt.Errorf("the %d common items cannot fix a scale; it takes items with slopes", len(p.Pairs))
	}
	return line, nil
}

// quadrature is a population on nodes.
type quadrature struct{ nodes, weights []float64 }

func (n Normal) quadrature() quadrature {
	const reach, count = 5, 6 * kernel.Block
	prior := scoring.Prior{Mean: n.Mean, SD: n.SD}
	q := quadrature{
		nodes:   scoring.Covering([]scoring.Prior{prior}, reach).Nodes(count),
		weights: make([]float64, count),
	}
	prior.Shares(q.nodes, q.weights)
	return q
}

// Apply returns an own curve on the reference's scale.
func (l Line) Apply(c itemmodel.Curve) itemmodel.Curve {
	moved := c.Clone()
	moved.Substitute(-l.Origin/l.Unit, 1/l.Unit)
	return moved
}

// matchCurves minimises the squared differences between curves over the reference population, by Gauss–Newton steps.
// A step shifts the scale by some SDs, and stretches it about the mean by a factor whose logarithm it gives.
func (p *Problem) matchCurves(job *work.Job, pairs []Pair, criterion Criterion, line Line) (Line, error) {
	const (
		mostSteps, precision = 500, 1e-7
		// longestStep keeps a step within the range over which the curves are about straight.
		longestStep = 0.5
		// After this many, steps get shorter, which settles curves that no line matches well.
		fullSteps = 20
	)
	mean := p.Reference.Mean
	sd := p.Reference.SD
	for steps := 0; steps < mostSteps && job.Err() == nil; steps++ {
		normal, step := p.normalEquations(pairs, criterion, line)
		if p.FixedUnit {
			normal.Hold(1)
			step[1] = 0
		}
		if !normal.Solve(step) {
			break
		}
		size := floats.Norm(step, math.Inf(1))
		floats.Scale(min(1, longestStep/size, fullSteps/float64(steps)), step)
		stretch := math.Exp(step[1])
		line = Line{Origin: mean + (line.Origin-mean)*stretch + sd*step[0], Unit: line.Unit * stretch}
		if size < precision {
			return line, nil
		}
	}
	return line, cmp.Or(job.Err(), fmt.Errorf("no line matches the curves of the %d common items over the "+
		"reference's population; check that they are the same items and that its pop_mean and pop_sd suit them, "+
		"or use method=mean_sigma", len(pairs)))
}

// normalEquations returns JᵀWJ and JᵀWr, where r is the differences between the curves and J their derivatives with
// respect to the shift and the stretch.
func (p *Problem) normalEquations(pairs []Pair, criterion Criterion, line Line) (engine.Symmetric, []float64) {
	population := p.Reference.quadrature()
	normal := engine.NewSymmetric(2)
	right := make([]float64, 2)
	add := func(differences, slopes []float64) {
		for q, theta := range population.nodes {
			shift := slopes[q] * p.Reference.SD
			stretch := slopes[q] * (theta - p.Reference.Mean)
			weight := population.weights[q]
			*normal.At(0, 0) += weight * shift * shift
			*normal.At(1, 0) += weight * shift * stretch
			*normal.At(1, 1) += weight * stretch * stretch
			right[0] += weight * differences[q] * shift
			right[1] += weight * differences[q] * stretch
		}
	}
	own := itemmodel.Evaluator{Nodes: population.nodes}
	reference := itemmodel.Evaluator{Nodes: population.nodes}
	totalDifferences := make([]float64, len(own.Nodes))
	totalSlopes := make([]float64, len(own.Nodes))
	for _, pair := range pairs {
		slopes := own.Gradients(line.Apply(pair.Own.Curve))
		floats.Mul(slopes.Values, own.P.Values)
		differences := own.P
		floats.Sub(differences.Values, reference.Probabilities(pair.Reference.Curve).Values)
		for score := range differences.Len() {
			// Nominal answers have no total, and are matched one by one under either criterion.
			if criterion == Haebara || pair.Own.Curve.Model.Nominal {
				add(differences.Row(score), slopes.Row(score))
				continue
			}
			floats.AddScaled(totalDifferences, float64(score), differences.Row(score))
			floats.AddScaled(totalSlopes, float64(score), slopes.Row(score))
		}
	}
	add(totalDifferences, totalSlopes)
	return normal, right
}
