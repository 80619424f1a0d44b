package fitting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
)

// Covariance is that of the estimates, by rows of the table. A parameter that is fixed or at its bound has 0, and
// one that the data do not determine NaN.
type Covariance struct {
	At func(i, j int) float64
	// Doubtful, unless nil, reports whether a parameter's variance rests much on an approximation.
	Doubtful func(i int) bool
}

// mostInverted is the number of parameters up to which the whole information matrix is inverted. Beyond it that
// would cost more than the fit.
const mostInverted = 500

// Covariance inverts the observed information at the estimate.
func (f *Fit) Covariance() (Covariance, error) {
	in, err := f.newInformation()
	if err != nil {
		return Covariance{}, err
	}
	if in.size() > mostInverted {
		return in.byRows(in.invertByBlocks())
	}
	return in.byRows(in.invertWhole())
}

// byRows renumbers a covariance of the free parameters, and widens it for sampling weights.
func (in *information) byRows(free Covariance, err error) (Covariance, error) {
	if err != nil {
		return Covariance{}, err
	}
	widening := in.widening()
	c := Covariance{At: func(i, j int) float64 {
		if in.position[i] < 0 || in.position[j] < 0 {
			return 0
		}
		return widening[i] * widening[j] * free.At(int(in.position[i]), int(in.position[j]))
	}}
	if free.Doubtful != nil {
		c.Doubtful = func(i int) bool { return in.position[i] >= 0 && free.Doubtful(int(in.position[i])) }
	}
	return c, nil
}

// widening returns the factor by which sampling weights raise each parameter's error.
func (f *Fit) widening() []float64 {
	data := f.Data
	overall := data.DesignEffect(func(person int) bool { return len(data.Answers[person]) > 0 })
	factors := slices.Repeat([]float64{math.Sqrt(overall)}, len(f.Table.Parameters))
	if !data.Sampled {
		return factors
	}
	for item, tally := range data.Tallies {
		for _, row := range f.Table.Items[item].Index {
			if !f.Table.Parameters[row].Shared {
				factors[row] = math.Sqrt(tally.DesignEffect)
			}
		}
	}
	squares := make([]float64, len(f.Population.Sizes))
	for person, weight := range data.Weights {
		if len(data.Answers[person]) > 0 {
			squares[data.GroupOf(person)] += weight * weight
		}
	}
	for g, size := range f.Population.Sizes {
		meanRow, sdRow := f.Population.Rows(g)
		factors[meanRow] = math.Sqrt(squares[g] / size)
		factors[sdRow] = factors[meanRow]
	}
	return factors
}

func (in *information) invertWhole() (Covariance, error) {
	observed := engine.NewDense(in.size())
	if in.size() > 0 {
		if err := in.addMissing(observed); err != nil {
			return Covariance{}, err
		}
	}
	for _, v := range in.slack {
		addOuter(observed.Symmetric, 1, in.dense(v))
	}
	floats.Scale(-1, observed.Values)
	in.eachComplete(func(i, j int, value float64) { *observed.At(i, j) += value })
	in.constrainSeverities(observed.Symmetric)
	stretch := in.stretch()
	further := in.unitVariance(observed.Form(stretch, stretch))
	observed.Invert()
	return Covariance{At: func(i, j int) float64 { return *observed.At(i, j) + further*stretch[i]*stretch[j] }}, nil
}

// stretch returns the change in the free parameters when the scale is stretched about its zero.
func (in *information) stretch() []float64 {
	mean, _ := in.Population.pooled(in.Estimate.X)
	return in.free(in.warped(warp{shift: mean, stretch: 1}))
}

// free returns the elements for the free parameters of a vector that has one for each row of the table.
func (in *information) free(byRows []float64) []float64 {
	v := make([]float64, in.size())
	for row, i := range in.position {
		if i >= 0 {
			v[i] = byRows[row]
		}
	}
	return v
}

// unitVariance returns what is to be added to the variance of the scale's unit, given the information on a stretch.
// Only the reference group tells the unit, with the information 2·n·ρ². But under priors the likelihood is away from
// its own maximum, and its curvature there claims more.
func (in *information) unitVariance(claimed float64) float64 {
	p := in.Population
	if !in.Table.AnyRegularised() || p.FixedUnit {
		return 0
	}
	_, sdRow := p.Rows(p.Reference)
	rho := in.Cohort.Reliability
	return max(0, 1/(2*p.Sizes[p.Reference]*rho*rho+in.Table.Parameters[sdRow].Prior.Precision)-1/claimed)
}

// addOuter adds factor·v·vᵀ to a matrix.
func addOuter(matrix engine.Symmetric, factor float64, v []float64) {
	for i, value := range v {
		floats.AddScaled(matrix.Values[i*matrix.N:][:i+1], factor*value, v[:i+1])
	}
}

// constrainSeverities makes the severities' sum all but known, by adding information on it.
func (in *information) constrainSeverities(observed engine.Symmetric) {
	// With this many times the raters' own information, their mean keeps a thousandth of the variance that it
	// would have from their answers alone.
	const strength = 1000
	if in.Raters.constraints() == 0 {
		return
	}
	ones := make([]float64, in.size())
	total := 0.0
	for _, i := range in.position[in.Raters.Rows.From:in.Raters.Rows.To] {
		if i >= 0 {
			ones[i] = 1
			total += *observed.At(int(i), int(i))
		}
	}
	if raters := floats.Sum(ones); raters > 0 {
		addOuter(observed, strength*total/(raters*raters), ones)
	}
}
