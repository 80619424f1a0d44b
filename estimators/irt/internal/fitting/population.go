package fitting

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// LeastSD and MostSD bound a group's SD, in the units of the fit.
const LeastSD, MostSD = 0.05, 20.0

// Population is the groups' distributions of ability: their parameters, their priors, and how they identify the
// scale. Each group has a mean and an SD in the table. They describe a normal distribution, or a histogram's moments.
type Population struct {
	// Sizes holds the weighted number of each group's persons who answered.
	Sizes []float64
	// Regularised says which groups have a prior.
	Regularised []bool
	// Anchored says that anchors fix the zero and the unit of the scale. Otherwise the reference group's mean is 0,
	// and unless fixed slopes give a FixedUnit, its SD is 1.
	Anchored, FixedUnit bool
	Reference           int

	table         *parameter.Table
	first         int // the row of the first group's mean
	prior         model.Prior
	means, logSDs parameter.Pool
	histograms    *histograms
	// hidden is the variance of each group's abilities that the E step misses: see [Raters.learn].
	hidden []float64
}

// GroupSizes returns the weighted number of persons with an answer in each group.
func GroupSizes(data *response.Data) []float64 {
	sizes := make([]float64, data.GroupCount())
	for person, answers := range data.Answers {
		if len(answers) > 0 {
			sizes[data.GroupOf(person)] += data.Weight(person)
		}
	}
	return sizes
}

func newPopulation(problem *Problem, table *parameter.Table, x *[]float64) *Population {
	p := &Population{
		Sizes: GroupSizes(problem.Data), Reference: problem.Reference,
		table: table, first: len(table.Parameters), prior: problem.Prior,
	}
	p.hidden = make([]float64, len(p.Sizes))
	for i := range problem.Items {
		spec := &problem.Items[i]
		p.Anchored = p.Anchored || spec.Anchor && spec.Tally.N > 0
		p.FixedUnit = p.FixedUnit || spec.Model.Slope == itemmodel.Fixed && spec.Tally.N > 0
	}
	p.FixedUnit = p.FixedUnit || p.Anchored
	// A mean is bounded only so that a grid can reach it.
	const mostMean = 1e3
	for g, size := range p.Sizes {
		reference := g == p.Reference
		table.Add(x, parameter.Parameter{
			Low:   -mostMean,
			High:  mostMean,
			Fixed: reference && !p.Anchored,
		}, 0)
		table.Add(x, parameter.Parameter{Low: LeastSD, High: MostSD, Fixed: reference && !p.FixedUnit}, 1)
		// A lone group that sets the whole scale has nothing to estimate.
		estimated := len(p.Sizes) > 1 || p.FixedUnit
		small := p.prior == model.Weak || p.prior != model.None && size < parameter.PriorBelow
		p.Regularised = append(p.Regularised, estimated && small)
	}
	return p
}

// Rows returns the table's rows of a group's mean and SD.
func (p *Population) Rows(group int) (mean, sd int) { return p.first + 2*group, p.first + 2*group + 1 }

// Moments returns a group's mean and SD at x.
func (p *Population) Moments(x []float64, group int) (mean, sd float64) {
	meanRow, sdRow := p.Rows(group)
	return x[meanRow], x[sdRow]
}

func (p *Population) setMoments(x []float64, group int, mean, sd float64) {
	meanRow, sdRow := p.Rows(group)
	x[meanRow] = mean
	x[sdRow] = min(max(sd, LeastSD), MostSD)
}

// Standard returns the origin and the unit of the scale on which an unanchored model is identified.
func (p *Population) Standard(x []float64) (origin, unit float64) {
	origin, unit = p.Moments(x, p.Reference)
	if p.FixedUnit {
		unit = 1
	}
	return origin, unit
}

func (p *Population) persons() float64 { return floats.Sum(p.Sizes) }

