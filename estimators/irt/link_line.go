package irt

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/internal/kernel"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/work"
)

// matchMoments is mean–sigma. As a start for the other methods it takes the
// unit from the slopes, and weights the thresholds by them, which flat items cannot upset.
func matchMoments(pairs []pair, fixedUnit bool, method LinkMethod) (origin, unit float64, err error) {
	var own, theirs, weights []float64
	var ownSlopes, theirSlopes float64
	for _, p := range pairs {
		ownSlopes, theirSlopes = ownSlopes+math.Abs(p.own.Scale*float64(p.own.A)), theirSlopes+math.Abs(p.reference.Scale*float64(p.reference.A))
		for k, b := range p.own.thresholds() {
			own, theirs = append(own, float64(b)), append(theirs, float64(p.reference.thresholds()[k]))
			if method != MeanSigma {
				weights = append(weights, math.Abs(float64(p.own.A*p.reference.A)))
			}
		}
	}
	if unit = ownSlopes / theirSlopes; method == MeanSigma && !fixedUnit {
		unit = stat.StdDev(theirs, nil) / stat.StdDev(own, nil)
	}
	if origin = stat.Mean(theirs, weights) - unit*stat.Mean(own, weights); !(unit > 0) || !model.Number(origin).Known() {
		return 0, 0, fmt.Errorf("the %d common items cannot fix a scale by %s; it takes items with slopes, and for mean_sigma at least two different difficulties", len(pairs), method)
	}
	return origin, unit, nil
}

// matchCurves minimises the squared differences between curves over the
// reference population, by Gauss–Newton steps that shift and stretch the scale.
func matchCurves(job *work.Job, pairs []pair, population Distribution, method LinkMethod, origin, unit float64, fixedUnit bool) (float64, float64, error) {
	const mostSteps, longestStep, precision = 500, 0.5, 1e-7
	mean, sd := population.moments()
	span, _ := covering([]Distribution{population}, 5)
	own, theirs := sheet{nodes: span.nodes(6 * kernel.Block)}, sheet{nodes: span.nodes(6 * kernel.Block)}
	weights := make([]float64, len(own.nodes))
	population.weigh(own.nodes, weights)
	for steps := 0; steps < mostSteps && job.Err() == nil; steps++ {
		normal, step := engine.NewSymmetric(2), make([]float64, 2)
		// fit adds the differences of one curve, and its slopes, to the normal equations.
		fit := func(differences, slopes []float64) {
			for q, theta := range own.nodes {
				shift, stretch := slopes[q]*sd, slopes[q]*(theta-mean)
				floats.AddScaled(normal.Values, weights[q], []float64{shift * shift, 0, shift * stretch, stretch * stretch})
				floats.AddScaled(step, weights[q]*differences[q], []float64{shift, stretch})
			}
		}
		totals := engine.NewTable(2, len(own.nodes))
		for _, p := range pairs {
			slopes := own.gradients(p.own.curve(-origin/unit, 1/unit))
			theirs.evaluate(p.reference.curve(0, 1))
			floats.Mul(slopes.Values, own.p.Values)
			floats.Sub(own.p.Values, theirs.p.Values)
			for score := range own.p.Len() {
				floats.AddScaled(totals.Row(0), float64(score), own.p.Row(score))
				floats.AddScaled(totals.Row(1), float64(score), slopes.Row(score))
				if method == Haebara {
					fit(own.p.Row(score), slopes.Row(score))
				}
			}
		}
		if method == StockingLord {
			fit(totals.Row(0), totals.Row(1))
		}
		if fixedUnit {
			normal.Hold(1)
			step[1] = 0
		}
		if !normal.Solve(step) {
			break
		}
		size := floats.Norm(step, math.Inf(1))
		// Shorter steps later on settle curves that no line matches well.
		floats.Scale(min(1, longestStep/size, 20/float64(steps)), step)
		origin, unit = mean+(origin-mean)*math.Exp(step[1])+sd*step[0], unit*math.Exp(step[1])
		if size < precision {
			return origin, unit, nil
		}
	}
	return 0, 0, cmp.Or(job.Err(), fmt.Errorf("no line matches the curves of the %d common items over the reference's population; check that they are the same items and that its pop_mean and pop_sd suit them, or use method=mean_sigma", len(pairs)))
}
