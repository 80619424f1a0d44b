package report

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// legend names one curve of a card.
type legend struct {
	Style string
	Score int
}

// colours is the number of styles s0, s1, … in the style sheet.
const colours = 6

// illustrate draws the chance of each score or better, as modelled and as observed.
func (a *abilities) illustrate(c *card) {
	drawing := *a.space
	drawing.Nodes = a.thetas
	modelled := model.NewTable(c.top+1, curvePoints)
	drawing.Probabilities(c.bank, modelled)
	label := "Chance of a right answer"
	if c.top > 1 {
		label = "Chance of at least this score"
	}
	plot, atLeast := chart.New(chart.Small, a.axis, chart.Shares(label)), make([]float64, curvePoints)
	bands := observe(c.Fit.Counts, a.space.Nodes, c.N)
	for score := c.top; score > 0; score-- {
		style := fmt.Sprint("s", (score-1)%colours)
		floats.Add(atLeast, modelled.Row(score))
		plot.Line(style, a.thetas, atLeast)
		points := make([]chart.Point, len(bands))
		for i, b := range bands {
			points[i] = chart.Point{X: b.theta, Y: floats.Sum(b.shares[score:])}
		}
		plot.Dots(style+" observed", 3, points)
		if c.top > 1 {
			c.Legend = append([]legend{{style, a.matched.Data.Lowest + score}}, c.Legend...)
		}
	}
	c.Curves = plot.SVG()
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
	const answersPerBand, least, most = 30, 3, 10
	bands := make([]band, max(least, min(most, answers/answersPerBand)))
	for i := range bands {
		bands[i].shares = make([]float64, counts.Len())
	}
	size, from := floats.Sum(counts.Values)/float64(len(bands)), 0.0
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
