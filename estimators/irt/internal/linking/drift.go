package linking

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/itemmodel"
	"github.com/psyql/psyql/estimators/work"
)

// purify finds the line and judges each pair under it. Items that have drifted pull the line towards themselves and
// make sound ones look drifted, so it sets aside only the worst few before it finds the line again. Those that had
// drifted from the reference earlier are aside from the start. At least half of the rest stay, since otherwise it could
// as well be the others that have drifted.
func (p *Problem) purify(job *work.Job, criterion Criterion, verdicts []Verdict) (Line, error) {
	// Of the drifted items that are still used, a round sets aside one in this many.
	const oneIn = 10
	line, err := p.start()
	if err != nil {
		return line, err
	}
	refit := func() error {
		line, err = p.matchCurves(job, p.used(verdicts), criterion, line)
		if err != nil {
			return err
		}
		return p.judge(job, line, verdicts)
	}
	if p.Purify && p.enoughNeverDrifted() {
		for i, pair := range p.Pairs {
			verdicts[i].Used = !pair.Reference.Drifted
		}
	}
	used := len(p.used(verdicts))
	spare := min(used/2, used-2)
	for {
		if err := refit(); err != nil || !p.Purify {
			return line, err
		}
		worst := driftedInUse(verdicts)
		worst = worst[:max(0, min((len(worst)+oneIn-1)/oneIn, spare))]
		if len(worst) == 0 {
			break
		}
		for _, i := range worst {
			verdicts[i].Used = false
		}
		spare -= len(worst)
	}
	// An item that looked drifted only under an early line comes back.
	changed := false
	for i := range verdicts {
		if !verdicts[i].Used && !verdicts[i].Drifted {
			verdicts[i].Used = true
			changed = true
		}
	}
	if changed {
		err = refit()
	}
	return line, err
}

// enoughNeverDrifted reports whether a line can be found without the items that had drifted from the reference.
func (p *Problem) enoughNeverDrifted() bool {
	sound := 0
	for _, pair := range p.Pairs {
		if !pair.Reference.Drifted {
			sound++
		}
	}
	return sound >= 2
}

// driftedInUse lists the pairs that have drifted and still help to set the line, the worst first.
func driftedInUse(verdicts []Verdict) (pairs []int) {
	for i, verdict := range verdicts {
		if verdict.Used && verdict.Drifted {
			pairs = append(pairs, i)
		}
	}
	slices.SortStableFunc(pairs, func(i, j int) int { return cmp.Compare(verdicts[j].Drift, verdicts[i].Drift) })
	return pairs
}

// judge sets each pair's drift. A pair has drifted if that passes the threshold and sampling does not explain it.
// One that had drifted earlier is sound only if it is within the threshold by more than sampling would explain.
func (p *Problem) judge(job *work.Job, line Line, verdicts []Verdict) error {
	const pairsPerTask = 256
	const oneSided = 1.645 // at 5%
	canClear := p.enoughNeverDrifted()
	population := p.Reference.quadrature()
	ownPopulation := Normal{Mean: line.Origin + line.Unit*p.Own.Mean, SD: line.Unit * p.Own.SD}.quadrature()
	return job.Ranges(len(p.Pairs), pairsPerTask, func(_, from, to int) {
		for i := from; i < to; i++ {
			own := p.Pairs[i].Own
			reference := p.Pairs[i].Reference
			own.Curve = line.Apply(own.Curve)
			own.SE *= line.Unit
			distance, perLogit := population.distance(own.Curve, reference.Curve)
			verdicts[i].Drift = math.Sqrt(distance / perLogit)
			verdicts[i].Drifted = false
			if !(verdicts[i].Drift > p.MostDrift || reference.Drifted) {
				continue
			}
			noise := own.noise(ownPopulation, population, perLogit) + reference.noise(population, population, perLogit)
			if reference.Drifted {
				se := math.Sqrt(noise / perLogit / freedom(own.Curve))
				verdicts[i].Drifted = !(canClear && verdicts[i].Drift+oneSided*se <= p.MostDrift)
			} else {
				verdicts[i].Drifted = distance > noise*criticalRatio(own.Curve)
			}
		}
	})
}

