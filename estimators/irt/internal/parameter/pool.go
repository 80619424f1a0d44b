package parameter

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Pool is a normal distribution of like parameters that is learnt from them
// (empirical Bayes). Each member's data are summed up as a normal estimate, as
// in the model of Fay & Herriot (1979):
//
//	Value ~ N(Weight·Mean + Covariates·Trends, Variance + 1/Precision).
//
// Its mean is free, so a pool moves with the scale and cannot move it.
type Pool struct {
	Hyperprior
	Members        []Member
	Mean, Variance float64
	// Trends has a coefficient for each covariate that is in use. The caller sets its length.
	Trends []float64
}

// Hyperprior is what a [Pool] assumes before it has seen its members. It matters when they are few.
type Hyperprior struct {
	// The pool's mean is N(Centre, CentreSD²).
	Centre, CentreSD float64
	// Its SD is UsualSD, with the weight of a few members, and never under LeastSD.
	UsualSD, LeastSD float64
	// Follows says how the members change with the scale.
	Follows Following
}

// Following is a way in which the members of a pool change when the scale shifts or stretches.
type Following uint8

// The ways of following the scale.
const (
	Together     Following = iota // all by the same amount
	InProportion                  // each also in proportion to its value, as slopes, means and severities do
	AsIntercepts                  // each in proportion to its slope
)

// Member is what the data alone say of one parameter.
type Member struct {
	Value, Precision float64
	Weight           float64
	Covariates       [mostCovariates]float32
	// Row is the parameter's row in the table. Slope is that of the slope that an intercept goes with.
	Row, Slope int32
	item       int32
	// Sign is −1 if Value is of the negated parameter, and otherwise 1.
	Sign int8
}

const (
	// hyperpriorMembers is the number of exactly known members that UsualSD is worth.
	hyperpriorMembers = 4
	// A trend is N(0, 1). The first is not above 1: see [Table.learnIntercepts].
	trendPrecision = 1.0
	mostCovariates = 4
	// leastPrecision stands in for that of a member about which the data say nothing.
	leastPrecision = 1e-6
)

// Observe returns the member for a parameter whose log-likelihood has this gradient and information at its present
// value: the maximum of the quadratic that they describe.
func Observe(row int, value, gradient, information float64) Member {
	m := Member{Row: int32(row)}
	m.observe(value, gradient, information)
	return m
}

// observe is [Observe] in place.
func (m *Member) observe(value, gradient, information float64) {
	m.Precision = max(information, leastPrecision)
	m.Value = value + gradient/m.Precision
	m.Weight = 1
	m.Sign = 1
}

// Learn maximises the members' marginal likelihood times the hyperprior, by Fisher scoring from the last estimate.
func (p *Pool) Learn() {
	const mostSteps, tolerance = 30, 1e-3
	if p.Variance == 0 {
		p.Variance = p.UsualSD * p.UsualSD
	}
	for range mostSteps {
		p.learnMean()
		before := p.Variance
		p.learnVariance()
		if math.Abs(p.Variance-before) < tolerance*before {
			return
		}
	}
}

// learnMean is generalised least squares for the mean and the trends.
func (p *Pool) learnMean() {
	n := 1 + len(p.Trends)
	left := engine.NewSymmetric(n)
	right := make([]float64, n)
	*left.At(0, 0) = 1 / (p.CentreSD * p.CentreSD)
	right[0] = p.Centre / (p.CentreSD * p.CentreSD)
	for k := 1; k < n; k++ {
		*left.At(k, k) = trendPrecision
	}
	for i := range p.Members {
		m := &p.Members[i]
		w := p.marginalPrecision(m)
		left.Values[0] += w * m.Weight * m.Weight
		right[0] += w * m.Weight * m.Value
		for k, covariate := range m.Covariates[:n-1] {
			row := left.Values[(k+1)*n:]
			weighted := w * float64(covariate)
			right[k+1] += weighted * m.Value
			row[0] += weighted * m.Weight
			for l, other := range m.Covariates[:k+1] {
				row[l+1] += weighted * float64(other)
			}
		}
	}
	solution := slices.Clone(right)
	if !left.Block(engine.Span{To: n}).Solve(solution) {
		return
	}
	if n > 1 && solution[1] > 1 {
		// The first trend is held at its bound, and the rest are solved again.
		for k := range n {
			solution[k] = right[k] - *left.At(k, 1)
		}
		left.Hold(1)
		solution[1] = 1
		left.Solve(solution)
	}
	p.Mean = solution[0]
	copy(p.Trends, solution[1:])
}

// trend returns what a member's covariates add to the pool's mean.
func (p *Pool) trend(covariates *[mostCovariates]float32) (sum float64) {
	for k, trend := range p.Trends {
		sum += trend * float64(covariates[k])
	}
	return sum
}

func (p *Pool) marginalPrecision(m *Member) float64 {
	return m.Precision / (1 + p.Variance*m.Precision)
}

// learnVariance takes the step τ² = (Σ γ²·(r² − 1/w) + ν·s²)/(Σ γ² + ν), where r is a member's residual, w its
// precision, and γ = τ²/(τ² + 1/w) the share of its estimate that comes from its own data.
func (p *Pool) learnVariance() {
	excess := hyperpriorMembers * p.UsualSD * p.UsualSD
	weight := float64(hyperpriorMembers)
	for i := range p.Members {
		m := &p.Members[i]
		share := p.Variance * p.marginalPrecision(m)
		residual := m.Value - m.Weight*p.Mean - p.trend(&m.Covariates)
		excess += share * share * (residual*residual - 1/m.Precision)
		weight += share * share
	}
	// A step of at most a factor of 4 keeps the variance positive.
	p.Variance = max(min(excess/weight, 4*p.Variance), p.Variance/4, p.LeastSD*p.LeastSD)
}

// Prior returns the pool as the prior of an ordinary member.
func (p *Pool) Prior() Prior { return Prior{Mean: p.Mean, Precision: 1 / p.Variance} }
