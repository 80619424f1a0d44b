package report

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
	"github.com/psyql/psyql/sqlfuncs/internal/report/table"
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
	if err := a.addReliability(p); err != nil {
		return err
	}
	known := those(p.items, func(it *item) bool { return it.bank >= 0 })
	if a.model.Multidimensional() {
		a.addDimensions(p, known)
	}
	p.begin("precision", p.Say("precision.note"))
	for dimension, s := range head(a.scales, mostScalesDrawn) {
		if s.name != "" {
			p.add("subheading", s.name)
		}
		p.add("figures", a.drawPrecision(dimension, a.alone(known, dimension)))
	}
	p.begin("map", p.Say("map.note"))
	for dimension := range head(a.scales, mostScalesDrawn) {
		a.addMap(p, dimension, a.alone(known, dimension))
	}
	if !a.model.Multidimensional() {
		a.addShares(p, known)
	}
	a.addRaters(p)
	return nil
}

// alone returns the items that measure a dimension and no other.
func (a *abilities) alone(items []*item, dimension int) []*item {
	return those(items, func(it *item) bool {
		return a.catalog.Measures == nil || slices.Equal(a.catalog.Measures[it.bank], []int{dimension})
	})
}

func (a *abilities) addReliability(p *testPage) error {
	reliability, err := goodness.Reliability(a.job, a.matched)
	if err != nil {
		return err
	}
	if a.noSignal() {
		reliability = math.NaN()
	}
	s := a.scales[0]
	shown := words.Number(reliability, 2)
	p.Tiles = append(p.Tiles, tile{p.Say("trust.reliability"), shown, p.Say("tile.reliability.note")})
	if a.model.Multidimensional() {
		// Alpha is that of the total over all dimensions, which is another thing.
		p.Verdict = a.reliabilityVerdict(reliability)
		p.Tiles = append(p.Tiles,
			tile{p.Say("section.dimensions"), words.Count(len(a.scales)), p.Say("tile.dimensions.note")})
		p.addTrust(explained(p.Say("trust.reliability"), shown, p.Say("trust.reliability.dimensions")))
		return nil
	}
	p.Verdict = a.reliabilityVerdict(p.heedAlpha(reliability))
	typical := "±" + words.Number(a.spread(0).typicalError, s.decimals)
	p.Tiles = append(p.Tiles,
		tile{p.Say("trust.error"), typical, p.Say("tile.error.note", words.Number(s.sd, s.decimals))})
	p.addTrust(
		explained(p.Say("trust.reliability"), shown, p.Say("trust.reliability.meaning")),
		explained(p.Say("trust.error"), typical, p.Say("trust.error.meaning")),
	)
	return nil
}

// spread describes the persons' estimates on one dimension.
type spread struct{ mean, variance, typicalError float64 }

func (a *abilities) spread(dimension int) spread {
	var total, sum, squares, errors float64
	centre := a.scales[dimension].mean
	for person, n := range a.matched.N {
		if n > 0 {
			weight := a.data.Weight(person)
			deviation := a.moments.Means(person)[dimension] - centre
			total += weight
			sum += weight * deviation
			squares += weight * deviation * deviation
			errors += weight * a.moments.Variances(person)[dimension]
		}
	}
	mean := sum / total
	return spread{mean: centre + mean, variance: squares/total - mean*mean, typicalError: math.Sqrt(errors / total)}
}

