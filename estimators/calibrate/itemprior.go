package calibrate

import (
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/psyql/psyql/estimators/cdm"
	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/work"
)

// itemPrior is the prior on a new item's parameters. The angle of its chance of success in a pattern is
//
//	baseline + effect·shape(pattern) + error,
//
// where baseline and effect come from a mixture of bivariate normals, the shape
// from one of the families, and the errors are independent with the SD errorSD.
type itemPrior struct {
	components []component
	shares     [families]float64
	// shapes draws those of each size of Q-vector on first use.
	shapes [mostAttributes + 1]func() *shapes
}

// errorSD lets a pattern's chance lie about 0.03 off its shape, so that no family has to be exact.
const errorSD = 0.03

// component is a normal distribution of baseline and effect, with its weight in a mixture.
type component struct {
	weight, baseline, effect                     float64
	baselineVariance, covariance, effectVariance float64
}

// broad describes items in general: success from about 0.2 with no attribute
// to about 0.82 with all, independently and each with an SD near 0.13.
var broad = component{
	weight:           1,
	baseline:         angle(0.2),
	effect:           angle(0.82) - angle(0.2),
	baselineVariance: 0.025,
	covariance:       -0.025,
	effectVariance:   0.05,
}

// defaultShares is how common each family is taken to be before the bank is seen.
var defaultShares = [families]float64{
	conjunctive: 0.2,
	disjunctive: 0.05,
	additive:    0.2,
	reinforcing: 0.15,
	saturated:   0.3,
	fromBank:    0.1,
}

// typicalAngles returns those of an additive item with so many patterns, at a component's mean.
func typicalAngles(c component, patterns int) []float64 {
	angles := make([]float64, patterns)
	attributes := float64(bits.TrailingZeros(uint(patterns)))
	for pattern := range angles {
		angles[pattern] = c.baseline + c.effect*float64(bits.OnesCount(uint(pattern)))/attributes
	}
	return angles
}

func (c *calibration) newItemPrior(examples []int) (*itemPrior, error) {
	items := make([]*cdm.Item, len(examples))
	for i, item := range examples {
		items[i] = &c.bank.Items[item]
	}
	p := &itemPrior{components: learnComponents(items), shares: defaultShares}
	for size := range p.shapes {
		p.shapes[size] = sync.OnceValue(func() *shapes { return newShapes(size, c.Seed, items) })
	}
	if c.Model.Gated() {
		return p, nil
	}
	return p, p.learnShares(c.job, items)
}

// learnComponents matches the moments of the bank's items, among which the broad component counts for a few.
func learnComponents(items []*cdm.Item) []component {
	if len(items) == 0 {
		return []component{broad}
	}
	baselines := []float64{broad.baseline}
	effects := []float64{broad.effect}
	weights := []float64{defaultWeight}
	for _, it := range items {
		baseline := angle(it.Chance(0))
		baselines = append(baselines, baseline)
		effects = append(effects, angle(it.Chance(1<<len(it.Attributes)-1))-baseline)
		weights = append(weights, 1)
	}
	n := floats.Sum(weights)
	share := defaultWeight / n
	learnt := component{
		weight:           1 - unlikeTheBank,
		baseline:         stat.Mean(baselines, weights),
		effect:           stat.Mean(effects, weights),
		baselineVariance: stat.PopVariance(baselines, weights) + share*broad.baselineVariance,
		covariance:       stat.Covariance(baselines, effects, weights)*(n-1)/n + share*broad.covariance,
		effectVariance:   stat.PopVariance(effects, weights) + share*broad.effectVariance,
	}
	general := broad
	general.weight = unlikeTheBank
	return []component{learnt, general}
}

// learnShares fits the families' shares to the bank's items, by EM. No item is explained by its own shape.
func (p *itemPrior) learnShares(job *work.Job, items []*cdm.Item) error {
	// The shares only weigh the families in a prior, and this many steps settle them well enough.
	const steps = 30
	likelihoods := make([][families]float64, len(items))
	scratch := work.NewPerWorker(job, func() *[]float64 { return new([]float64) })
	err := job.Each(len(items), func(worker, i int) {
		if size := len(items[i].Attributes); informsShape(size) {
			_, likelihoods[i] = p.average(likelihoodOf(items[i]), size, items[i], scratch.Get(worker))
		}
	})
	if err != nil {
		return err
	}
	for range steps {
		var counts, joint [families]float64
		floats.ScaleTo(counts[:], defaultWeight, defaultShares[:])
		for i := range likelihoods {
			floats.MulTo(joint[:], likelihoods[i][:], p.shares[:])
			if total := floats.Sum(joint[:]); total > 0 {
				floats.AddScaled(counts[:], 1/total, joint[:])
			}
		}
		floats.ScaleTo(p.shares[:], 1/floats.Sum(counts[:]), counts[:])
	}
	floats.Scale(1-unlikeTheBank, p.shares[:])
	floats.AddScaled(p.shares[:], unlikeTheBank, defaultShares[:])
	return nil
}

// likelihoodOf returns what a bank item's estimates say about its true angles. Where
// n takers give the information 4n, a pattern's give 2n, since nobody's pattern is known for sure.
func likelihoodOf(it *cdm.Item) *quadratic {
	// This is the information of 1,000 answers, beyond which errorSD outweighs the error of an estimate.
	const mostInformation = 4000.0
	f := &quadratic{b: make([]float64, len(it.Patterns)), h: engine.NewSymmetric(len(it.Patterns))}
	for i, pattern := range it.Patterns {
		information := mostInformation
		if pattern.N.Known() && !it.Kind.Gated() {
			information = min(information, 2*max(0, float64(pattern.N)))
		}
		f.b[i] = information * angle(float64(pattern.P))
		f.row(i)[i] = information
	}
	return f
}
