package goodness

import (
	"math"
	"unsafe"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/psyql/psyql/estimators/internal/engine"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
)

// Person is the fit of one person's answers. An undefined figure is NaN.
type Person struct {
	// LZ is the answers' log-likelihood, standardised (Drasgow, Levine & Williams 1985). Far below 0, they surprise.
	LZ float64
	// P is the chance of a pattern at least as surprising.
	P             float64
	Infit, Outfit float64
	Flags         response.Flags
}

const (
	// personMisfitBelow flags about one in a hundred of those who answer as modelled.
	personMisfitBelow = 0.01
	// Fewer answers than this have too few patterns for the p-value's approximation.
	leastAnswersForP = 5
	// A variance of the log-likelihood under this is rounding error: every pattern is then as likely as any other.
	leastLogVariance = 1e-12
)

// Persons returns the fit of every person. With one ability that is at the weighted likelihood
// estimate. In any other model it is averaged over the posterior, which makes the p-value cautious.
func Persons(job *work.Job, matched *model.Matched) ([]Person, error) {
	if err := check(matched); err != nil {
		return nil, err
	}
	if err := job.Hold(float64(unsafe.Sizeof(Person{}))*float64(len(matched.N)), "the persons' fit"); err != nil {
		return nil, err
	}
	nan := math.NaN()
	persons := make([]Person, len(matched.N))
	for i := range persons {
		persons[i] = Person{LZ: nan, P: nan, Infit: nan, Outfit: nan}
	}
	var err error
	if m, ok := matched.Model.(model.Unidimensional); ok && len(matched.Model.Catalog().Dimensions) == 1 {
		err = m.AtEstimates(job, matched, func(person int, answers []model.Answer) {
			persons[person] = atEstimate(answers)
		})
	} else {
		err = overPosteriors(job, matched, persons)
	}
	shared := modelFlags(matched.Model)
	for i := range persons {
		p := &persons[i]
		p.Flags = shared | matched.Flags[i]
		if n := matched.N[i]; 0 < n && n < leastAnswersForP {
			p.P = nan
			p.Flags |= response.FewItems
		}
		p.Flags |= response.Misfit.If(p.P < personMisfitBelow)
	}
	return persons, err
}

// The terms that an answer adds to its person's statistics, where ℓ is the log-probability of the score x.
const (
	logDeviation        = iota // ℓ − Eℓ
	logVariance                // E(ℓ − Eℓ)²
	logThirdMoment             // E(ℓ − Eℓ)³
	squaredResidual            // (x − Ex)²
	scoreVariance              // E(x − Ex)²
	standardisedSquares        // their ratio
	termCount
)

type terms [termCount]float64

// answerTerms sets the terms of each score at one point, given the scores' probabilities there.
func answerTerms(p []float64, byScore []terms) {
	var meanLog, meanScore float64
	for score, chance := range p {
		byScore[score][logDeviation] = math.Log(max(chance, leastChance))
		meanLog += chance * byScore[score][logDeviation]
		meanScore += chance * float64(score)
	}
	var expected terms
	for score, chance := range p {
		t := &byScore[score]
		t[logDeviation] -= meanLog
		t[squaredResidual] = (float64(score) - meanScore) * (float64(score) - meanScore)
		expected[logVariance] += chance * t[logDeviation] * t[logDeviation]
		expected[logThirdMoment] += chance * t[logDeviation] * t[logDeviation] * t[logDeviation]
		expected[scoreVariance] += chance * t[squaredResidual]
	}
	for score := range p {
		t := &byScore[score]
		t[logVariance] = expected[logVariance]
		t[logThirdMoment] = expected[logThirdMoment]
		t[scoreVariance] = max(expected[scoreVariance], leastVariance)
		t[standardisedSquares] = t[squaredResidual] / t[scoreVariance]
	}
}

// leastChance keeps the log-likelihood finite after an answer that the model calls impossible.
const leastChance = 1e-100

func (t *terms) add(other *terms) {
	for i := range t {
		t[i] += other[i]
	}
}

