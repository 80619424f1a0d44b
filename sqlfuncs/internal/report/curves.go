package report

import (
	"html/template"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// nodes returns the abilities on which the posterior lays an item of the model, in rising order.
func (a *abilities) nodes(item int) []float64 {
	variable := a.matched.Posterior.Variable(item)
	if a.matched.Blocks != nil {
		_, values := a.matched.Blocks[variable].Space.Coordinates()
		return values.Row(0)
	}
	return a.matched.Posterior.(interface{ Abilities(variable int) []float64 }).Abilities(variable)
}

// itemCurves is the chance of each score of an item along an axis.
type itemCurves struct {
	axis    chart.Axis
	thetas  []float64
	chances [][]float64
}

// curves interpolates the posterior's own probabilities, so that every kind of item is drawn in one way.
func (a *abilities) curves(it *item) itemCurves {
	nodes := a.nodes(it.bank)
	atNodes := model.NewTable(it.top+1, len(nodes))
	a.matched.Posterior.Probabilities(it.bank, atNodes)
	c := itemCurves{axis: a.scaleOf(it.bank).axis}
	c.thetas = floats.Span(make([]float64, curvePoints), max(c.axis.Low, nodes[0]), min(c.axis.High, floats.Max(nodes)))
	for score := range atNodes.Len() {
		// This spline never overshoots its points. Its Fit panics on bad input, and returns no error.
		var spline interp.FritschButland
		_ = spline.Fit(nodes, atNodes.Row(score))
		c.chances = append(c.chances, each(c.thetas, spline.Predict))
	}
	return c
}

func (a *abilities) illustrate(c *card) {
	curves := a.curves(c.item)
	c.Decimals = a.scaleOf(c.bank).decimals
	if nominal := a.model.Items[c.bank].Answers != nil; !nominal {
		c.Charts = append(c.Charts, a.drawExpected(c.item, curves))
		c.Note = append(c.Note, a.Say("cards.curves"))
	}
	if c.Categories != nil {
		c.Charts = append(c.Charts, a.drawCategories(c.item, curves))
		c.Note = append(c.Note, a.Say("cards.categories"))
	}
}

// drawExpected draws the expected share of an item's top score, as modelled and as observed.
func (a *abilities) drawExpected(it *item, curves itemCurves) template.HTML {
	size := chart.Small
	label := a.Say("axis.chance")
	if it.top > 1 {
		size = chart.Low
		label = a.Say("axis.points")
	}
	worth := floats.Span(make([]float64, it.top+1), 0, 1)
	expected := make([]float64, curvePoints)
	for score, chances := range curves.chances {
		floats.AddScaled(expected, worth[score], chances)
	}
	observed := each(observe(it.fit.Counts, a.nodes(it.bank), it.N), func(b band) chart.Point {
		return chart.Point{X: b.theta, Y: floats.Dot(worth, b.shares)}
	})
	plot := chart.New(size, curves.axis, chart.Shares(label))
	plot.Line(chart.Style(0), curves.thetas, expected)
	plot.Dots("s0 observed", 3, observed)
	return plot.SVG()
}

// drawCategories draws the chance of each score, and names each curve at its peak.
func (a *abilities) drawCategories(it *item, curves itemCurves) template.HTML {
	plot := chart.New(chart.Small, curves.axis, chart.Shares(a.Say("axis.categories")))
	for score, chances := range curves.chances {
		plot.Line(chart.Style(score), curves.thetas, chances)
	}
	for score, chances := range curves.chances {
		peak := floats.MaxIdx(chances)
		plot.Caption(chart.Point{X: curves.thetas[peak], Y: chances[peak], Name: it.Categories[score].Name})
	}
	return plot.SVG()
}

// band is an equal part of an item's takers: their mean ability and their share of each score.
type band struct {
	theta  float64
	shares []float64
}

// observe cuts an item's expected counts into bands of ability. Spreading each
// person over their posterior avoids the bias of sorting by estimated ability.
func observe(counts model.Table, nodes []float64, answers int) []band {
	if counts.Values == nil {
		return nil
	}
	const (
		answersPerBand = 30
		least          = 3
		most           = 10
	)
	bands := make([]band, max(least, min(most, answers/answersPerBand)))
	for i := range bands {
		bands[i].shares = make([]float64, counts.Len())
	}
	size := floats.Sum(counts.Values) / float64(len(bands))
	from := 0.0
	for q, theta := range nodes {
		takers := 0.0
		for score := range counts.Len() {
			takers += counts.Row(score)[q]
		}
		// In units of bands, this node's takers lie between from and to.
		to := from + takers/size
		for i := int(from); i < len(bands) && float64(i) < to && takers > 0; i++ {
			part := min(to, float64(i+1)) - max(from, float64(i))
			bands[i].theta += part * theta
			for score := range counts.Len() {
				bands[i].shares[score] += part * counts.Row(score)[q] / takers
			}
		}
		from = to
	}
	return bands
}