// withinSD returns the root mean square of the persons' groups' SDs.
func (p *Population) withinSD(x []float64) float64 {
	variance := 0.0
	for g, size := range p.Sizes {
		_, sd := p.Moments(x, g)
		variance += size * sd * sd
	}
	return math.Sqrt(variance / p.persons())
}

// pooled returns the mean and the SD of all groups together.
func (p *Population) pooled(x []float64) (mean, sd float64) {
	means := make([]float64, len(p.Sizes))
	for g := range means {
		means[g], _ = p.Moments(x, g)
	}
	mean, between := stat.PopMeanStdDev(means, p.Sizes)
	return mean, math.Hypot(between, p.withinSD(x))
}

// covering returns the range that reaches so many SDs beyond every mean, and the smallest SD.
func (p *Population) covering(x []float64, reach float64) (low, high, leastSD float64) {
	low = math.Inf(1)
	high = math.Inf(-1)
	leastSD = math.Inf(1)
	for g := range p.Sizes {
		mean, sd := p.Moments(x, g)
		low = min(low, mean-reach*sd)
		high = max(high, mean+reach*sd)
		leastSD = min(leastSD, sd)
	}
	return low, high, leastSD
}

// normalWeights sets each node's share of a normal distribution.
func normalWeights(mean, sd float64, nodes, dst []float64) {
	for q, theta := range nodes {
		z := (theta - mean) / sd
		dst[q] = math.Exp(-z * z / 2)
	}
	floats.Scale(1/floats.Sum(dst), dst)
}

// weights sets each node's share of a group.
func (p *Population) weights(x []float64, group int, nodes, dst []float64) {
	if p.isHistogram() {
		engine.FromRoots(dst, p.histograms.roots(x, group))
		return
	}
	mean, sd := p.Moments(x, group)
	normalWeights(mean, sd, nodes, dst)
}

func (p *Population) tabulate(x, nodes []float64, logP engine.Table) {
	for g := range p.Sizes {
		p.weights(x, g, nodes, logP.Row(g))
	}
	logP.Log()
}

// maximise is the M step, given the expected persons at each node.
func (p *Population) maximise(x, nodes []float64, counts engine.Table) {
	if p.isHistogram() {
		p.maximiseHistograms(x, counts)
		return
	}
	for g := range p.Sizes {
		mean, variance := stat.PopMeanVariance(nodes, counts.Row(g))
		sd := math.Sqrt(variance + p.hidden[g])
		if p.Regularised[g] {
			mean, sd = p.shrink(x, g, mean, sd)
		}
		p.setMoments(x, g, mean, sd)
	}
}

// substitute rewrites the groups and their priors as distributions of z′, where z = origin + unit·z′.
func (p *Population) substitute(x []float64, origin, unit float64) {
	for g := range p.Sizes {
		meanRow, sdRow := p.Rows(g)
		p.setMoments(x, g, (x[meanRow]-origin)/unit, x[sdRow]/math.Abs(unit))
		p.hidden[g] /= unit * unit
		prior := &p.table.Parameters[meanRow].Prior
		prior.Mean = (prior.Mean - origin) / unit
		prior.Precision *= unit * unit
		p.table.Parameters[sdRow].Prior.Mean -= math.Log(math.Abs(unit))
	}
}

// confine keeps an extrapolated group within an SD, and a factor of 2, of the plain step's, so that it stays on the
// grid.
func (p *Population) confine(x, plain []float64) {
	if p.isHistogram() {
		p.confineHistograms(x, plain)
		return
	}
	for g := range p.Sizes {
		mean, sd := p.Moments(x, g)
		plainMean, plainSD := p.Moments(plain, g)
		p.setMoments(x, g, min(max(mean, plainMean-plainSD), plainMean+plainSD), min(max(sd, plainSD/2), 2*plainSD))
	}
}

func (p *Population) distance(x, y []float64) float64 {
	rows := engine.Span{From: p.first, To: p.first + 2*len(p.Sizes)}
	return floats.Distance(rows.Of(x), rows.Of(y), math.Inf(1))
}
