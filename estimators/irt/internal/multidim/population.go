package multidim

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
)

// maximisePopulations is the M step of the groups, which it changes in place.
func (f *Fit) maximisePopulations(x []float64, groups []propagation.Normal) {
	prior := f.newGroupPrior(groups)
	for g, group := range groups {
		sums := f.expected.Groups[g]
		persons := *sums.Persons
		mean, scatter := f.coreMoments(g, group, prior)
		scatter = f.restrainCorrelations(scatter, covariance.Dense(group.Core), persons)
		precision := covariance.New(group.Core.N, func(d, e int) float64 {
			if !f.Covaries(d, e) {
				return 0
			}
			return *sums.Precision.At(d, e) / persons
		})
		if !f.Exploratory && !f.GroupHasPrior(g) {
			scatter = f.expand(scatter, covariance.Dense(group.Core), precision)
		}
		copy(group.Mean, mean)
		covariance.Store(group.Core, covariance.Bound(scatter))
	}
	centre := f.testletCentre(x)
	for i, sums := range f.expected.Testlets {
		d := f.Order.Core + i
		mean, variance := f.testletMoments(d, groups[0], sums, centre)
		for _, group := range groups {
			group.Mean[d] = mean
			group.Testlets[i] = variance
		}
	}
}

// coreMoments returns the mean and the covariance of a group's posteriors, together with the prior's made-up persons.
func (f *Fit) coreMoments(g int, group propagation.Normal, prior groupPrior) (mean []float64, scatter *mat.SymDense) {
	sums := f.expected.Groups[g]
	persons := *sums.Persons
	atMean, atCovariance := prior.persons(f.GroupHasPrior(g))
	shift := make([]float64, group.Core.N)
	for d := range shift {
		shift[d] = (sums.First[d] + atMean*(prior.mean[d]-group.Mean[d])) / (persons + atMean)
		mean = append(mean, group.Mean[d]+shift[d])
	}
	return mean, covariance.New(group.Core.N, func(d, e int) float64 {
		if !f.Covaries(d, e) {
			return 0
		}
		squares := *sums.Second.At(d, e) - shift[d]*sums.First[e] - shift[e]*sums.First[d] + persons*shift[d]*shift[e]
		return (squares + atCovariance*prior.within.At(d, e)) / (persons + atCovariance)
	})
}

// longestExpansion is the most that a step of parameter expansion moves a dimension, in its SDs.
const longestExpansion = 0.3

// expand adds a step of parameter expansion to the M step that takes a covariance Σ to the scatter S.
//
// EM is slow where the answers say little of some contrast between the
// dimensions, as they do when correlations are high. So the items are also
// allowed to see A·θ. At A = I a person's gradient by A is Σ⁻¹·(S − Σ), and
// their information is about J ⊗ Σ, where J is the mean precision of the sites.
// After one step of Fisher scoring the covariance is A·S·Aᵀ.
func (f *Fit) expand(scatter, sigma, precision *mat.SymDense) *mat.SymDense {
	n := sigma.SymmetricDim()
	for d := range n {
		precision.SetSym(d, d, precision.At(d, d)+leastReliableVariance/sigma.At(d, d))
	}
	noise, informative := covariance.Inverse(precision)
	covarianceInverse, proper := covariance.Inverse(sigma)
	if !informative || !proper {
		return scatter
	}
	var gap, step mat.Dense
	gap.Sub(scatter, sigma)
	step.Mul(noise, covariance.Sandwich(covarianceInverse, &gap))
	moves := covariance.Sandwich(&step, sigma)
	longest := 0.0
	for d := range n {
		longest = max(longest, math.Sqrt(moves.At(d, d)/sigma.At(d, d)))
	}
	step.Scale(min(1, longestExpansion/longest), &step)
	for d := range n {
		step.Set(d, d, step.At(d, d)+1)
	}
	expanded := covariance.Sandwich(&step, scatter)
	// Where items have slopes of their own, their step has already stretched the dimension.
	undo := func(d int) float64 {
		if f.scales[d].ownSlopes {
			return math.Sqrt(scatter.At(d, d) / expanded.At(d, d))
		}
		return 1
	}
	return covariance.New(n, func(d, e int) float64 { return undo(d) * undo(e) * expanded.At(d, e) })
}

// leastReliableVariance is added to what the answers say of a dimension, per its variance, so that it can be inverted.
const leastReliableVariance = 1e-3

// testletMoments is the M step of one testlet, with the same expansion. Centre is that of the prior on log SD.
func (f *Fit) testletMoments(
	d int, now propagation.Normal, sums propagation.TestletSums, centre float64,
) (mean, variance float64) {
	mean = now.Mean[d]
	variance = now.Covariance(d, d)
	persons := *sums.Persons
	if persons == 0 {
		return mean, variance
	}
	shift := 0.0
	if !f.scales[d].anchored {
		shift = *sums.First / persons
	}
	scatter := *sums.Second/persons - shift*shift
	if !f.scales[d].hasUnit() {
		return mean + shift, covariance.BoundVariance(scatter)
	}
	// A person's gradient by log SD is S/σ² − 1. EM steps as if their information were 2, and the expansion as if it
	// were the signal σ²·J. Steps add, so the two together take it to be half the harmonic mean of those.
	gradient := persons * (scatter/variance - 1)
	information := 2 * persons
	if !f.scales[d].ownSlopes {
		signal := max(0, *sums.Precision/persons*variance) + leastReliableVariance
		information *= signal / (2 + signal)
	}
	if f.TestletHasPrior(d) {
		gradient -= (math.Log(variance)/2 - centre) / (testletLogSD * testletLogSD)
		information += 1 / (testletLogSD * testletLogSD)
	}
	step := min(max(gradient/information, -longestExpansion), longestExpansion)
	return mean + shift, covariance.BoundVariance(variance * math.Exp(2*step))
}

// confinePopulation pulls an extrapolated distribution towards the plain step's,
// until no mean is an SD away and no contrast's SD has halved or doubled.
func confinePopulation(n, plain propagation.Normal) {
	const mostRatio = covariance.MostRatio
	for d := range n.Mean {
		sd := math.Sqrt(plain.Covariance(d, d))
		n.Mean[d] = min(max(n.Mean[d], plain.Mean[d]-sd), plain.Mean[d]+sd)
	}
	for i, variance := range plain.Testlets {
		n.Testlets[i] = covariance.BoundVariance(min(max(n.Testlets[i], variance/mostRatio), variance*mostRatio))
	}
	covariance.Store(n.Core, covariance.Confine(covariance.Dense(n.Core), covariance.Dense(plain.Core)))
}