// person turns the sums over so many answers into the statistics.
func (t *terms) person(answers int) Person {
	p := Person{
		LZ:     math.NaN(),
		P:      lowerTail(t[logDeviation], t[logVariance], t[logThirdMoment]),
		Infit:  t[squaredResidual] / t[scoreVariance],
		Outfit: t[standardisedSquares] / float64(answers),
	}
	if t[logVariance] > leastLogVariance {
		p.LZ = t[logDeviation] / math.Sqrt(t[logVariance])
	}
	return p
}

// atEstimate takes the p-value from Snijders' (2001) correction for the ability having been estimated from the same
// answers, in Sinharay's (2016) form for any scores: each ℓ loses c·∂ℓ/∂θ, where c is the regression of Σℓ on Σ∂ℓ/∂θ.
func atEstimate(answers []model.Answer) Person {
	var (
		sums                    terms
		byScore                 [response.MaxCategories]terms
		covariance, information float64
	)
	deviations := make([]float64, 0, 2*len(answers))
	for _, answer := range answers {
		answerTerms(answer.P, byScore[:])
		sums.add(&byScore[answer.Score])
		for score, chance := range answer.P {
			deviations = append(deviations, byScore[score][logDeviation])
			covariance += chance * answer.Gradient[score] * byScore[score][logDeviation]
			information += chance * answer.Gradient[score] * answer.Gradient[score]
		}
	}
	regression := covariance / max(information, leastVariance)
	var sum, variance, thirdMoment float64
	for _, answer := range answers {
		for score, chance := range answer.P {
			corrected := deviations[score] - regression*answer.Gradient[score]
			if score == answer.Score {
				sum += corrected
			}
			variance += chance * corrected * corrected
			thirdMoment += chance * corrected * corrected * corrected
		}
		deviations = deviations[len(answer.P):]
	}
	person := sums.person(len(answers))
	person.P = lowerTail(sum, variance, thirdMoment)
	return person
}

// lowerTail returns the chance that a sum with mean 0 and the given moments is at most x. The sum is skewed to the
// left, so a normal tail would be too thin. The gamma distribution with the same three moments stands in (Pearson
// 1959).
func lowerTail(x, variance, thirdMoment float64) float64 {
	// Under this skewness the gamma's shape passes 40,000, and it is normal.
	const negligibleSkewness = 0.01
	if !(variance > leastLogVariance) {
		return math.NaN()
	}
	z := x / math.Sqrt(variance)
	skewness := thirdMoment / math.Pow(variance, 1.5)
	if skewness > -negligibleSkewness {
		return distuv.UnitNormal.CDF(z)
	}
	shape := 4 / (skewness * skewness)
	return distuv.Gamma{Alpha: shape, Beta: 1}.Survival(shape - z*math.Sqrt(shape))
}

// overPosteriors takes the posterior mean of each answer's terms.
func overPosteriors(job *work.Job, matched *model.Matched, persons []Person) error {
	f, err := newFeatures(job, matched, termCount, tabulateTerms)
	if err != nil {
		return err
	}
	return matched.EachPerson(job, func(_ int, view model.View, person int) {
		var sums, one terms
		for _, answer := range matched.Data.Answers[person] {
			if matched.Bank[answer.Item()] >= 0 {
				f.means(view, person, answer.Item(), answer.Score()*termCount, one[:])
				sums.add(&one)
			}
		}
		if n := int(matched.N[person]); n > 0 {
			persons[person] = sums.person(n)
		}
	})
}

// tabulateTerms returns a row for each score and term.
func tabulateTerms(p engine.Table) engine.Table {
	table := engine.NewTable(p.Len()*termCount, p.Points)
	chances := make([]float64, p.Len())
	byScore := make([]terms, p.Len())
	for point := range p.Points {
		for score := range chances {
			chances[score] = p.Row(score)[point]
		}
		answerTerms(chances, byScore)
		for score := range byScore {
			for term, value := range byScore[score] {
				table.Row(score*termCount + term)[point] = value
			}
		}
	}
	return table
}
