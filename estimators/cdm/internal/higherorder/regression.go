package higherorder

import "math"

// regression is the logistic regression of one attribute on θ, with a normal prior on (slope, intercept).
type regression struct {
	held, lacking             *Row
	priorMean, priorPrecision [2]float64
	fixedSlope                bool
}

// maximise is Newton's method. The objective is concave, and steps of at most
// one logit at θ = ±1 keep the method from overshooting where it is nearly flat.
func (r *regression) maximise(slope, intercept float64) (float64, float64) {
	const mostSteps, precision = 10, 1e-7
	for range mostSteps {
		bySlope, byIntercept := r.newtonStep(slope, intercept)
		length := math.Abs(bySlope) + math.Abs(byIntercept)
		slope = clamp(slope+bySlope/max(1, length), largestSlope)
		intercept = clamp(intercept+byIntercept/max(1, length), largestIntercept)
		if length < precision {
			break
		}
	}
	return slope, intercept
}

func (r *regression) newtonStep(slope, intercept float64) (bySlope, byIntercept float64) {
	// The gradient is (ga, gd), and the information [aa ad; ad dd].
	aa := r.priorPrecision[0]
	ad := 0.0
	dd := r.priorPrecision[1]
	ga := aa * (r.priorMean[0] - slope)
	gd := dd * (r.priorMean[1] - intercept)
	for node, held := range r.held {
		t := theta(node)
		p := logistic(slope*t + intercept)
		persons := held + r.lacking[node]
		residual := held - persons*p
		information := persons * p * (1 - p)
		ga += residual * t
		gd += residual
		aa += information * t * t
		ad += information * t
		dd += information
	}
	determinant := aa*dd - ad*ad
	bySlope = (dd*ga - ad*gd) / determinant
	atLimit := math.Abs(slope) == largestSlope && slope*bySlope > 0
	if r.fixedSlope || atLimit || !(determinant > 0) {
		return 0, gd / dd
	}
	return bySlope, (aa*gd - ad*ga) / determinant
}
