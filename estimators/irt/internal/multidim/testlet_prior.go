package multidim

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
)

// splitPriorBelow is the number of answers under which prior=auto helps to split an item's variance among its
// dimensions, or a testlet's from the core's. That takes about three times the answers that one slope does.
const splitPriorBelow = 300

// The priors of axes and testlets. Their centres are learnt, so that thousands of them cannot outweigh the data.
const (
	// A testlet's share of an axis varies about its mean by this angle, in radians. Any other axis is only kept from
	// wandering.
	testletAngleSD, axisAngleSD = 0.25, 0.6
	// A testlet's SD varies about the mean of all by this much on the scale of logarithms.
	testletLogSD = 0.5
	// Before any is seen, so many testlets have an SD of usualTestletSD times the core's.
	usualTestlets, usualTestletSD = 2, 0.7
)

// chooseSplitPriors gives the learnt prior to the thin items on several dimensions, and notes the side on which each
// weight starts.
func (f *Fit) chooseSplitPriors(x []float64) {
	for i := range f.axes {
		a := &f.axes[i]
		if !a.free || f.Prior == model.None || f.Exploratory {
			continue
		}
		for _, weight := range a.weights.Of(x) {
			a.signs = append(a.signs, math.Copysign(1, weight))
		}
		for _, item := range a.items {
			it := &f.Table.Items[item]
			it.Regularised = it.Regularised || f.Items[item].Tally.N < splitPriorBelow
		}
	}
}

// axisPrior is von Mises and Fisher's, log p = κ·(w·centre − 1), on the weights of the axes of regularised items.
type axisPrior struct {
	*Fit
	// testletAngle is the mean over the axes with a testlet of the angle between them and the core.
	testletAngle float64
}

func (f *Fit) hasTestlet(a *axis) bool { return a.dimensions[len(a.dimensions)-1] >= f.Order.Core }

func (f *Fit) newAxisPrior(x []float64) axisPrior {
	sum := usualTestlets * math.Atan(usualTestletSD)
	n := float64(usualTestlets)
	for i := range f.axes {
		if a := &f.axes[i]; a.signs != nil && f.hasTestlet(a) {
			last := len(a.signs) - 1
			sum += math.Asin(a.signs[last] * a.weights.Of(x)[last] / floats.Norm(a.weights.Of(x), 2))
			n++
		}
	}
	return axisPrior{Fit: f, testletAngle: sum / n}
}

// of returns κ and the centre for an axis. Without a prior the centre is nil.
func (p axisPrior) of(a *axis) (concentration float64, centre []float64) {
	if a.signs == nil || !p.Table.Items[a.items[0]].Regularised {
		return 0, nil
	}
	n := len(a.signs)
	if !p.hasTestlet(a) {
		return 1 / (axisAngleSD * axisAngleSD), floats.ScaleTo(make([]float64, n), 1/math.Sqrt(float64(n)), a.signs)
	}
	sin, cos := math.Sincos(p.testletAngle)
	centre = floats.ScaleTo(make([]float64, n), cos/math.Sqrt(float64(n-1)), a.signs)
	centre[n-1] = sin * a.signs[n-1]
	return 1 / (testletAngleSD * testletAngleSD), centre
}

// TestletHasPrior reports whether a dimension is a testlet whose SD is drawn towards the others'.
func (f *Fit) TestletHasPrior(d int) bool {
	if d < f.Order.Core || f.Prior == model.None || !f.scales[d].hasUnit() {
		return false
	}
	return f.Prior == model.Weak || f.scales[d].mostAnswers < splitPriorBelow
}

// testletCentre returns the mean of log SD over the testlets whose SD is a parameter.
func (f *Fit) testletCentre(x []float64) float64 {
	sum := usualTestlets * math.Log(usualTestletSD*f.typicalSD(x))
	n := float64(usualTestlets)
	for d := f.Order.Core; d < f.Dimensions(); d++ {
		if f.scales[d].hasUnit() {
			sum += math.Log(x[f.CovarianceRow(0, d, d)]) / 2
			n++
		}
	}
	return sum / n
}

// splitLogPrior returns the log-prior of the axes and the testlets.
func (f *Fit) splitLogPrior(x []float64) (sum float64) {
	prior := f.newAxisPrior(x)
	for i := range f.axes {
		if concentration, centre := prior.of(&f.axes[i]); centre != nil {
			sum += concentration * (floats.Dot(f.axes[i].weights.Of(x), centre) - 1)
		}
	}
	centre := f.testletCentre(x)
	for d := f.Order.Core; d < f.Dimensions(); d++ {
		if f.TestletHasPrior(d) {
			z := (math.Log(x[f.CovarianceRow(0, d, d)])/2 - centre) / testletLogSD
			sum -= z * z / 2
		}
	}
	return sum
}

// addSplitInformation calls add for each row of the table on which those priors have information.
func (f *Fit) addSplitInformation(x []float64, add func(i, j int, value float64)) {
	prior := f.newAxisPrior(x)
	for i := range f.axes {
		concentration, _ := prior.of(&f.axes[i])
		span := f.axes[i].weights
		for row := span.From; row < span.To && concentration > 0; row++ {
			// The prior is on the direction alone: κ·(I − w·wᵀ).
			add(row, row, concentration)
			for other := span.From; other <= row; other++ {
				add(row, other, -concentration*x[row]*x[other])
			}
		}
	}
	for d := f.Order.Core; d < f.Dimensions(); d++ {
		if row := f.CovarianceRow(0, d, d); f.TestletHasPrior(d) {
			sd := 2 * testletLogSD * x[row]
			add(row, row, 1/(sd*sd))
		}
	}
}
