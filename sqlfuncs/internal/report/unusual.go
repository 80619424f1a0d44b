package report

import (
	"maps"
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/assess"
	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
)

// unusualPupil is one whose answers do not hang together as the model expects, so that their level may mislead.
type unusualPupil struct {
	*person
	// lz is the standardised log-likelihood of their answers. The lower, the more unusual.
	lz float64
	// expected is the share of the points that the model expects on their k-th answer.
	expected func(k int) float64
}

// findUnusual returns the pupils who fail the test of person fit, the most unusual first.
func (w *writer) findUnusual(r *results) (unusual []unusualPupil, err error) {
	if w.noSignal() {
		return nil, nil
	}
	if tracer, traces := w.matched.Model.(model.Tracer); traces {
		unusual, err = w.unusualOverTime(r, tracer)
	} else {
		unusual, err = w.unusualAtOnce(r)
	}
	slices.SortStableFunc(unusual, func(a, b unusualPupil) int { return compareFigures(a.lz, b.lz) })
	return unusual, err
}

func (w *writer) unusualAtOnce(r *results) (unusual []unusualPupil, _ error) {
	fits, err := goodness.Persons(w.job, w.matched)
	if err != nil {
		return nil, err
	}
	predictor, err := assess.NewPredictor(w.job, w.matched)
	if err != nil {
		return nil, err
	}
	for _, pupil := range r.persons {
		if fit := fits[pupil.index]; fit.Flags.Has(response.Misfit) {
			unusual = append(unusual, unusualPupil{person: pupil, lz: fit.LZ, expected: func(k int) float64 {
				return w.expectedShare(predictor, pupil.index, w.matched.Bank[w.data.Answers[pupil.index][k].Item()])
			}})
		}
	}
	return unusual, nil
}

// expectedShare returns the share of an item's top score that the model expects of a person.
func (w *writer) expectedShare(predictor *assess.Predictor, person, item int) float64 {
	at, _ := slices.BinarySearch(predictor.Items, item)
	return predictor.Expected(person, at) / float64(w.catalog.Categories[item]-1)
}

// unusualOverTime takes lz from the chance p that each answer y had before it was seen:
//
//	lz = Σ (y − p)·logit p / √(Σ p(1 − p)·logit² p).
func (w *writer) unusualOverTime(r *results, tracer model.Tracer) (unusual []unusualPupil, _ error) {
	// The sum is skewed to the left, which puts its 1% point near here and not at −2.33.
	const lowest = -3
	chances, err := tracer.Trace(w.job, w.matched)
	if err != nil {
		return nil, err
	}
	for _, pupil := range r.persons {
		var sum, variance float64
		for k, p := range chances[pupil.index] {
			if !math.IsNaN(p) {
				sum += (float64(w.data.Answers[pupil.index][k].Score()) - p) * logit(p)
				variance += p * (1 - p) * logit(p) * logit(p)
			}
		}
		if lz := sum / math.Sqrt(variance); lz < lowest && pupil.answers >= fewAnswers {
			expected := func(k int) float64 { return chances[pupil.index][k] }
			unusual = append(unusual, unusualPupil{person: pupil, lz: lz, expected: expected})
		}
	}
	return unusual, nil
}

// surprises names the items on which a pupil did far worse than expected, and those on which they did far better.
func (w *writer) surprises(pupil unusualPupil) (worse, better []string) {
	// An answer surprises if it is further than this from its expectation, as a share of the item's points.
	const leastResidual = 0.6
	residuals := map[int]float64{}
	for k, cell := range w.data.Answers[pupil.index] {
		if item := w.matched.Bank[cell.Item()]; item >= 0 && w.ordered(item) {
			residual := float64(cell.Score())/float64(w.catalog.Categories[item]-1) - pupil.expected(k)
			if math.Abs(residual) > max(leastResidual, math.Abs(residuals[item])) {
				residuals[item] = residual
			}
		}
	}
	items := slices.Sorted(maps.Keys(residuals))
	slices.SortStableFunc(items, func(a, b int) int {
		return compareFigures(math.Abs(residuals[b]), math.Abs(residuals[a]))
	})
	for _, item := range items {
		if residuals[item] < 0 {
			worse = append(worse, w.itemNames[item])
		} else {
			better = append(better, w.itemNames[item])
		}
	}
	return worse, better
}

func (p *classPage) addUnusual() {
	if p.noSignal() {
		return
	}
	p.begin("unusual", p.Say("unusual.note"))
	if p.unusual == nil {
		p.add("paragraph", p.Say("unusual.none"))
		return
	}
	p.add("entries", each(head(p.unusual, mostReviewed), func(pupil unusualPupil) entry {
		var sentences []string
		worse, better := p.surprises(pupil)
		if worse != nil {
			sentences = append(sentences, p.Say("unusual.worse", p.List(worse, mostRanked)))
		}
		if better != nil {
			sentences = append(sentences, p.Say("unusual.better", p.List(better, mostRanked)))
		}
		if sentences == nil {
			sentences = append(sentences, p.Say("unusual.diffuse"))
		}
		return entry{Name: pupil.name, Findings: []finding{{Sentence: p.Sentences(sentences...)}}}
	}))
	if len(p.unusual) > mostReviewed {
		p.add("note", p.Say("unusual.more", mostReviewed, len(p.unusual)))
	}
}