// distance returns the χ² distance between two curves, Σₖ (Pₖ − Qₖ)²/((Pₖ + Qₖ)/2), averaged over the population.
// A small shift of δ logits gives δ² times the second result, which is the Fisher information per logit. So the root of
// their ratio is the shift that differs as much, whether it is the difficulty, the slope or a step that has changed.
func (q quadrature) distance(a, b itemmodel.Curve) (distance, perLogit float64) {
	first := itemmodel.Evaluator{Nodes: q.nodes}
	second := itemmodel.Evaluator{Nodes: q.nodes}
	others := second.Probabilities(b).Values
	for at, chance := range first.Probabilities(a).Values {
		if sum := chance + others[at]; sum > 0 {
			distance += q.weights[at%len(q.nodes)] * 2 * (chance - others[at]) * (chance - others[at]) / sum
		}
	}
	information := make([]float64, len(q.nodes))
	for _, c := range []itemmodel.Curve{a, b} {
		if c.Slope() == 0 {
			// The information per logit has a limit at a slope of 0.
			c = c.Clone()
			c.Slopes()[0] = 1e-9
		}
		first.Information(c, information)
		perLogit += floats.Dot(information, q.weights) / (2 * c.Slope() * c.Slope())
	}
	return distance, perLogit
}

// noise returns the distance that sampling alone is expected to put between an estimate and the true curve.
//
// With n answers the parameters have about the covariance (n·I)⁻¹, where I is the information of one answer in the
// population that gave them. The distance is a quadratic form in the information J of the population over which it is
// taken, and so has the mean tr(J·I⁻¹)/n.
func (e Estimate) noise(takers, over quadrature, perLogit float64) float64 {
	// Abilities are not observed. At a usual reliability that costs this factor in variance.
	const latent = 1.4
	if e.Answers == 0 {
		logits := e.SE * e.Curve.Slope()
		return logits * logits * perLogit
	}
	covariance := takers.information(e.Curve)
	weight := over.information(e.Curve)
	for k := range e.Curve.Parameters {
		if e.Curve.Describe(k).Sharing != itemmodel.Own {
			covariance.Hold(k)
			weight.Hold(k)
			*weight.At(k, k) = 0
		}
	}
	trace := 0.0
	for k := range covariance.N {
		column := make([]float64, covariance.N)
		for j := range column {
			column[j] = *weight.At(j, k)
		}
		if !covariance.Block(engine.Span{To: covariance.N}).Solve(column) {
			return latent * float64(e.Curve.OwnParameters()) / e.Answers
		}
		trace += column[k]
	}
	return latent * trace / e.Answers
}

// information returns the Fisher information that one answer from the population has about a curve's parameters.
func (q quadrature) information(c itemmodel.Curve) engine.Symmetric {
	evaluator := itemmodel.Evaluator{Nodes: q.nodes}
	p := evaluator.Probabilities(c)
	counts := engine.NewTable(p.Len(), p.Points)
	for category := range p.Len() {
		floats.MulTo(counts.Row(category), p.Row(category), q.weights)
	}
	information := engine.NewSymmetric(len(c.Parameters))
	evaluator.Derivatives(c, p, counts, make([]float64, information.N), information)
	return information
}

// criticalRatio is the multiple of its mean that a sound item's distance passes one time in a hundred.
func criticalRatio(c itemmodel.Curve) float64 {
	const level = 0.99
	return distuv.ChiSquared{K: freedom(c)}.Quantile(level) / freedom(c)
}

// freedom returns the degrees of freedom of a curve's distance.
func freedom(c itemmodel.Curve) float64 { return float64(max(c.OwnParameters(), 1)) }
