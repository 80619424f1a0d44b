package fitting

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/irt/internal/parameter"
	"github.com/psyql/psyql/estimators/irt/internal/quadrature"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// Raters is the severities of the many-facet model (Linacre 1989): a rater of severity s gives the probabilities
// that an item has at θ − s. Unless some are anchored, the severities sum to 0.
type Raters struct {
	// Answers is the weighted number of scores that each rater gave.
	Answers []float64
	// Regularised says which raters are drawn towards the distribution of all.
	Regularised []bool
	// Extreme says which gave only the lowest or only the highest score.
	Extreme []bool
	// Rows is the severities' part of the table.
	Rows engine.Span

	table    *parameter.Table
	anchored bool
	// The doubt about a regularised severity s is in part doubt about θ − s, and in part about θ. variances holds
	// the first, over which the E step averages. passedOn holds the second, for each unit of Answers.
	variances, passedOn []float64
	pool                parameter.Pool
}

const (
	// mostSeverity, in the units of the fit, is reached without a prior by one who gives only the lowest score.
	mostSeverity = 12.0
	// Severities usually vary by half of the persons' SD.
	usualSeveritySpread, leastSeveritySpread = 0.5, 0.05
	// The E step averages over a severity by a Taylor series, which holds for an SD up to half of the persons'.
	mostAveragedVariance = 0.25
	// Raters and items take their steps at the same time, and would overshoot where they explain the same answers.
	severityDamping = 0.85
	// longestSeverityStep is in SDs of the persons.
	longestSeverityStep = 0.5
	// severityRidge keeps a division by a rater's information finite.
	severityRidge = 1e-6
)

func newRaters(problem *Problem, table *parameter.Table, x *[]float64) *Raters {
	count := len(problem.Data.Raters)
	r := &Raters{table: table, Answers: make([]float64, count), Regularised: make([]bool, count)}
	r.variances = make([]float64, count)
	r.passedOn = make([]float64, count)
	r.Rows = engine.Span{From: len(*x), To: len(*x) + count}
	persons := r.tally(problem)
	for rater := range count {
		severity := 0.0
		given := problem.Severities != nil && !math.IsNaN(problem.Severities[rater])
		if given {
			severity = problem.Severities[rater]
			r.anchored = r.anchored || r.Answers[rater] > 0
		}
		fixed := given || r.Answers[rater] == 0
		table.Add(x, parameter.Parameter{Low: -mostSeverity, High: mostSeverity, Fixed: fixed},
			severity)
		thin := persons[rater] < parameter.PriorBelow || r.Extreme[rater]
		r.Regularised[rater] = !fixed && (problem.Prior == model.Weak || problem.Prior != model.None && thin)
	}
	return r
}

// tally sets Answers and Extreme, and returns how many persons each rater scored.
func (r *Raters) tally(problem *Problem) (persons []float64) {
	data := problem.Data
	count := len(r.Answers)
	persons = make([]float64, count)
	given := make([]int, count)
	possible := make([]int, count)
	last := slices.Repeat([]int{-1}, count)
	for person, raters := range data.RatedBy {
		weight := data.Weight(person)
		for i, rater := range raters {
			cell := data.Answers[person][i]
			r.Answers[rater] += weight
			given[rater] += cell.Score()
			possible[rater] += problem.Items[cell.Item()].Steps
			if last[rater] != person {
				last[rater] = person
				persons[rater] += weight
			}
		}
	}
	for rater := range count {
		r.Extreme = append(r.Extreme, given[rater] == 0 || given[rater] == possible[rater])
	}
	return persons
}

// Severities returns the raters' part of x.
func (r *Raters) Severities(x []float64) []float64 { return r.Rows.Of(x) }

func (r *Raters) parameters() []parameter.Parameter { return r.table.Parameters[r.Rows.From:r.Rows.To] }

// constraints returns 1 if the severities must sum to 0.
func (r *Raters) constraints() int {
	if r.anchored || r.Rows.Len() == 0 {
		return 0
	}
	return 1
}

// learn estimates the distribution of the severities, and makes it the prior of the regularised raters. It returns
// the change in the expected log-likelihood from their new variances.
//
// Integrating out a severity of posterior variance v adds −½·log(Observed + 1/τ²), by Laplace's method. To first
// order that is −½·v·Observed. Of this, v·Followed/σ² is the population's: the abilities vary by v·Followed more than
// their posteriors at a known severity show. The rest is the items'. To give all of it to the items would flatten
// the slopes, and narrow the population.
func (r *Raters) learn(x []float64, evidence []quadrature.RaterEvidence, cohort parameter.Cohort) (change float64) {
	if r.pools() == nil {
		return 0
	}
	r.pool.Hyperprior = parameter.Hyperprior{
		CentreSD: flatCentreSD, UsualSD: usualSeveritySpread * cohort.SD, LeastSD: leastSeveritySpread * cohort.SD,
		Follows: parameter.InProportion,
	}
	r.pool.Members = r.pool.Members[:0]
	for rater, e := range evidence {
		if row := r.Rows.From + rater; r.Answers[rater] > 0 {
			r.pool.Members = append(r.pool.Members, parameter.Observe(row, x[row], e.Gradient, e.Observed))
		}
	}
	r.pool.Learn()
	sigma2 := cohort.SD * cohort.SD
	for rater, regularised := range r.Regularised {
		if regularised {
			r.parameters()[rater].Prior = r.pool.Prior()
			e := evidence[rater]
			v := 1 / (e.Observed + 1/r.pool.Variance)
			// A posterior that is far from normal, as after extreme scores, can claim more than the whole.
			followed := min(e.Followed, e.Observed*sigma2)
			variance := v * (e.Observed - followed/sigma2) / (e.Information + severityRidge)
			variance = min(variance, mostAveragedVariance*sigma2)
			change -= (variance - r.variances[rater]) * e.Information / 2
			r.variances[rater] = variance
			r.passedOn[rater] = v * followed / r.Answers[rater]
		}
	}
	return change
}

