package parameter

import "math"

// Pool is a normal distribution of like parameters that is learnt from them
// (empirical Bayes). Each member's data are summed up as a normal estimate, as
// in the model of Fay & Herriot (1979):
//
//	Value ~ N(Weight·Mean + Covariate·Trend, Variance + 1/Precision).
//
// Its mean is free, so a pool moves with the scale and cannot move it.
type Pool struct {
	Hyperprior
	Members               []Member
	Mean, Trend, Variance float64
}

// Hyperprior is what a [Pool] assumes before it has seen its members. It matters when they are few.
type Hyperprior struct {
	// The pool's mean is N(Centre, CentreSD²).
	Centre, CentreSD float64
	// Its SD is UsualSD, with the weight of a few members, and never under LeastSD.
	UsualSD, LeastSD float64
}

// Member is what the data alone say of one parameter.
type Member struct {
	Value, Precision  float64
	Weight, Covariate float64
	// Row is the parameter's row in the table. Slope is that of the slope that an intercept goes with.
	Row, Slope int32
	// Sign is −1 if Value is of the negated parameter, and otherwise 1.
	Sign int8
}

const (
	// hyperpriorMembers is the number of exactly known members that UsualSD is worth.
	hyperpriorMembers = 4
	// The trend is N(0.5, 1) and not negative: between 0, where items are dealt at random, and 1, where each is
	// given to the persons that it suits.
	trendCentre, trendPrecision = 0.5, 1.0
	// leastPrecision stands in for that of a member about which the data say nothing.
	leastPrecision = 1e-6
)

// Observe returns the member for a parameter whose log-likelihood has this gradient and information at its present
// value: the maximum of the quadratic that they describe.
func Observe(row int, value, gradient, information float64) Member {
	information = max(information, leastPrecision)
	return Member{Value: value + gradient/information, Precision: information, Weight: 1, Row: int32(row), Sign: 1}
}

// Learn maximises the members' marginal likelihood times the hyperprior, by Fisher scoring from the last estimate.
func (p *Pool) Learn() {
	const mostSteps, tolerance = 30, 1e-4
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

// learnMean is generalised least squares for the mean and the trend.
func (p *Pool) learnMean() {
	// The normal equations are [mm mt; mt tt]·(Mean, Trend) = (my, ty).
	mm := 1 / (p.CentreSD * p.CentreSD)
	my := mm * p.Centre
	mt, tt, ty := 0.0, trendPrecision, trendPrecision*trendCentre
	for i := range p.Members {
		m := &p.Members[i]
		w := p.marginalPrecision(m)
		mm += w * m.Weight * m.Weight
		mt += w * m.Weight * m.Covariate
		tt += w * m.Covariate * m.Covariate
		my += w * m.Weight * m.Value
		ty += w * m.Covariate * m.Value
	}
	p.Trend = max(0, (mm*ty-mt*my)/(mm*tt-mt*mt))
	p.Mean = (my - mt*p.Trend) / mm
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
		residual := m.Value - m.Weight*p.Mean - m.Covariate*p.Trend
		excess += share * share * (residual*residual - 1/m.Precision)
		weight += share * share
	}
	// A step of at most a factor of 4 keeps the variance positive.
	p.Variance = max(min(excess/weight, 4*p.Variance), p.Variance/4, p.LeastSD*p.LeastSD)
}

// Prior returns the pool as the prior of an ordinary member.
func (p *Pool) Prior() Prior { return Prior{Mean: p.Mean, Precision: 1 / p.Variance} }

// Sparse is a vector with an element for some rows of the table. A row may occur more than once.
type Sparse struct {
	Rows   []int32
	Values []float64
}

func (s *Sparse) add(row int32, value float64) {
	s.Rows = append(s.Rows, row)
	s.Values = append(s.Values, value)
}

// Slack returns vectors v such that the priors' information less Σ v·vᵀ allows for the pool's mean and trend being
// estimates. Without that, many priors would claim to know where the scale is. For a coefficient with the design u,
// v = P·u/√(uᵀ·P·u + what else is known of it), where P holds the priors' precisions.
func (t *Table) Slack(p *Pool, x []float64) []Sparse {
	mean := t.slack(p, x, 1/(p.CentreSD*p.CentreSD), func(m *Member) float64 { return m.Weight })
	if p.Trend == 0 {
		return []Sparse{mean}
	}
	// The two vectors can be taken apart if the covariate is centred.
	var products, squares float64
	for i := range p.Members {
		products += p.Members[i].Weight * p.Members[i].Covariate
		squares += p.Members[i].Weight * p.Members[i].Weight
	}
	centred := func(m *Member) float64 { return m.Covariate - m.Weight*products/squares }
	return []Sparse{mean, t.slack(p, x, trendPrecision, centred)}
}

func (t *Table) slack(p *Pool, x []float64, precision float64, design func(*Member) float64) (v Sparse) {
	for i := range p.Members {
		m := &p.Members[i]
		u, row := design(m), &t.Parameters[m.Row]
		if row.Prior.Flat() {
			precision += u * u * p.marginalPrecision(m)
			continue
		}
		precision += u * u * row.Prior.Precision
		value := u * float64(m.Sign) * row.Prior.Precision
		if row.Prior.Family == LogNormal {
			value /= x[m.Row]
		}
		if row.Prior.At != 0 {
			v.add(m.Slope, value*row.Prior.At)
		}
		v.add(m.Row, value)
	}
	for i := range v.Values {
		v.Values[i] /= math.Sqrt(precision)
	}
	return v
}
