package higherorder

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Estimator fits a [Model] whose parameters stand in one vector x: the slopes, the intercepts, the groups' means.
type Estimator struct {
	Attributes, Groups int
	// Reference is the group whose mean is 0, which identifies θ.
	Reference int
	// Prior turns the priors on. Independent holds the slopes at 0.
	Prior, Independent bool
}

// exchangeable is a prior under which values are normal around a common mean, which is itself normal around centre.
type exchangeable struct{ centre, centreSD, sd float64 }

var (
	// A slope of 1.5 makes the attributes' tetrachoric correlation about 0.45,
	// and the prior covers all from independent attributes to a correlation of 0.9.
	slopePrior = exchangeable{centre: 1.5, centreSD: 1.5, sd: 0.7}
	// At such slopes this puts nineteen prevalences in twenty between 0.1 and 0.9.
	interceptPrior = exchangeable{centre: 0, centreSD: 1, sd: 1.25}
)

const (
	// Groups differ by about as much as persons within one do, or less.
	groupMeanSD = 1.0
	// Past these limits an attribute is a step in θ or a constant, and the likelihood is flat.
	largestSlope, largestIntercept = 15, 40
	// LargestMean is the furthest from 0 that a group can be and still have its mode among the nodes.
	LargestMean = 4
)

// mean returns the posterior mode of the common mean.
func (e exchangeable) mean(values []float64) float64 {
	own := 1 / (e.sd * e.sd)
	common := 1 / (e.centreSD * e.centreSD)
	return (own*floats.Sum(values) + common*e.centre) / (own*float64(len(values)) + common)
}

func (e exchangeable) logDensity(values []float64) float64 {
	mean := e.mean(values)
	sum := logNormal(mean-e.centre, e.centreSD)
	for _, value := range values {
		sum += logNormal(value-mean, e.sd)
	}
	return sum
}

func logNormal(deviation, sd float64) float64 { return -deviation * deviation / (2 * sd * sd) }

// Size returns the length of x.
func (e Estimator) Size() int { return 2*e.Attributes + e.Groups }

// Free returns the number of free parameters.
func (e Estimator) Free() int {
	if e.Independent {
		return e.Attributes
	}
	return e.Size() - 1
}

// Model returns the parameters, which share the memory of x.
func (e Estimator) Model(x []float64) Model {
	return Model{Slopes: x[:e.Attributes], Intercepts: x[e.Attributes:][:e.Attributes], Means: x[2*e.Attributes:]}
}

// Start sets x to the centre of the prior.
func (e Estimator) Start(x []float64) {
	clear(x)
	if !e.Independent {
		floats.AddConst(slopePrior.centre, e.Model(x).Slopes)
	}
}

// LogPrior returns the log-prior up to a constant.
func (e Estimator) LogPrior(x []float64) float64 {
	if !e.Prior {
		return 0
	}
	m := e.Model(x)
	sum := slopePrior.logDensity(m.Slopes) + interceptPrior.logDensity(m.Intercepts)
	for _, mean := range m.Means {
		sum += logNormal(mean, groupMeanSD)
	}
	return sum
}

// Maximise is the M step: a logistic regression on θ for each attribute, and each group's mean.
func (e Estimator) Maximise(x []float64, counts Counts) {
	m := e.Model(x)
	// Without a prior, a trace of one holds an attribute that the counts say nothing of.
	weight := 1e-9
	if e.Prior {
		weight = 1
	}
	slopeVariance, interceptVariance := slopePrior.sd*slopePrior.sd, interceptPrior.sd*interceptPrior.sd
	r := regression{
		priorMean:      [2]float64{slopePrior.mean(m.Slopes), interceptPrior.mean(m.Intercepts)},
		priorPrecision: [2]float64{weight / slopeVariance, weight / interceptVariance},
		fixedSlope:     e.Independent,
	}
	for k := range m.Slopes {
		r.held = &counts.Held[k]
		r.lacking = &counts.Lacking[k]
		m.Slopes[k], m.Intercepts[k] = r.maximise(m.Slopes[k], m.Intercepts[k])
	}
	for group, mean := range m.Means {
		if group == e.Reference {
			continue
		}
		// One Newton step. The information is the number of persons, as the SD is 1.
		persons := floats.Sum(counts.Groups[group][:])
		weights := Normal(mean)
		precision := weight / (groupMeanSD * groupMeanSD)
		gradient := -precision * mean
		for node, n := range counts.Groups[group] {
			gradient += theta(node) * (n - persons*weights[node])
		}
		m.Means[group] = clamp(mean+gradient/(persons+precision), LargestMean)
	}
}

// Confine keeps an extrapolated x within the limits, and within a logit or so of the plain step.
func (e Estimator) Confine(x, plain []float64) {
	for i := range x {
		x[i] = plain[i] + clamp(x[i]-plain[i], 1+math.Abs(plain[i])/4)
	}
	m := e.Model(x)
	for k := range m.Slopes {
		m.Slopes[k] = clamp(m.Slopes[k], largestSlope)
		m.Intercepts[k] = clamp(m.Intercepts[k], largestIntercept)
	}
	for group, mean := range m.Means {
		m.Means[group] = clamp(mean, LargestMean)
	}
}

// Distance returns the largest change in an attribute's probability, averaged over θ, or in a group's mean.
func (e Estimator) Distance(x, y []float64) float64 {
	before := e.Model(x)
	after := e.Model(y)
	distance := floats.Distance(before.Means, after.Means, math.Inf(1))
	weights := Normal(0)
	from := before.Tables()
	to := after.Tables()
	for k := range from.Mastery {
		change := 0.0
		for node, weight := range weights {
			change += weight * math.Abs(from.Mastery[k][node]-to.Mastery[k][node])
		}
		distance = max(distance, change)
	}
	return distance
}

func clamp(x, limit float64) float64 { return min(max(x, -limit), limit) }

// PriorPrecisions returns what the prior says of each parameter by itself. That of the reference's mean holds it fixed.
func (e Estimator) PriorPrecisions() []float64 {
	const fixed = 1e12
	precisions := make([]float64, e.Size())
	m := e.Model(precisions)
	if e.Prior {
		floats.AddConst(math.Pow(slopePrior.sd, -2), m.Slopes)
		floats.AddConst(math.Pow(interceptPrior.sd, -2), m.Intercepts)
		floats.AddConst(math.Pow(groupMeanSD, -2), m.Means)
	}
	m.Means[e.Reference] = fixed
	return precisions
}
