package report

import (
	"html/template"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/irt"
	"github.com/psyql/psyql/estimators/model"
	"github.com/psyql/psyql/estimators/response"
	"github.com/psyql/psyql/estimators/work"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
)

// abilities is the part of a report on an IRT model.
type abilities struct {
	Information, Error, ByShare, Difficulty, Discrimination template.HTML
	Map                                                     []mapRow
	// Best is about the ability at which the test tells most.
	Best string
	// TypicalError is the persons' root mean square error.
	TypicalError, Mean, SD float64
	// The decimals suit the unit of ability.
	Decimals, SlopeDecimals int
	// Correlations says that they stand in for slopes that are all equal.
	EqualSlopes, Correlations, Guesses bool

	matched *model.Matched
	model   *irt.Model
	space   *irt.Space
	scores  []irt.Ability
	axis    chart.Axis
	thetas  []float64 // where curves are drawn
}

// curvePoints is a multiple of the kernels' block.
const curvePoints = 40

func newAbilities(job *work.Job, matched *model.Matched) (_ *abilities, err error) {
	a := &abilities{matched: matched, model: matched.Model.(*irt.Model), space: matched.Blocks[0].Space.(*irt.Space)}
	if a.scores, err = irt.Score(job, matched, irt.EAP); err != nil {
		return nil, err
	}
	a.Mean, a.SD = float64(a.model.Population.Mean), float64(a.model.Population.SD)
	a.axis = chart.Axis{Label: "Ability", Low: a.Mean - 3.2*a.SD, High: a.Mean + 3.2*a.SD}
	var squares, weight float64
	for person, score := range a.scores {
		if theta, w := float64(score.Theta), matched.Data.Weight(person); score.Theta.Known() {
			a.axis.Low, a.axis.High = min(a.axis.Low, theta), max(a.axis.High, theta)
			squares, weight = squares+w*float64(score.SE*score.SE), weight+w
		}
	}
	a.TypicalError, a.Decimals, a.SlopeDecimals = math.Sqrt(squares/weight), chart.Decimals(a.SD/30), chart.Decimals(1/a.SD/30)
	a.thetas = floats.Span(make([]float64, curvePoints), a.axis.Low, a.axis.High)
	return a, nil
}

func (a *abilities) describe(it *item) {
	// Below this many logits for each SD of ability, an item's r_rest would be under about 0.15.
	const leastSlope = 0.35
	p := &a.model.Items[it.bank]
	it.Difficulty, it.Discrimination, it.flags = float64(p.B), float64(p.A), it.flags|p.Flags&response.NotConnected
	if p.Kind == irt.ThreePL {
		it.Guess, a.Guesses = float64(p.C), true
	}
	// The slope speaks where too few persons share a set of items for a correlation.
	if slope := p.Scale * it.Discrimination * a.SD; math.IsNaN(it.RRest) && it.N >= response.FewResponsesBelow {
		it.flags |= response.LowDiscrimination.If(slope < leastSlope) | response.NegativeSlope.If(slope < -leastSlope)
	}
}

func (a *abilities) summarise(items []*item) {
	known := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.bank < 0 })
	a.drawPrecision()
	a.Map = a.drawMap(known)
	a.drawShares(known)
}

// drawPrecision shows the information in an average person's items, which for a complete test is the test's.
func (a *abilities) drawPrecision() {
	block := a.matched.Blocks[0]
	curves, information, persons := a.model.Curves(a.thetas), make([]float64, curvePoints), block.Respondents()
	for item, bank := range block.Bank {
		floats.AddScaled(information, block.Tallies[item].Total()/persons, curves.Information(bank))
	}
	errors := make([]float64, curvePoints)
	for q, x := range information {
		errors[q] = 1 / math.Sqrt(x)
	}
	step := chart.Step(a.SD, 10)
	a.Best = chart.Number(step*math.Round(a.thetas[floats.MaxIdx(information)]/step), chart.Decimals(step))
	a.Information = a.lineChart("Information", information, floats.Max(information))
	// Errors grow without bound at the ends, and would flatten the part that matters.
	a.Error = a.lineChart("Standard error", errors, min(floats.Max(errors), 4*floats.Min(errors), 1e3*a.SD))
}

func (a *abilities) lineChart(label string, values []float64, highest float64) template.HTML {
	c := chart.New(chart.Large, a.axis, chart.Covering(label, 0, highest))
	c.Line("s0", a.thetas, values)
	return c.SVG()
}
