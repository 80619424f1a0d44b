package report

import (
	"html/template"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/psyql/psyql/estimators/goodness"
	"github.com/psyql/psyql/sqlfuncs/internal/report/chart"
	"github.com/psyql/psyql/sqlfuncs/internal/report/words"
)

func (a *abilities) addReliability(p *testPage) error {
	reliability, err := goodness.Reliability(a.job, a.matched)
	if err != nil {
		return err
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
