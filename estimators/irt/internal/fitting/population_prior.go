package fitting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/model"
)

// Small groups are drawn towards the distribution of the groups' means, and that of the logarithms of their SDs.
const (
	// Means usually differ by one SD of the persons within a group. That is generous, so that a gap between two
	// groups is hardly shrunk; many groups soon teach their own figure.
	usualMeanSpread, leastMeanSpread = 1.0, 0.1
	// SDs usually differ by a fifth.
	usualLogSDSpread, leastLogSDSpread = 0.2, 0.08
	// Where the unit is fixed, the groups' SD is within a factor of 3 of it, 19 times in 20.
	logSDCentreSD = 0.55
	// With anchors, the groups' mean is within a few SDs of that of the anchors' population.
	anchoredCentreSD = 3.0
	// flatCentreSD leaves a pool's mean to the data.
	flatCentreSD = 1e3
	// A group whose mean is this many SDs from the middle has only extreme scores.
	runawayMean = 8
)

func (p *Population) anyRegularised() bool { return slices.Contains(p.Regularised, true) }

// learn estimates the groups' distribution from the expected persons at each node, and makes it the prior of the
// regularised groups.
//
// With reliability ρ, n persons give the information n·ρ/σ² on the mean and 2·n·ρ² on log σ.
func (p *Population) learn(x, nodes []float64, counts engine.Table, cohort parameter.Cohort) {
	if p.isHistogram() || !p.anyRegularised() {
		return
	}
	p.setHyperpriors(cohort.SD)
	rho := cohort.Reliability
	squares := make([]float64, len(p.Sizes))
	p.means.Members = p.means.Members[:0]
	for g, n := range p.Sizes {
		meanRow, _ := p.Rows(g)
		mean, sd := p.Moments(x, g)
		found, variance := stat.PopMeanVariance(nodes, counts.Row(g))
		squares[g] = (variance + p.hidden[g] + (found-mean)*(found-mean)) / (sd * sd)
		p.means.Members = append(p.means.Members,
			parameter.Observe(meanRow, mean, n*(found-mean)/(sd*sd), n*rho/(sd*sd)))
	}
	p.means.Learn()
	keepNear(&p.means, cohort.SD, func(row int32) float64 { return x[row] })

	// Estimating a mean takes about ρ·γ from the score of log σ, where γ is the share of the estimate that comes
	// from the group's own data. It is given back, as in restricted maximum likelihood, or tiny groups would teach
	// too small an SD.
	spent := make([]float64, len(p.Sizes))
	p.logSDs.Members = p.logSDs.Members[:0]
	for g, n := range p.Sizes {
		_, sdRow := p.Rows(g)
		if ratio := p.means.Variance * p.means.Members[g].Precision; p.Regularised[g] {
			spent[g] = rho * ratio / (1 + ratio)
		}
		member := parameter.Observe(sdRow, math.Log(x[sdRow]), n*(squares[g]-1)+spent[g], 2*n*rho*rho)
		p.logSDs.Members = append(p.logSDs.Members, member)
	}
	p.logSDs.Learn()
	keepNear(&p.logSDs, usualLogSDSpread, func(row int32) float64 { return math.Log(x[row]) })

	for g, regularised := range p.Regularised {
		if meanRow, sdRow := p.Rows(g); regularised {
			p.table.Parameters[meanRow].Prior = p.means.Prior()
			prior := p.logSDs.Prior()
			prior.Family = parameter.LogNormal
			prior.Mean += spent[g] / prior.Precision
			p.table.Parameters[sdRow].Prior = prior
		}
	}
}

// keepNear holds a pool's mean within a margin of its members' present values. A member's own estimate is one Newton
// step, which can be any length where the answers say little, and the groups would follow the pool there. At the
// fixed point the mean lies among the values, so this changes only the way to it.
func keepNear(pool *parameter.Pool, margin float64, value func(row int32) float64) {
	least := math.Inf(1)
	most := math.Inf(-1)
	for _, member := range pool.Members {
		least = min(least, value(member.Row))
		most = max(most, value(member.Row))
	}
	pool.Mean = min(max(pool.Mean, least-margin), most+margin)
}

func (p *Population) setHyperpriors(sd float64) {
	p.means.Hyperprior = parameter.Hyperprior{
		CentreSD: flatCentreSD, UsualSD: usualMeanSpread * sd, LeastSD: leastMeanSpread * sd,
		Follows: parameter.InProportion,
	}
	p.logSDs.Hyperprior = parameter.Hyperprior{
		CentreSD: flatCentreSD, UsualSD: usualLogSDSpread, LeastSD: leastLogSDSpread,
	}
	if p.Anchored {
		p.means.CentreSD = anchoredCentreSD
	}
	if p.FixedUnit {
		p.logSDs.CentreSD = logSDCentreSD
	}
}

// shrink is the M step of a group with a prior, whose n persons' abilities have the given mean m and SD s. It
// maximises −n·[log σ + (s² + (m − μ)²)/2σ²] plus the log-prior: in μ at the present σ, and then in log σ.
func (p *Population) shrink(x []float64, group int, m, s float64) (mean, sd float64) {
	const newtonSteps, longestStep = 6, 1.0
	meanRow, sdRow := p.Rows(group)
	n := p.Sizes[group]
	prior := p.table.Parameters[meanRow].Prior
	precision := n / (x[sdRow] * x[sdRow])
	mean = (precision*m + prior.Precision*prior.Mean) / (precision + prior.Precision)

	prior = p.table.Parameters[sdRow].Prior
	logSD := math.Log(x[sdRow])
	for range newtonSteps {
		ratio := (s*s + (m-mean)*(m-mean)) * math.Exp(-2*logSD)
		step := (n*(ratio-1) - prior.Precision*(logSD-prior.Mean)) / (2*n*ratio + prior.Precision)
		logSD += min(max(step, -longestStep), longestStep)
	}
	return mean, math.Exp(logSD)
}

// logPrior takes the groups' log-weights at x.
func (p *Population) logPrior(x []float64, logP engine.Table) (sum float64) {
	if p.isHistogram() {
		return p.histograms.logPrior(logP)
	}
	for row := p.first; row < p.first+2*len(p.Sizes); row++ {
		log, _, _ := p.table.Parameters[row].Prior.LogDensity(x[row])
		sum += log
	}
	// The mean of a normal log-density over a further variance c is lower by c/2σ².
	for g, hidden := range p.hidden {
		_, sd := p.Moments(x, g)
		sum -= p.Sizes[g] * hidden / (2 * sd * sd)
	}
	return sum
}

// restrainRunaways gives the prior, for good, to the groups that run away, and reports whether there were any.
func (p *Population) restrainRunaways(x []float64) (changed bool) {
	if p.prior == model.None || p.isHistogram() {
		return false
	}
	for g, regularised := range p.Regularised {
		if mean, _ := p.Moments(x, g); !regularised && math.Abs(mean) > runawayMean {
			p.Regularised[g] = true
			changed = true
		}
	}
	return changed
}

// pools lists the distributions that the groups' priors come from.
func (p *Population) pools() []*parameter.Pool {
	if p.isHistogram() || !p.anyRegularised() {
		return nil
	}
	return []*parameter.Pool{&p.means, &p.logSDs}
}