// passOn sets what the doubt about the severities adds to the variance of each group's abilities.
func (r *Raters) passOn(data *response.Data, p *Population) {
	if r.pools() == nil {
		return
	}
	clear(p.hidden)
	for person, raters := range data.RatedBy {
		sum := 0.0
		for _, rater := range raters {
			sum += r.passedOn[rater]
		}
		if g := data.GroupOf(person); p.Sizes[g] > 0 {
			p.hidden[g] += sum * data.Weight(person) / p.Sizes[g]
		}
	}
}

func (r *Raters) pools() []*parameter.Pool {
	if !slices.Contains(r.Regularised, true) {
		return nil
	}
	return []*parameter.Pool{&r.pool}
}

func (r *Raters) logPrior(x []float64) (sum float64) {
	for rater, severity := range r.Severities(x) {
		log, _, _ := r.parameters()[rater].Prior.LogDensity(severity)
		sum += log
	}
	return sum
}

// maximise takes a Newton step in each severity. What all raters have in common is left to the items and the
// population.
func (r *Raters) maximise(x []float64, evidence []quadrature.RaterEvidence, cohort parameter.Cohort) {
	severities := r.Severities(x)
	parameters := r.parameters()
	var gradient, information float64
	for _, e := range evidence {
		gradient += e.Gradient
		information += e.Information
	}
	common := float64(r.constraints()) * gradient / (information + severityRidge)
	longest := longestSeverityStep * cohort.SD
	for rater, e := range evidence {
		if p := &parameters[rater]; !p.Fixed {
			_, pull, curvature := p.Prior.LogDensity(severities[rater])
			curvature += e.Information + severityRidge
			step := severityDamping * (e.Gradient - common*e.Information + pull) / curvature
			severities[rater] = p.Clamp(severities[rater] + min(max(step, -longest), longest))
		}
	}
}

// centre makes the severities sum to 0, unless anchors fix them, and returns the mean that it took out.
func (r *Raters) centre(x []float64) (mean float64) {
	if r.constraints() == 0 {
		return 0
	}
	severities := r.Severities(x)
	parameters := r.parameters()
	active := 0.0
	for _, answers := range r.Answers {
		if answers > 0 {
			active++
		}
	}
	mean = floats.Sum(severities) / active
	for rater := range severities {
		if p := &parameters[rater]; !p.Fixed {
			severities[rater] -= mean
			p.Prior.Mean -= mean
		}
	}
	return mean
}

// stretch rewrites the severities and their priors in another unit.
func (r *Raters) stretch(x []float64, unit float64) {
	floats.Scale(1/unit, r.Severities(x))
	floats.Scale(1/(unit*unit), r.variances)
	for rater := range r.Answers {
		prior := &r.parameters()[rater].Prior
		prior.Mean /= unit
		prior.Precision *= unit * unit
	}
}

func (r *Raters) confine(x []float64) {
	for row := r.Rows.From; row < r.Rows.To; row++ {
		x[row] = r.table.Parameters[row].Clamp(x[row])
	}
}

// distance counts a rater in proportion to their information, up to that of a standard error of 0.05.
func (r *Raters) distance(x, y []float64, evidence []quadrature.RaterEvidence) (distance float64) {
	const determined = 400
	for rater, e := range evidence {
		row := r.Rows.From + rater
		information := e.Observed + r.table.Parameters[row].Prior.Precision
		distance = max(distance, math.Abs(x[row]-y[row])*min(1, information/determined))
	}
	return distance
}

// RaterFit returns each rater's infit and outfit mean squares (Wright & Masters 1982). Residuals are averaged over
// each person's posterior, so that both are 1 under the model however few scores a person has.
func (f *Fit) RaterFit() (infit, outfit []float64, err error) {
	const squares, variances, standardised = 0, 1, 2
	// leastVariance bounds the standardised residual of a score that the model calls all but impossible.
	const leastVariance = 1e-3
	x := f.Estimate.X
	g := f.integrator
	sums, err := g.SumByRater(3, func(worker, item int, dst []engine.Table) {
		e := f.evaluatorFor(worker, item, x, g.ItemNodes)
		expected := make([]float64, len(e.Nodes))
		variance := make([]float64, len(e.Nodes))
		e.Expected(e.curve, expected)
		for score := range e.P.Len() {
			for q, p := range e.P.Row(score) {
				residual := float64(score) - expected[q]
				dst[squares].Row(score)[q] = residual * residual
				variance[q] += p * residual * residual
			}
		}
		for score := range e.P.Len() {
			copy(dst[variances].Row(score), variance)
			for q, square := range dst[squares].Row(score) {
				dst[standardised].Row(score)[q] = square / max(variance[q], leastVariance)
			}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	floats.Div(sums[squares], sums[variances])
	floats.Div(sums[standardised], f.Raters.Answers)
	return sums[squares], sums[standardised], nil
}
