package classical

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// LogisticDIF is the test of one item by logistic regression. Chi2 and P are for both kinds of DIF together.
type LogisticDIF struct {
	Finding
	DF int
	// PUniform tests the group beside the total, and PNonuniform their product beside both.
	PUniform, PNonuniform float64
	// R2Change is the rise in Nagelkerke's R² that the group and the product bring.
	R2Change float64
	// OddsRatio is that of uniform DIF, and is above 1 where the item favours the reference group.
	OddsRatio float64
}

// Logistic tests every item by regressing its score on the total, the group and
// their product (Swaminathan & Rogers 1990), with cumulative logits for more
// than two scores (Zumbo 1999). The values of c.Match must be numbers.
func Logistic(job *work.Job, data *response.Data, c Comparison) ([]*LogisticDIF, error) {
	s, err := newStratifier(job, data, c)
	if err != nil {
		return nil, err
	}
	return purified(c, len(data.Items), func(excluded []bool) ([]*LogisticDIF, error) {
		samples, err := s.samples(excluded)
		if err != nil {
			return nil, err
		}
		tests := make([]*LogisticDIF, len(samples))
		err = job.Each(len(samples), func(_, item int) {
			tests[item] = samples[item].test(job, data, item)
			tests[item].Flags |= response.Incomplete.If(s.severalForms())
		})
		return tests, err
	})
}

// sample is the answers to one item.
type sample struct {
	observations []observation
	// By role: the number of answers, Σw, and Σw² for sampling weights.
	heads, weight, spread [2]float64
}

// observation stands for the persons of one group who share a standing and a score.
type observation struct {
	standing, weight float64
	score            int
	role             Role
}

// samples gathers each item's observations. A person's standing is their mean
// mark less the mean of the same items. On one form that is the total on
// another scale; on several it allows for their lengths and difficulties.
func (s *stratifier) samples(excluded []bool) ([]sample, error) {
	means := meanMarks(s.data)
	expected := make([]float64, len(s.forms))
	lengths := make([]float64, len(s.forms))
	for i, f := range s.forms {
		for _, cell := range s.data.Answers[f[0]] {
			if !excluded[cell.Item()] {
				expected[i] += means[cell.Item()]
				lengths[i]++
			}
		}
	}
	samples := make([]sample, len(s.data.Items))
	var tooLarge error
	held := 0
	err := s.each(excluded, func(item int, at standing, person int, t *table) {
		if tooLarge != nil {
			return
		}
		held += samples[item].add(t, func(score int) float64 {
			surplus := at.total - expected[at.form]
			switch {
			case s.Match != nil:
				return s.Match[person].Float()
			case excluded[item]:
				return (surplus + s.data.Mark(item, score) - means[item]) / (lengths[at.form] + 1)
			}
			return surplus / lengths[at.form]
		})
		const bytesPerObservation = 64 // in a slice that doubles
		tooLarge = s.job.Afford(bytesPerObservation*float64(held), "the regressions")
	})
	if err != nil {
		return nil, err
	}
	return samples, tooLarge
}

// add takes a stratum's table, and returns the number of observations that it makes.
func (s *sample) add(t *table, standingOf func(score int) float64) int {
	before := len(s.observations)
	for role, counted := range t {
		s.heads[role] += counted.heads
		s.weight[role] += floats.Sum(counted.scores)
		s.spread[role] += counted.spread
		for score, n := range counted.scores {
			if n > 0 {
				s.observations = append(s.observations,
					observation{standing: standingOf(score), weight: n, score: score, role: Role(role)})
			}
		}
	}
	return len(s.observations) - before
}

// normalise prepares the observations for a regression, and returns their weight by score.
// It returns nil if the standings do not vary.
func (s *sample) normalise(scores int) []float64 {
	var weight, sum, squares float64
	byScore := make([]float64, scores)
	for i := range s.observations {
		o := &s.observations[i]
		// Each group counts as its effective size, (Σw)²/Σw² (Kish 1965). Counts stay as they are.
		o.weight *= s.weight[o.role] / s.spread[o.role]
		byScore[o.score] += o.weight
		weight += o.weight
		sum += o.weight * o.standing
	}
	mean := sum / weight
	for _, o := range s.observations {
		squares += o.weight * (o.standing - mean) * (o.standing - mean)
	}
	sd := math.Sqrt(squares / weight)
	if !(sd > cancellation*max(1, math.Abs(mean))) {
		return nil
	}
	// A score that nobody has is no category.
	var given []float64
	category := make([]int, scores)
	for score, n := range byScore {
		category[score] = len(given)
		if n > 0 {
			given = append(given, n)
		}
	}
	for i := range s.observations {
		o := &s.observations[i]
		o.standing = (o.standing - mean) / sd
		o.score = category[o.score]
	}
	return given
}

// separatedAbove is the size of a coefficient, for an SD of standing or for the
// group, from which it is taken to be running off to infinity.
const separatedAbove = 12

func (s *sample) test(job *work.Job, data *response.Data, item int) *LogisticDIF {
	unknown := math.NaN()
	d := &LogisticDIF{PUniform: unknown, PNonuniform: unknown, R2Change: unknown, OddsRatio: unknown}
	d.Finding = Finding{
		ID: data.Items[item], Chi2: unknown, P: unknown,
		NReference: int(math.Round(s.heads[Reference])), NFocal: int(math.Round(s.heads[Focal])),
	}
	d.Flags = d.countFlags(data.Tallies[item])
	if d.Flags.Has(response.NoResponses | response.Constant) {
		return d
	}
	byScore := s.normalise(len(data.Tallies[item].Scores))
	if len(byScore) < 2 {
		d.Flags |= response.Unmatched.If(byScore == nil) | response.Constant.If(byScore != nil)
		return d
	}
	// Each model adds one predictor to the last, and starts from its estimates.
	r := newOrdinalRegression(s.observations, byScore)
	var logLik [predictors + 1]float64
	logLik[0] = r.logLikelihood(r.parameters)
	for used := 1; used <= predictors; used++ {
		logLik[used] = r.fit(job, used)
		if used == 2 {
			d.OddsRatio = math.Exp(-r.parameters[groupTerm])
		}
	}
	d.DF = 2
	d.Chi2 = 2 * (logLik[3] - logLik[1])
	d.P = distuv.ChiSquared{K: 2}.Survival(d.Chi2)
	d.PUniform = distuv.ChiSquared{K: 1}.Survival(2 * (logLik[2] - logLik[1]))
	d.PNonuniform = distuv.ChiSquared{K: 1}.Survival(2 * (logLik[3] - logLik[2]))
	// Nagelkerke (1991): R² = (1 − (L₀/L)^(2/n)) / (1 − L₀^(2/n)).
	n := floats.Sum(byScore)
	r2 := func(own float64) float64 { return math.Expm1(2*(logLik[0]-own)/n) / math.Expm1(2*logLik[0]/n) }
	d.R2Change = r2(logLik[3]) - r2(logLik[1])
	if floats.Norm(r.parameters[:predictors], math.Inf(1)) > separatedAbove {
		d.Flags |= response.Unbounded
	}
	if math.Abs(math.Log(d.OddsRatio)) > separatedAbove {
		d.OddsRatio = unknown
	}
	return d
}
