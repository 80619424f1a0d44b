package multidim

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/psyql/psyql/estimators/irt/internal/covariance"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/propagation"
	"github.com/psyql/psyql/estimators/model"
)

// correlationPrior is c in the prior |R|^(c/2) on a correlation matrix (Chung et al. 2015). It keeps the
// estimate about 0.7 standard errors from a correlation of 1, and elsewhere moves it by far less than that.
const correlationPrior = 1.0

// restrainCorrelations adds the prior's gradient, c·(Σ⁻¹ − D⁻¹)/2 where D is the
// diagonal of Σ, to the M step of so many persons: S + c·(Σ − Σ·D⁻¹·Σ)/n.
func (f *Fit) restrainCorrelations(scatter, sigma *mat.SymDense, persons float64) *mat.SymDense {
	if f.Prior == model.None || f.Exploratory {
		return scatter
	}
	n := sigma.SymmetricDim()
	precisions := mat.NewDiagDense(n, nil)
	for d := range n {
		precisions.SetDiag(d, 1/sigma.At(d, d))
	}
	pull := covariance.Sandwich(sigma, precisions)
	// With fewer persons than twice the dimensions, a whole step could overshoot.
	share := correlationPrior / max(persons, 2*float64(n))
	restrained := covariance.New(n, func(d, e int) float64 {
		return scatter.At(d, e) + share*(sigma.At(d, e)-pull.At(d, e))
	})
	if !covariance.PositiveDefinite(restrained) {
		return scatter
	}
	return restrained
}

// GroupHasPrior reports whether a group is drawn towards the others.
func (f *Fit) GroupHasPrior(g int) bool {
	small := f.groupSizes[g] < parameter.PriorBelow
	return len(f.groupSizes) > 1 && f.Prior != model.None && (small || f.Prior == model.Weak)
}

// groupPrior is the groups' own distribution, as made-up persons who join each small group.
type groupPrior struct {
	// mean is that of the groups' means, and within the pooled covariance.
	mean   []float64
	within *mat.SymDense
	// meanPersons is the ratio of the variance within groups to that between them.
	meanPersons float64
}

// covariancePersons lets a group's own spread count for more than the pooled one from about 20 persons on.
const covariancePersons = 10

func (p groupPrior) persons(applies bool) (atMean, atCovariance float64) {
	if !applies {
		return 0, 0
	}
	return p.meanPersons, covariancePersons
}

// newGroupPrior learns the spread of the groups' means as EM would: from their
// squared distances to the centre and their posterior variances.
func (f *Fit) newGroupPrior(groups []propagation.Normal) groupPrior {
	// Before any is seen, two groups have means that are half an SD from the centre.
	const usualGroups, usualVariance = 2, 0.25
	core := f.Order.Core
	p := groupPrior{mean: make([]float64, core)}
	p.within = covariance.New(core, func(d, e int) (sum float64) {
		for g, group := range groups {
			sum += f.groupSizes[g] * *group.Core.At(d, e)
		}
		return sum / floats.Sum(f.groupSizes)
	})
	for _, group := range groups {
		floats.AddScaled(p.mean, 1/float64(len(groups)), group.Mean[:core])
	}
	squares := usualGroups * usualVariance
	for _, group := range groups {
		for d, mean := range p.mean {
			gap := group.Mean[d] - mean
			squares += gap * gap / p.within.At(d, d) / float64(core)
		}
	}
	// The posterior variances depend on the result, which a few rounds settle.
	const rounds = 20
	p.meanPersons = 1 / usualVariance
	for range rounds {
		uncertain := 0.0
		for _, size := range f.groupSizes {
			uncertain += 1 / (size + p.meanPersons)
		}
		p.meanPersons = (float64(len(groups)) + usualGroups) / (squares + uncertain)
	}
	return p
}

// pooled returns the normal distribution with the moments of all groups together.
func (f *Fit) pooled(groups []propagation.Normal) propagation.Normal {
	pooled := groups[0].Clone()
	total := floats.Sum(f.groupSizes)
	clear(pooled.Mean)
	clear(pooled.Core.Values)
	for g, group := range groups {
		floats.AddScaled(pooled.Mean, f.groupSizes[g]/total, group.Mean)
	}
	for g, group := range groups {
		for d := range pooled.Core.N {
			for e := range d + 1 {
				between := (group.Mean[d] - pooled.Mean[d]) * (group.Mean[e] - pooled.Mean[e])
				*pooled.Core.At(d, e) += f.groupSizes[g] / total * (*group.Core.At(d, e) + between)
			}
		}
	}
	return pooled
}

// populationLogPrior returns the log-prior of the correlations, the small groups, the axes and the testlets.
func (f *Fit) populationLogPrior(x []float64) (sum float64) {
	if f.Prior == model.None {
		return 0
	}
	sum = f.splitLogPrior(x)
	groups := f.populations(x)
	prior := f.newGroupPrior(groups)
	for g, group := range groups {
		sigma := covariance.Dense(group.Core)
		if !f.Exploratory {
			logDeterminant, _ := mat.LogDet(covariance.Correlations(sigma))
			sum += correlationPrior * logDeterminant / 2
		}
		if !f.GroupHasPrior(g) {
			continue
		}
		precision, _ := covariance.Inverse(sigma)
		gap := mat.NewVecDense(group.Core.N,
			floats.SubTo(make([]float64, group.Core.N), prior.mean, group.Mean[:group.Core.N]))
		var ratio mat.Dense
		ratio.Mul(precision, prior.within)
		logRatio, _ := mat.LogDet(&ratio)
		divergence := mat.Trace(&ratio) - logRatio - float64(group.Core.N)
		sum -= (prior.meanPersons*mat.Inner(gap, precision, gap) + covariancePersons*divergence) / 2
	}
	return sum
}

// groupPriorNoise allows for the groups' prior moving with the groups, which their M step ignores.
func (f *Fit) groupPriorNoise() (noise float64) {
	const perGroup = 0.05
	for g := range f.groupSizes {
		if f.GroupHasPrior(g) {
			noise += perGroup
		}
	}
	return noise
}