func (a *abilities) addDimensions(p *testPage, items []*item) {
	type row struct {
		scale
		spread
		place, items int
	}
	var rows []row
	for dimension, s := range a.scales {
		own := those(items, func(it *item) bool { return slices.Contains(a.catalog.Measures[it.bank], dimension) })
		rows = append(rows, row{scale: s, spread: a.spread(dimension), place: dimension, items: len(own)})
	}
	p.begin("dimensions", p.Say("dimensions.note"))
	p.add("table", table.New("dimensions", rows,
		table.Prose(p.Say("column.dimension"), func(r row) table.Cell {
			return table.Cell{Text: r.name, Key: float64(r.place)}
		}),
		table.Figures(p.Say("column.items"), func(r row) table.Cell { return table.Count(r.items) }),
		table.Figures(p.Say("column.average"), func(r row) table.Cell {
			return table.Number(r.spread.mean, r.decimals)
		}),
		table.Figures(p.Say("trust.error"), func(r row) table.Cell { return table.Number(r.typicalError, r.decimals) }),
		table.Figures(p.Say("trust.reliability"), func(r row) table.Cell {
			if a.noSignal() {
				return table.Text("")
			}
			return table.Number(r.variance/(r.variance+r.typicalError*r.typicalError), 2)
		}),
	))
}

func (a *abilities) addRaters(p *testPage) {
	raters := a.model.Raters
	if len(raters) == 0 {
		return
	}
	names := a.names(each(raters, func(r irt.Rater) response.ID { return r.ID }))
	places := words.Order(names)
	order := indices(len(raters))
	slices.SortStableFunc(order, func(i, j int) int {
		return compareFigures(float64(raters[j].Severity), float64(raters[i].Severity))
	})
	p.begin("raters", p.Say("raters.note"))
	p.add("table", table.New("raters", head(order, mostRows),
		table.Prose(p.Say("column.rater"), func(r int) table.Cell {
			return table.Cell{Text: names[r], Key: float64(places[r])}
		}),
		table.Figures(p.Say("column.severity"), func(r int) table.Cell {
			return table.Number(float64(raters[r].Severity), 2)
		}),
		table.Figures(p.Say("axis.error"), func(r int) table.Cell { return table.Number(float64(raters[r].SE), 2) }),
	))
}

// curvePoints is the number of abilities at which a curve is drawn.
const curvePoints = 40

// drawPrecision shows the information in an average person's items, which for a complete test is the test's.
func (a *abilities) drawPrecision(dimension int, items []*item) []figure {
	s := a.scales[dimension]
	thetas := floats.Span(make([]float64, curvePoints), s.axis.Low, s.axis.High)
	curves := a.model.Curves(thetas)
	information := make([]float64, curvePoints)
	for _, it := range items {
		floats.AddScaled(information, it.weight/a.respondents, curves.Information(it.bank))
	}
	errors := each(information, func(x float64) float64 { return 1 / math.Sqrt(x) })
	draw := func(label string, values []float64, highest float64) template.HTML {
		c := chart.New(chart.Large, s.axis, chart.Covering(label, 0, highest))
		c.Line(chart.Style(0), thetas, values)
		return c.SVG()
	}
	step := chart.Step(s.sd, 10)
	best := words.Number(step*math.Round(thetas[floats.MaxIdx(information)]/step), words.Decimals(step))
	scaleNote := a.Say("precision.scale", words.Number(s.mean, s.decimals), words.Number(s.sd, s.decimals))
	// Errors grow without bound at the ends, and would flatten the part that matters.
	highestError := min(floats.Max(errors), 4*floats.Min(errors), 1e3*s.sd)
	return []figure{{
		Title:   a.Say("precision.information"),
		Caption: a.Sentences(a.Say("precision.information.caption", best), scaleNote),
		Chart:   draw(a.Say("axis.information"), information, floats.Max(information)),
	}, {
		Title:   a.Say("precision.error"),
		Caption: a.Say("precision.error.caption"),
		Chart:   draw(a.Say("axis.error"), errors, highestError),
	}}
}

// measure gives each person a level on every dimension. With several, those are the topics of the class too.
func (a *abilities) measure(r *results) error {
	r.scales = a.scales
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

// ordered reports whether a higher score on an item of the model is a better one. A nominal item's is not.
func (w *writer) ordered(item int) bool {
	m, isIRT := w.matched.Model.(*irt.Model)
	return !isIRT || m.Items[item].Answers == nil
}
