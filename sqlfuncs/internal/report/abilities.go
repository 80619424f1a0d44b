package report

import (
	"math"
	"slices"

	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

// abilities is the part of a report on an IRT model, with one dimension or several.
type abilities struct {
	*writer
	model   *irt.Model
	moments model.Moments
	scales  []scale // by dimension
}

// reach is how many of the norm's SDs an axis shows on each side. One person in 700 lies beyond.
const reach = 3.2

func newAbilities(w *writer) (a *abilities, err error) {
	a = &abilities{writer: w, model: w.matched.Model.(*irt.Model)}
	a.moments, err = w.matched.Moments(w.job)
	if err != nil {
		return nil, err
	}
	// Where persons are scored by the norm, that is the population.
	norm := a.model.Population.Pooled()
	for dimension, name := range w.dimensionNames {
		s := scale{name: name, mean: float64(norm.Mean), sd: float64(norm.SD)}
		if a.model.Multidimensional() {
			s.mean = float64(norm.Dimensions[dimension].Mean)
			s.sd = float64(norm.Dimensions[dimension].SD)
		}
		s.axis = chart.Axis{Label: w.Say("axis.ability"), Low: s.mean - reach*s.sd, High: s.mean + reach*s.sd}
		s.decimals = suitable(s.sd)
		a.scales = append(a.scales, s)
	}
	return a, nil
}

// suitable returns the digits after the point that show a thirtieth of a unit.
func suitable(unit float64) int { return words.Decimals(unit / 30) }

// scaleOf returns the scale of an item of the model. One on several dimensions gets that of the first.
func (a *abilities) scaleOf(item int) *scale {
	if a.catalog.Measures == nil {
		return &a.scales[0]
	}
	return &a.scales[a.catalog.Measures[item][0]]
}

func (a *abilities) fitItems() ([]goodness.Item, error) { return goodness.Items(a.job, a.matched) }

// leastSlope is the logits for each SD of ability under which an item's r_rest would be below about 0.15.
const leastSlope = 0.35

func (a *abilities) describe(it *item) {
	parameters := &a.model.Items[it.bank]
	if parameters.Answers != nil {
		a.describeNominal(it, parameters)
		return
	}
	it.Discrimination = float64(parameters.A)
	if parameters.Kind == irt.ThreePL {
		it.Guess = float64(parameters.C)
	}
	slope := parameters.Scale * it.Discrimination * a.scaleOf(it.bank).sd
	// The b of a flat item can lie anywhere, and under a negative slope a hard item has a low one.
	if slope > 0 && !parameters.Flags.Has(response.Flat) {
		it.Difficulty = float64(parameters.B)
		a.describeThresholds(it, parameters)
	}
	if it.N < response.FewResponsesBelow {
		return
	}
	// With several dimensions the rest of the test measures other things, and only the slope tells.
	if a.model.Multidimensional() {
		it.flags &^= response.LowDiscrimination | response.CheckKey
		it.RRest = math.NaN()
		for score := range it.Categories {
			it.Categories[score].weaker = false
		}
	}
	// A miskeyed item is very hard, which keeps its slope and its correlation small.
	it.flags |= response.NegativeSlope.If(slope < -leastSlope || slope < 0 && it.flags.Has(response.TooHard))
	it.flags |= response.LowDiscrimination.If(slope < leastSlope && math.IsNaN(it.RRest) || slope <= 0)
}

// describeNominal takes back all that supposes an order among an item's answers.
func (a *abilities) describeNominal(it *item, parameters *irt.Item) {
	it.Share = math.NaN()
	it.RRest = math.NaN()
	it.flags &^= response.TooEasy | response.TooHard | response.LowDiscrimination | response.CheckKey
	names := a.names(each(parameters.Answers, func(answer irt.NominalAnswer) response.ID { return answer.Answer }))
	for k := range it.Categories {
		it.Categories[k].Name = names[k]
		it.Categories[k].weaker = false
	}
}

// oneSided is the normal deviate that chance exceeds one time in twenty.
const oneSided = 1.645

// describeThresholds finds the thresholds that are out of order by more than chance.
func (a *abilities) describeThresholds(it *item, parameters *irt.Item) {
	if it.Categories == nil {
		return
	}
	it.Thresholds = true
	for k, step := range parameters.Steps {
		it.Categories[k+1].Threshold = float64(step)
		if k == 0 {
			continue
		}
		// Neighbouring steps err in opposite directions, so their errors add up.
		margin := 0.0
		if parameters.SESteps != nil && (parameters.SESteps[k-1] + parameters.SESteps[k]).Known() {
			margin = oneSided * float64(parameters.SESteps[k-1]+parameters.SESteps[k])
		}
		it.Categories[k+1].reversed = float64(parameters.Steps[k-1]-step) > margin
	}
}

// mostScalesDrawn is the number of dimensions that get charts and a map.
const mostScalesDrawn = 10

func (a *abilities) appraise(p *testPage) error {
	p.decimals = a.scales[0].decimals
	p.slopeDecimals = suitable(1 / a.scales[0].sd)
	if a.noSignal() {
		p.addTrust()
		return nil
	}
	if err := a.addReliability(p); err != nil {
		return err
	}
	known := those(p.items, func(it *item) bool { return it.bank >= 0 })
	if a.model.Multidimensional() {
		a.addDimensions(p, known)
	}
	// An item on several dimensions has no place on the scale of any one.
	drawn := those(indices(len(a.scales)), func(dimension int) bool { return len(a.alone(known, dimension)) > 0 })
	if len(drawn) > 0 {
		a.addScales(p, head(drawn, mostScalesDrawn), known)
	}
	if !a.model.Multidimensional() {
		a.addShares(p, known)
	}
	a.addRaters(p)
	return nil
}

// addScales draws the precision and the map of some dimensions.
func (a *abilities) addScales(p *testPage, dimensions []int, items []*item) {
	note := p.Say("precision.note")
	if a.model.Multidimensional() {
		note = p.Sentences(note, p.Say("precision.alone"))
	}
	p.begin("precision", note)
	for _, dimension := range dimensions {
		if name := a.scales[dimension].name; name != "" {
			p.add("subheading", name)
		}
		p.add("figures", a.drawPrecision(dimension, a.alone(items, dimension)))
	}
	p.begin("map", p.Say("map.note"))
	for _, dimension := range dimensions {
		a.addMap(p, dimension, a.alone(items, dimension))
	}
}

// alone returns the items that measure a dimension and no other.
func (a *abilities) alone(items []*item, dimension int) []*item {
	return those(items, func(it *item) bool {
		return a.catalog.Measures == nil || slices.Equal(a.catalog.Measures[it.bank], []int{dimension})
	})
}

// measure gives each person a level on every dimension. With several, those are the topics of the class too.
func (a *abilities) measure(r *results) error {
	r.scales = a.scales
	if a.model.Population.Assumed {
		s := a.scales[0]
		r.cautions = append(r.cautions, a.Say("caution.assumed_norm", s.write(s.mean), s.write(s.sd)))
	}
	if a.model.Multidimensional() {
		r.kind = dimensionTopics
		r.topics = a.dimensionNames
	}
	for _, p := range r.persons {
		means := a.moments.Means(p.index)
		variances := a.moments.Variances(p.index)
		answers := a.answersByDimension(p.index)
		for dimension, s := range a.scales {
			e := normalEstimate(means[dimension], math.Sqrt(variances[dimension]))
			p.levels = append(p.levels, e)
			if r.kind == dimensionTopics && answers[dimension] > 0 {
				p.standings = append(p.standings,
					standing{topic: dimension, p: e.chanceAbove(s.mean), answers: answers[dimension]})
			}
		}
	}
	return nil
}

func (w *writer) allOrdered() bool {
	return !slices.ContainsFunc(w.catalog.Usable(), func(item int) bool { return !w.ordered(item) })
}

// ordered reports whether a higher score on an item of the model is a better one. A nominal item's is not.
func (w *writer) ordered(item int) bool {
	m, isIRT := w.matched.Model.(*irt.Model)
	return !isIRT || m.Items[item].Answers == nil
}
